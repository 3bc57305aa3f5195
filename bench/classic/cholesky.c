/* Cholesky factor L of a symmetric matrix given by its lower triangle, a column at a time. */
#include "../bench.h"

#include <math.h>

KERNEL void cholesky(int n, double a[n][n], double l[n][n]) {
  for (int j = 0; j < n; j++) {
    double square = a[j][j];
    for (int k = 0; k < j; k++)
      square -= l[j][k] * l[j][k];
    l[j][j] = sqrt(square);
    for (int i = j + 1; i < n; i++) {
      double rest = a[i][j];
      for (int k = 0; k < j; k++)
        rest -= l[i][k] * l[j][k];
      l[i][j] = rest / l[j][j];
    }
  }
}

int main(void) {
  int n = size(1500);
  void *a = dominant_matrix(n, 1), *l = doubles(n * n, 2);
  double start = now();
  cholesky(n, a, l);
  print_seconds_since(start);
  digest("l", l, sizeof(double[n][n]));
}
