// A block's size is no row's length, and a product that is called for 3 x 3 stays inlinable.
// expect: parallel
// expect: 17: threads on ii
// expect: 25: small constant sizes
#include "case.h"

#define BLOCK 48
#define MIN(a, b) ((a) < (b) ? (a) : (b))

static double dot(const double *a, const double *b, int n) {
  double sum = 0;
  while (n-- > 0)
    sum += *a++ * *b++;
  return sum;
}
__attribute__((noinline)) static void update(int n, double a[n][n], int first, int end) {
  for (int ii = end; ii < n; ii += BLOCK)
    for (int jj = end; jj <= ii; jj += BLOCK)
      for (int i = ii; i < MIN(ii + BLOCK, n); i++)
        for (int j = jj; j < MIN(jj + BLOCK, i + 1); j++)
          a[i][j] -= dot(&a[i][first], &a[j][first], end - first);
}

static void multiply(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

int main(void) {
  enum { N = 300 };
  double *cells = doubles(N * N, 1);
  update(N, (void *)cells, 0, BLOCK);
  for (volatile int step = 0; step < 5; step++)
    multiply(3, cells, cells + 9, cells + 18);
  digest("cells", cells, sizeof(double[N][N]));
}
