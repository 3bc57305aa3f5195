// Cells that look like neighbours, or like one operand, and are not.
// expect: 16: register kernel
// expect: 31: register kernel
// expect: 45: register kernel
// expect: 56: register kernel
// rebuild: -frounding-math
#include "case.h"

enum { BATCH = 4, N = 48, WIDE = 256 };
#define APART __attribute__((noinline))
#define TURNED(j) ((j) / 4 * 4 + ((j) + 1) % 4)

APART void scratch_is_transposed(int m, int n, double (*restrict d)[N], double (*restrict x)[N],
                                 double (*restrict c)[N]) {
  double t[BATCH][N][N];
  for (int b = 0; b < m; b++) {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        t[b][i][j] = d[i][j];
        for (int k = 0; k < n; k++)
          t[b][i][j] += d[i][k] * x[k][j];
      }
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++)
          d[i][j] += c[i][k] * t[b][k][j];
  }
}

APART void pointer_moves(int n, const double *a, double b[N][N], double d[N][N], double c[N][N]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      const double *p = a + 2L * i * n;
      for (int k = 0; k < n; k++) {
        double x = *p * b[k][j];
        p++;
        double y = *p * d[k][j];
        p++;
        c[i][j] += x + y;
      }
    }
}

APART void index_moves(int n, const double *a, double b[N][N], double d[N][N], double c[N][N]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) {
        int at = 2 * (i * n + k);
        double x = a[at] * b[k][j];
        at++;
        c[i][j] += x + a[at] * d[k][j];
      }
}

APART void padded(int n, double a[N][N], double b[N][N], double c[N][2 * N]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j + j / 4] += a[i][k] * b[k][j];
}

APART void turned(int n, double a[][WIDE + 16], double b[][WIDE], double c[][WIDE]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      c[i][j] = a[i][TURNED(j)] + a[i][TURNED(j) + 4] + b[i][j];
}

int main(void) {
  volatile int m = BATCH, n = N, wide = WIDE;
  const size_t cells = (size_t)WIDE * (WIDE + 16);
  void *a = doubles(cells, 1), *b = doubles(cells, 2), *c = doubles(cells, 3),
       *d = doubles(cells, 4);
  pointer_moves(n, a, b, d, c);
  digest("pointer", c, sizeof(double[N][N]));
  index_moves(n, a, b, d, c);
  digest("index", c, sizeof(double[N][N]));
  padded(n, a, b, c);
  digest("padded", c, sizeof(double[N][2 * N]));
  turned(wide, a, b, c);
  digest("turned", c, sizeof(double[WIDE][WIDE]));
  scratch_is_transposed(m, n, d, a, b);
  digest("scratch", d, sizeof(double[N][N]));
#ifdef __SSE__
  for (int i = 0; i < N * N; i++)
    ((double *)a)[i] = 1e-310, ((double *)b)[i] = 1e300;
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8000); /* flushes results, but no operand */
  padded(n, a, b, c);
  digest("subnormal", c, sizeof(double[N][2 * N]));
#endif
}
