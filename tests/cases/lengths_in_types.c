// Expressions that stand in types, and constants near the top of theirs.
#include "case.h"
#include <math.h>

enum { N = 200 };
#define APART __attribute__((noinline))
#define HALF (UINT64_MAX / 2)
#define REST (UINT64_MAX % 100)

APART double length_is_read_later(int n, const int *k, const double *a, double *b) {
  int m = 1;
  for (int i = 0; i < n; i++) {
    m = 5 + k[i];
    b[i] = sin(a[i]) * m;
  }
  return ((double(*)[m])b)[2][1];
}

APART void type_of_cell(int n, int m, double *a, double *b) {
  for (int i = 0; i < n; i++) {
    __typeof__(*a)(*rows)[m] = (void *)a;
    for (int j = 0; j < m; j++)
      b[i] += sin(rows[i][j]);
  }
}

APART void type_of_rows(int n, int m, double (*a)[m], double *b) {
  for (int i = 0; i < n - 1; i++) {
    __typeof__(a) rows = a + i;
    for (int j = 0; j < m; j++)
      b[i] += sin(rows[1][j]);
  }
}

APART void upper_half(int n, const int *k, double *b) {
  for (int i = 0; i < n; i++) {
    uint64_t hash = (uint64_t)k[k[i]] * 0x9e3779b97f4a7c15U;
    while (hash % 3 == 1)
      hash += REST + 1;
    b[i] += hash > HALF ? sin(i) : (double)(hash % REST);
  }
}

int main(void) {
  volatile int n = N;
  double *a = doubles((size_t)N * N, 1), *b = doubles((size_t)N * N, 2);
  int *k = ints((size_t)N * N, 3, 7);
  printf("%a\n", length_is_read_later(n * n, k, a, b));
  type_of_cell(n, n, a, b);
  type_of_rows(n, n, (void *)a, b);
  digest("typeof", b, sizeof(double[N]));
  upper_half(n * n, k, b);
  digest("half", b, sizeof(double[N][N]));
}
