/* Gaussian elimination without pivoting, leaving L and U in place of A. */
#include "../bench.h"

KERNEL void lu(int n, double a[n][n]) {
  for (int pivot = 0; pivot < n; pivot++)
    for (int i = pivot + 1; i < n; i++) {
      a[i][pivot] /= a[pivot][pivot];
      for (int j = pivot + 1; j < n; j++)
        a[i][j] -= a[i][pivot] * a[pivot][j];
    }
}

int main(void) {
  int n = size(1600);
  void *a = dominant_matrix(n, 1);
  double start = now();
  lu(n, a);
  print_seconds_since(start);
  digest("a", a, sizeof(double[n][n]));
}
