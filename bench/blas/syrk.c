/* The kernel of classic/syrk.c, by the BLAS. */
#include <cblas.h>

void syrk(int n, int rank, double a[n][rank], double c[n][n]) {
  cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, n, rank, 1, *a, rank, 1, *c, n);
}
