/* QR factorization by modified Gram-Schmidt; Q replaces A. */
#include "../bench.h"

#include <math.h>

KERNEL void qr(int rows, int columns, double a[rows][columns], double r[columns][columns]) {
  for (int c = 0; c < columns; c++) {
    double square = 0;
    for (int i = 0; i < rows; i++)
      square += a[i][c] * a[i][c];
    double length = sqrt(square);
    r[c][c] = length;
    for (int i = 0; i < rows; i++)
      a[i][c] /= length;
    for (int later = c + 1; later < columns; later++) {
      double along = 0;
      for (int i = 0; i < rows; i++)
        along += a[i][c] * a[i][later];
      for (int i = 0; i < rows; i++)
        a[i][later] -= along * a[i][c];
      r[c][later] = along;
    }
  }
}

int main(void) {
  int rows = size(900), columns = size(700);
  void *a = doubles(rows * columns, 1), *r = doubles(columns * columns, 2);
  double start = now();
  qr(rows, columns, a, r);
  print_seconds_since(start);
  digest("q", a, sizeof(double[rows][columns]));
  digest("r", r, sizeof(double[columns][columns]));
}
