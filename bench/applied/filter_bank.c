/* Many small recurrences: a second-order resonator on each channel. Float, flat pointers. */
#include "../bench.h"

KERNEL void filter_bank(int channels, int samples, const float *tuning, const float *in,
                        float *out) {
  for (int c = 0; c < channels; c++) {
    float previous = 0, earlier = 0;
    for (int s = 0; s < samples; s++) {
      float value = in[c * samples + s] + tuning[c] * previous - 0.5f * earlier;
      out[c * samples + s] = value;
      earlier = previous;
      previous = value;
    }
  }
}

int main(void) {
  int blocks = size(100), channels = size(2000), samples = size(600);
  float *tuning = floats(channels, 1);
  float *in = floats(channels * samples, 2), *out = floats(channels * samples, 3);
  double start = now();
  for (int block = 0; block < blocks; block++)
    filter_bank(channels, samples, tuning, in, out);
  print_seconds_since(start);
  digest("out", out, sizeof(float[channels][samples]));
}
