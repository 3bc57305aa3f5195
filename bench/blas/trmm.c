/* The kernel of classic/trmm.c, by the BLAS. */
#include <cblas.h>

void trmm(int n, int columns, double u[n][n], double b[n][columns]) {
  cblas_dtrmm(CblasRowMajor, CblasLeft, CblasUpper, CblasNoTrans, CblasNonUnit, n, columns, 1, *u,
              n, *b, columns);
}
