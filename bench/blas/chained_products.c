/* The kernel of classic/chained_products.c, by the BLAS. */
#include <cblas.h>

void chained_products(int n, double a[n][n], double b[n][n], double c[n][n], double ab[n][n],
                      double d[n][n]) {
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, *a, n, *b, n, 0, *ab, n);
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, *ab, n, *c, n, 0, *d, n);
}
