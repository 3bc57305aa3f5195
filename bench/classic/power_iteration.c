/* The dominant eigenvector, by repeated matrix-vector products. */
#include "../bench.h"

#include <math.h>

KERNEL void power_iteration(int steps, int n, double a[n][n], double x[n], double y[n]) {
  for (int step = 0; step < steps; step++) {
    for (int i = 0; i < n; i++) {
      y[i] = 0;
      for (int j = 0; j < n; j++)
        y[i] += a[i][j] * x[j];
    }
    double square = 0;
    for (int i = 0; i < n; i++)
      square += y[i] * y[i];
    for (int i = 0; i < n; i++)
      x[i] = y[i] / sqrt(square);
  }
}

int main(void) {
  int steps = size(200), n = size(1500);
  void *a = doubles(n * n, 1), *x = doubles(n, 2), *y = doubles(n, 3);
  double start = now();
  power_iteration(steps, n, a, x, y);
  print_seconds_since(start);
  digest("x", x, sizeof(double[n]));
}
