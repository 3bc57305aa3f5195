/* Two products in a row, each a table of dot products: D = (A B) C. */
#include "../bench.h"

KERNEL void chained_products(int n, double a[n][n], double b[n][n], double c[n][n], double ab[n][n],
                             double d[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i][k] * b[k][j];
      ab[i][j] = sum;
    }
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += ab[i][k] * c[k][j];
      d[i][j] = sum;
    }
}

int main(void) {
  int n = size(900);
  void *a = doubles(n * n, 1), *b = doubles(n * n, 2), *c = doubles(n * n, 3);
  void *ab = doubles(n * n, 4), *d = doubles(n * n, 5);
  double start = now();
  chained_products(n, a, b, c, ab, d);
  print_seconds_since(start);
  digest("d", d, sizeof(double[n][n]));
  checksum(d, n * n);
}
