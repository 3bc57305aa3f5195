/* A finite impulse response filter. */
#include "../bench.h"

KERNEL void fir_filter(int n, int taps, const float weight[taps], const float in[n + taps - 1],
                       float out[n]) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int tap = 0; tap < taps; tap++)
      sum += weight[tap] * in[i + taps - 1 - tap];
    out[i] = sum;
  }
}

int main(void) {
  int n = size(2000000), taps = size(255);
  void *weight = floats(taps, 1), *in = floats(n + taps - 1, 2), *out = floats(n, 3);
  double start = now();
  fir_filter(n, taps, weight, in, out);
  print_seconds_since(start);
  digest("out", out, sizeof(float[n]));
}
