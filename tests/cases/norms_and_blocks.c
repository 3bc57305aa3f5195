/* Maxima whose bits do or do not hang on their order, and loops that were blocked by hand. */
// expect: parallel
// rebuild: -DLOOPWRIGHT_MIN_WORK=0
#include "case.h"
#include <math.h>

static double by_comparison(int n, const double *a, double most) {
  for (int i = 0; i < n; i++) { // loop: reduction
    double size = fabs(a[i]);
    if (size > most)
      most = size;
  }
  return most;
}

static double by_fmax(int n, const double *a, double most) {
  for (int i = 0; i < n; i++)
    most = fmax(most, fabs(a[i]));
  return most;
}

static double of_signed_values(int n, const double *a, double most) {
  for (int i = 0; i < n; i++)
    if (a[i] > most)
      most = a[i];
  return most;
}

static double with_ties(int n, const double *a, double most) {
  for (int i = 0; i < n; i++)
    if (fabs(a[i]) >= most)
      most = fabs(a[i]);
  return most;
}

static double keeping_nans(int n, const double *a, double most) {
  for (int i = 0; i < n; i++)
    most = most > fabs(a[i]) ? most : fabs(a[i]);
  return most;
}

static void pairs(int rows, int n, double *a) {
  for (int i = 0; i < rows; i++) // loop: parallel
    for (int j = 0; j < n; j += 2) {
      a[i * n + j] += a[i * n + j + 1];
      a[i * n + j + 1] /= 3;
    }
}

static void blocked(int n, const double *a, const double *b, double *c) {
  for (int top = 0; top < n; top += 32)
    for (int left = 0; left < n; left += 32)
      for (int i = top; i < top + 32 && i < n; i++)
        for (int j = left; j < left + 32 && j < n; j++)
          for (int k = 0; k < n; k++)
            c[i * n + j] += a[i * n + k] * b[k * n + j];
}

int main(void) {
  enum { N = 100000 };
  double (*const maxima[])(int, const double *, double) = {by_comparison, by_fmax, of_signed_values,
                                                           with_ties, keeping_nans};
  double *a = doubles(N, 1), *holes = doubles(N, 2), *zeros = zeroed(N * sizeof *zeros);
  for (int i = 0; i < N; i += 7) {
    holes[i] = NAN;
    holes[i + 1] *= -3;
    zeros[i] = -0.0;
  }
  const double *const inputs[] = {a, holes, zeros}, starts[] = {0, -1, 7, NAN};
  for (int k = 0; k < 60; k++)
    printf("%a\n", maxima[k / 12](N, inputs[k / 4 % 3], starts[k % 4]));
  printf("%a %a\n", by_comparison(N, zeros, -0.0), with_ties(N, zeros, -0.0));
  for (int n = 99; n <= 100; n++) {
    pairs(900, n, a);
    blocked(n, a, a + 100, zeros);
  }
  digest("pairs", a, N * sizeof *a);
  digest("blocked", zeros, N * sizeof *zeros);
}
