/* A fully connected layer with bias and ReLU, over a batch: float, flat pointers. */
#include "../bench.h"

KERNEL void dense_layer(float *out, const float *in, const float *weight, const float *bias,
                        int batch, int inputs, int outputs) {
  for (int b = 0; b < batch; b++) {
    const float *sample = in + b * inputs;
    for (int o = 0; o < outputs; o++) {
      const float *row = weight + o * inputs;
      float value = bias[o];
      for (int i = 0; i < inputs; i++)
        value += sample[i] * row[i];
      out[b * outputs + o] = value > 0 ? value : 0;
    }
  }
}

int main(void) {
  int batch = size(512), inputs = size(768), outputs = size(2048);
  float *in = floats(batch * inputs, 1), *weight = floats(outputs * inputs, 2);
  float *bias = floats(outputs, 3), *out = floats(batch * outputs, 4);
  for (int i = 0; i < outputs * inputs; i++)
    weight[i] -= 0.5f;
  double start = now();
  dense_layer(out, in, weight, bias, batch, inputs, outputs);
  print_seconds_since(start);
  digest("out", out, sizeof(float[batch][outputs]));
}
