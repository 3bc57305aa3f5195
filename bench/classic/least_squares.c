/* Gradient descent on |A x - b|: a product with A and one with its transpose at each step. */
#include "../bench.h"

KERNEL void least_squares(int steps, int m, int n, double rate, double a[m][n], double b[m],
                          double x[n], double residual[m]) {
  for (int step = 0; step < steps; step++) {
    for (int i = 0; i < m; i++) {
      residual[i] = -b[i];
      for (int j = 0; j < n; j++)
        residual[i] += a[i][j] * x[j];
    }
    for (int j = 0; j < n; j++) {
      double slope = 0;
      for (int i = 0; i < m; i++)
        slope += a[i][j] * residual[i];
      x[j] -= rate * slope;
    }
  }
}

int main(void) {
  int steps = size(20), m = size(3000), n = size(2100);
  void *a = doubles(m * n, 1), *b = doubles(m, 2), *x = doubles(n, 3), *residual = doubles(m, 4);
  double start = now();
  least_squares(steps, m, n, 1.0 / m / n, a, b, x, residual);
  print_seconds_since(start);
  digest("x", x, sizeof(double[n]));
}
