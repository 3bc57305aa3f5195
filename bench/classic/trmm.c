/* Product with an upper triangular matrix, in place: B = U B. */
#include "../bench.h"

KERNEL void trmm(int n, int columns, double u[n][n], double b[n][columns]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < columns; j++) {
      double sum = 0;
      for (int k = i; k < n; k++)
        sum += u[i][k] * b[k][j];
      b[i][j] = sum;
    }
}

int main(void) {
  int n = size(1100), columns = size(1150);
  void *u = doubles(n * n, 1), *b = doubles(n * columns, 2);
  double start = now();
  trmm(n, columns, u, b);
  print_seconds_since(start);
  digest("b", b, sizeof(double[n][columns]));
  checksum(b, n * columns);
}
