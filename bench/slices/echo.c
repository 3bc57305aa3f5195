/* An echo that saturates. Its delay is known only at run time, and the samples that lie a delay
   apart form a chain. */
#include "../bench.h"

#include <math.h>

KERNEL void echo(int samples, int delay, float feedback, const float dry[samples],
                 float wet[samples]) {
  for (int i = delay; i < samples; i++)
    wet[i] = dry[i] + feedback * tanhf(wet[i - delay]);
}

int main(void) {
  int samples = size(24000000), delay = size(12000);
  void *dry = floats(samples, 1), *wet = floats(samples, 2);
  double start = now();
  echo(samples, delay, 0.7f, dry, wet);
  print_seconds_since(start);
  digest("wet", wet, sizeof(float[samples]));
}
