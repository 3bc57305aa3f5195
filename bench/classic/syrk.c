/* Symmetric rank-k update of a lower triangle: C = C + A A'. */
#include "../bench.h"

KERNEL void syrk(int n, int rank, double a[n][rank], double c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      for (int k = 0; k < rank; k++)
        c[i][j] += a[i][k] * a[j][k];
}

int main(void) {
  int n = size(1300), rank = size(1100);
  void *a = doubles(n * rank, 1), *c = doubles(n * n, 2);
  double start = now();
  syrk(n, rank, a, c);
  print_seconds_since(start);
  digest("c", c, sizeof(double[n][n]));
  checksum(c, n * n);
}
