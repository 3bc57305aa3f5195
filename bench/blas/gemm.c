/* The kernel of classic/gemm.c, by the BLAS. */
#include <cblas.h>

void gemm(int rows, int columns, int depth, double alpha, double a[rows][depth],
          double b[depth][columns], double beta, double c[rows][columns]) {
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rows, columns, depth, alpha, *a, depth, *b,
              columns, beta, *c, columns);
}
