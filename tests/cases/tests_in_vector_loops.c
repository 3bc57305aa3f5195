// Tests and loads that stay the same along a vector loop go before it, but only where that is safe.
// expect: 14: jammed i; vectorized j
// expect: 23: vectorized i
// expect: 35: vectorized j
// expect: 43: jammed i
#include "case.h"
#include <errno.h>
#include <math.h>

#define APART __attribute__((noinline))

// All but one of the jammed rows are mostly eliminated. The rows are in no order of address.
APART void eliminate(int n, double **a) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      if (i != k)
        for (int j = k + 1; j < n; j++)
          a[i][j] -= a[i][k] / a[k][k] * a[k][j];
}

// The guarded `length[j]` is a cell that the nest has surely written.
APART void ascents(int n, const int *a, int *length, int *before) {
  for (int i = 0; i < n; i++) {
    length[i] = 1;
    for (int j = 0; j < i; j++)
      if (a[j] < a[i] && length[j] + 1 > length[i]) {
        length[i] = length[j] + 1;
        before[i] = j;
      }
  }
}

// Nothing says that `scale` exists.
APART void scale_large(int n, double a[n][n], const double *scale) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (a[i][j] > 2)
        a[i][j] = scale[i];
}

// The rows go outside the rounds, and so must be jammed. errno is noted after each of them.
APART void rounds(int n, int m, double c[n][m]) {
  for (int t = 0; t < 20; t++)
    for (int i = 0; i < n; i++) {
      for (int j = 1; j < m; j++)
        c[i][j] = c[i][j] > 0.5 ? sqrt(c[i][j - 1] - 0.01) : c[i][j - 1] / 3 + c[i][j];
      for (int j = m - 2; j >= 0; j--)
        c[i][j] -= 0.1 * c[i][j + 1];
    }
}

int main(void) {
  enum { N = 151 };
  volatile int n = N;
  double(*cells)[N + 9] = doubles((size_t)N * (N + 9), 1), *rows[N];
  for (int i = 0; i < N; i++) {
    rows[i] = cells[i * 37 % N];
    rows[i][i] += N;
  }
  eliminate(n, rows);
  digest("apart", cells, N * sizeof *cells);
  rows[N - 2] = rows[3] + 5;
  rows[N - 2][N - 2] += N;
  eliminate(n, rows);
  digest("overlapping", cells, N * sizeof *cells);

  int *length = ints(9L * N, 2, 5), *before = ints(9L * N, 3, 5);
  ascents(9 * n, ints(9L * N, 4, 1000), length, before);
  digest("before", before, 9L * N * sizeof *before);

  double(*square)[N] = doubles((size_t)N * N, 5);
  const double *volatile nothing = NULL;
  scale_large(n, square, nothing);
  errno = 0;
  rounds(n, n, square);
  printf("%d\n", errno == EDOM);
  for (int i = 0; i < N; i++)
    printf("%a\n", isnan(square[i][7]) ? -1 : square[i][7]);
}
