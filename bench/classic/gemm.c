/* General matrix product: C = alpha A B + beta C. */
#include "../bench.h"

KERNEL void gemm(int rows, int columns, int depth, double alpha, double a[rows][depth],
                 double b[depth][columns], double beta, double c[rows][columns]) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      c[i][j] *= beta;
  for (int i = 0; i < rows; i++)
    for (int p = 0; p < depth; p++) {
      double factor = alpha * a[i][p];
      for (int j = 0; j < columns; j++)
        c[i][j] += factor * b[p][j];
    }
}

int main(void) {
  int rows = size(1300), columns = size(1250), depth = size(1350);
  void *a = doubles(rows * depth, 1), *b = doubles(depth * columns, 2);
  void *c = doubles(rows * columns, 3);
  double start = now();
  gemm(rows, columns, depth, 0.7, a, b, 0.3, c);
  print_seconds_since(start);
  digest("c", c, sizeof(double[rows][columns]));
  checksum(c, rows * columns);
}
