// Loops with the author's own directives are tiled where their clauses allow, and keep their meaning.
// expect: parallel
// expect: 14: register kernel
// expect: 25: wavefront
// expect: 42: moved innermost
#include "case.h"

enum { N = 150 };

void product(int n, double a[n][n], double b[n][n], double c[n][n]) {
  int i, j, k;
  double sum;
#pragma omp parallel for private(j, k, sum) shared(a, b, c) schedule(dynamic, 4)
  for (i = 0; i < n; i++)
    for (j = 0; j < n; j++) {
      sum = 0;
      for (k = 0; k < n; k++)
        sum += a[i][k] * b[k][j];
      c[i][j] = sum;
    }
}

void sweeps(int steps, int n, double a[n][n], double b[n][n]) {
#pragma omp parallel
  for (int t = 0; t < steps; t++) {
#pragma omp for collapse(2)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        b[i][j] = (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]) / 4;
#pragma omp for
    for (int i = 1; i < n - 1; i++)
#pragma omp simd
      for (int j = 1; j < n - 1; j++)
        a[i][j] = b[i][j];
  }
}

// The team is the author's, so only the loops inside change.
void counted_team(int n, double a[n][n], double b[n][n], double c[n][n]) {
#pragma omp parallel for num_threads(n > 9 ? 3 : 1)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

void no_default(int n, double a[n][n], double b[n][n], double c[n][n]) {
#pragma omp parallel for default(none) shared(n, a, b, c) if (n > 9)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] -= a[k][i] * b[k][j];
}

// The counters under the directive are copies, so the originals keep what the first nest left.
int originals_are_kept(int n, double a[n][n], double b[n][n], double c[n][n]) {
  int i, j = 0;
  for (i = 0; i < n - 1; i++)
    for (j = 0; j < n - 2; j++)
      a[i][j] += 1;
#pragma omp parallel for private(j)
  for (i = 0; i < n; i++)
    for (j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
#ifdef _OPENMP
  return i + j;
#else
  return i + j - 3;
#endif
}

#ifdef _OPENMP
#include <omp.h>
#endif

int row, step;
double partial;

// A function of ours would see the globals, and not the thread's copies.
void private_globals(int n, double a[n][n], double b[n][n], double c[n][n]) {
#pragma omp parallel for private(partial, step)
  for (row = 0; row < n; row++)
    for (int j = 0; j < n; j++) {
      partial = 0;
      for (step = 0; step < n; step++)
        partial += a[row][step] * b[step][j];
      c[row][j] += partial;
    }
}

// Each of these shows how many threads ran it.
int team_shows(int n, double a[n][n], double b[n][n], double c[n][n], const int *flags) {
  int rounds = 0, any = 0;
#pragma omp parallel reduction(+ : rounds)
  for (int t = 0; t < 2; t++) {
    rounds += 1;
#pragma omp for
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++)
          c[i][j] += a[i][k] * b[k][j];
  }
#pragma omp parallel for reduction(|| : any)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) {
        c[i][j] += a[i][k] * b[k][j];
        any |= flags[k];
      }
  double (*turns)[n] = zeroed(sizeof(double[n][n]));
#pragma omp parallel
  {
    int turn = 0;
#pragma omp for schedule(static, 1)
    for (int i = 0; i < n; i++) {
      turn += 1;
      for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++)
          turns[i][j] += a[i][k] * b[k][j] * (turn == 1);
    }
  }
  int starters = 0;
  for (int i = 0; i < n; i++)
    starters += turns[i][0] != 0;
#ifdef _OPENMP
  return any == 1 && rounds == 2 * omp_get_max_threads() && starters == omp_get_max_threads();
#else
  return any == 7 && rounds == 2 && starters == 1;
#endif
}

int main(void) {
  void *a = doubles(N * N, 1), *b = doubles(N * N, 2), *c = doubles(N * N, 3);
  product(N, a, b, c);
  sweeps(20, N, c, b);
  counted_team(N, a, b, c);
  no_default(N, a, b, c);
  printf("%d\n", originals_are_kept(N, a, b, c));
  private_globals(N, a, b, c);
  printf("%d\n", team_shows(N, a, b, c, ints(N, 4, 8)));
  digest("c", c, sizeof(double[N][N]));
}
