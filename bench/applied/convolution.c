/* A convolution layer, channels first, without padding: float, flat pointers. */
#include "../bench.h"

KERNEL void convolution(int filters, int channels, int height, int width, int window,
                        const float *in, const float *weight, float *out) {
  int out_height = height - window + 1, out_width = width - window + 1;
  for (int f = 0; f < filters; f++)
    for (int y = 0; y < out_height; y++)
      for (int x = 0; x < out_width; x++) {
        float sum = 0;
        for (int c = 0; c < channels; c++)
          for (int dy = 0; dy < window; dy++)
            for (int dx = 0; dx < window; dx++)
              sum += in[(c * height + y + dy) * width + x + dx] *
                     weight[((f * channels + c) * window + dy) * window + dx];
        out[(f * out_height + y) * out_width + x] = sum;
      }
}

int main(void) {
  int filters = size(64), channels = size(48), side = size(128), window = opaque(3);
  int padded = side + window - 1;
  float *in = floats(channels * padded * padded, 1), *out = floats(filters * side * side, 2);
  float *weight = floats(filters * channels * window * window, 3);
  double start = now();
  convolution(filters, channels, padded, padded, window, in, weight, out);
  print_seconds_since(start);
  digest("out", out, sizeof(float[filters][side][side]));
}
