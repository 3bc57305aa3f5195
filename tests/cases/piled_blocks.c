// Each iteration allocates a table row by row, or a list, and frees it at its end.
// expect: 25: shared among threads
// expect: 49: shared among threads
#include <stdio.h>
#include <stdlib.h>

enum { N = 4000 };

static double **matrix(int rows, int columns) {
  double **all = malloc(rows * sizeof *all);
  for (int i = 0; i < rows; i++)
    all[i] = malloc(columns * sizeof **all);
  return all;
}

static void release(double **all, int rows) {
  while (rows)
    free(all[--rows]);
  free(all);
}

/* One table is too large for the room that a thread has. */
__attribute__((noinline)) static void eliminate(double *pivots) {
  const int largest = 1100;
  for (int t = 0; t < N; t++) {
    int n = t == 3000 ? largest : 3 + t % 9;
    double **a = matrix(n, n);
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        a[i][j] = i == j ? n + t : 1.0 / (1 + i + 2 * j);
    for (int k = 0; k < 2; k++)
      for (int i = k + 1; i < n; i++) {
        double factor = a[i][k] / a[k][k];
        for (int j = k; j < n; j++)
          a[i][j] -= factor * a[k][j];
      }
    pivots[t] = a[n - 1][n - 1] + a[n - 1][n - 2];
    release(a, n);
  }
}

struct link {
  struct link *next;
  double value;
};

__attribute__((noinline)) static void reverse(double *values) {
  const double start = values[0];
  for (int t = 0; t < N; t++) {
    struct link *first = NULL;
    for (int k = 0; k < 20 + t % 7; k++) {
      struct link *added = malloc(sizeof *added);
      *added = (struct link){first, start / (t + k + 1)};
      first = added;
    }
    double chained = 0;
    while (first) {
      struct link *rest = first->next;
      chained = chained / 3 + first->value;
      free(first);
      first = rest;
    }
    values[t] = chained;
  }
}

static double sum(const double *x) {
  double total = 0;
  for (int i = 0; i < N; i++)
    total = total / 2 + x[i];
  return total;
}

int main(void) {
  static double x[N];
  eliminate(x);
  printf("%a %a\n", sum(x), x[3000]);
  reverse(x);
  printf("%a\n", sum(x));
}
