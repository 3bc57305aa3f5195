/* A fully connected layer on 8-bit values with 32-bit sums: int, flat pointers, size_t. */
#include "../bench.h"

KERNEL void quantized_layer(size_t batch, size_t inputs, size_t outputs, const uint8_t *in,
                            const int8_t *weight, int32_t *out) {
  for (size_t b = 0; b < batch; ++b)
    for (size_t o = 0; o < outputs; ++o) {
      int32_t sum = 0;
      for (size_t i = 0; i < inputs; ++i)
        sum += in[b * inputs + i] * weight[i * outputs + o];
      out[b * outputs + o] = sum / 256;
    }
}

int main(void) {
  size_t batch = size(600), inputs = size(800), outputs = size(1000);
  void *in = bytes(batch * inputs, 1, 256), *weight = bytes(inputs * outputs, 2, 256);
  void *out = ints(batch * outputs, 3, 1);
  double start = now();
  quantized_layer(batch, inputs, outputs, in, weight, out);
  print_seconds_since(start);
  digest("out", out, sizeof(int32_t[batch][outputs]));
}
