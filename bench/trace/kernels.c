/* Nests for bench/tracing.py. The arguments are a nest's name and its size. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static unsigned next_random(void) {
  static unsigned long state = 1;
  state = state * 6364136223846793005UL + 1442695040888963407UL;
  return state >> 33;
}

static double *filled(long count) {
  double *values = calloc(count, sizeof *values);
  for (long i = 0; i < count; i++)
    values[i] = (double)(i % 17);
  return values;
}

static int *indices(long count, int limit) {
  int *values = calloc(count, sizeof *values);
  for (long i = 0; i < count; i++)
    values[i] = (int)(next_random() % limit);
  return values;
}

static double product(int n) {
  double(*a)[n] = (void *)filled((long)n * n), (*b)[n] = (void *)filled((long)n * n),
  (*c)[n] = (void *)filled((long)n * n);
  for (int i = 0; i < n; i++) /* product */
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
  return c[n / 2][n / 2];
}

static double seidel(int n) {
  double(*a)[n] = (void *)filled((long)n * n);
  for (int t = 0; t < 20; t++) /* seidel */
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[i][j] = 0.25 * (a[i - 1][j] + a[i][j - 1] + a[i][j + 1] + a[i + 1][j]);
  return a[n / 2][n / 2];
}

static double scatter(int n) {
  double *table = filled(n);
  const int *at = indices(25L * n, n);
  for (long i = 0; i < 25L * n; i++) /* scatter */
    table[at[i]] += 1;
  return table[n / 2];
}

static double sparse(int n) {
  enum { ROW = 20 };
  double *x = filled(n), *values = filled((long)ROW * n);
  const int *column = indices((long)ROW * n, n);
  for (int i = 0; i < n; i++) { /* sparse */
    double sum = 0;
    for (long k = (long)ROW * i; k < ROW * (i + 1L); k++)
      sum += values[k] * x[column[k]];
    x[i] = sum / 1000;
  }
  return x[n / 2];
}

int main(int count, char **words) {
  if (count != 3)
    return 2;
  double (*nest)(int) = !strcmp(words[1], "product")   ? product
                        : !strcmp(words[1], "seidel")  ? seidel
                        : !strcmp(words[1], "scatter") ? scatter
                                                       : sparse;
  printf("%g\n", nest((int)strtol(words[2], NULL, 10)));
}
