// Two cells that are each used twice, and are the same one only where a guarded use is skipped.
#include "case.h"

enum { N = 300 };
static double a[N][N], b[N][N], c[N][N], d[N][N];

__attribute__((noinline)) void crossed(int n, int p, int q) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      a[i + p][j] = b[i][j] * 2 + 1;
      if (p != q)
        b[i][j] += a[i + q][j];
      c[i][j] = a[i + p][j] * 3;
      d[i][j] = a[i + q][j] * 5;
    }
}

__attribute__((noinline)) void diagonal(int n) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < 9; i++)
      for (int j = 0; j < 9; j++) {
        a[k][i] = b[k][j] * 0.5 + i;
        if (i != j)
          b[k][j] += a[k][j] * 0.01;
        c[k][j] += a[k][i] * 3;
        d[k][j] += a[k][j] * 5;
      }
}

int main(void) {
  volatile int n = N - 2, one = 1;
  crossed(n, one, one);
  crossed(n, one, 0);
  diagonal(n);
  digest("c", c, sizeof c);
  digest("d", d, sizeof d);
}
