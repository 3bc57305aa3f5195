/* Two matrix products whose loops are in a bad order: the innermost strides down columns. */
#include "example.h"

#ifndef N
#define N 500
#endif
static double a[N][N], b[N][N], c[N][N], t[N][N], d[N][N];

static void products(void) {
  for (int j = 0; j < N; j++)
    for (int k = 0; k < N; k++)
      for (int i = 0; i < N; i++)
        t[i][j] += a[i][k] * b[k][j];
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      for (int k = 0; k < N; k++)
        d[i][j] += t[i][k] * c[k][j];
}

int main(void) {
  double *values = random_doubles((size_t)N * N, 1);
  for (int i = 0; i < N * N; i++)
    a[i / N][i % N] = b[i % N][i / N] = c[i / N][i % N] = values[i];
  free(values);
  products();
  print_digest("d", d, sizeof d);
}
