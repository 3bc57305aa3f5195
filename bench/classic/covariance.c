/* Sample covariance of the columns of a table. */
#include "../bench.h"

KERNEL void covariance(int samples, int features, double x[samples][features],
                       double mean[features], double out[features][features]) {
  for (int f = 0; f < features; f++) {
    double total = 0;
    for (int s = 0; s < samples; s++)
      total += x[s][f];
    mean[f] = total / samples;
  }
  for (int f = 0; f < features; f++)
    for (int g = 0; g <= f; g++) {
      double total = 0;
      for (int s = 0; s < samples; s++)
        total += (x[s][f] - mean[f]) * (x[s][g] - mean[g]);
      out[f][g] = out[g][f] = total / (samples - 1);
    }
}

int main(void) {
  int samples = size(1100), features = size(900);
  void *x = doubles(samples * features, 1), *mean = doubles(features, 2);
  void *out = doubles(features * features, 3);
  double start = now();
  covariance(samples, features, x, mean, out);
  print_seconds_since(start);
  digest("out", out, sizeof(double[features][features]));
}
