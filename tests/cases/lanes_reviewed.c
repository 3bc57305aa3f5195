// Lanes leave a loop that ends in a jump, and leave to the user's loop what its compiler decides:
// the zero that fmin picks, and the value of a call on a constant.
// expect: 23: vector lanes
// expect: 28: vector lanes, checked as it runs
// expect: 33: checked as it runs
// expect: 40: vector lanes
#include "case.h"
#include <math.h>

enum { N = 20000 };
#define APART __attribute__((noinline))

static inline int first_unless_odd(const int *k, int count) {
  for (int t = 0; t < count; t++) {
    if (k[t] & 1)
      break;
    return k[t] + t;
  }
  return -1;
}

APART void jumps(int n, const int *k, const float *x, float *y) {
  for (int i = 0; i < n; i++)
    y[i] = expf(x[i]) * first_unless_odd(k + i, k[i] % 3);
}

APART void lesser(int n, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    y[i] = fmin(x[i], x[i + 1]);
}

APART void scaled(int n, const double *x, double *y) {
  for (int i = 0; i < n; i++) {
    double twice = x[i] * 2;
    y[i] = fmin(x[i + 1], twice);
  }
}

APART void clamped(int n, const int *k, const double *x, double *y) {
  for (int i = 0; i < n; i++) {
    double volume = 27;
    if (k[k[i]] & 1)
      volume = x[i];
    y[i] = cbrt(volume) * exp(x[i]) * exp(-x[i] * x[i]);
  }
}

APART void lesser_as_written(int n, const double *x, double *y) {
#pragma loopwright off
  for (int i = 0; i < n; i++)
    y[i] = fmin(x[i], x[i + 1]);
}

APART void scaled_as_written(int n, const double *x, double *y) {
#pragma loopwright off
  for (int i = 0; i < n; i++) {
    double twice = x[i] * 2;
    y[i] = fmin(x[i + 1], twice);
  }
}

APART void clamped_as_written(int n, const int *k, const double *x, double *y) {
#pragma loopwright off
  for (int i = 0; i < n; i++) {
    double volume = 27;
    if (k[k[i]] & 1)
      volume = x[i];
    y[i] = cbrt(volume) * exp(x[i]) * exp(-x[i] * x[i]);
  }
}

// These cells are loaded once, before the loop.
APART void chosen_cells(int n, int m, const int *k, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    if (k[i] & 1)
      y[i] = exp(x[k[i]]) + x[m < 0 ? 0 : m] + x[m ^ 1] + *(m > 0 ? x + 2 : x);
}

// The term of an ordered sum reads, under a guard, what the iteration before has stored.
APART void fed_back(int n, const int *k, const double *w, double x[3][N]) {
  for (int r = 0; r < 3; r++) {
    double t = 0;
    for (int i = 0; i < n; i++) {
      t += (k[i] > 9 ? x[r][k[i] & 127] : 1.0) * exp(-9 - w[i]);
      x[r][i] = t;
    }
  }
}

// An inner loop repeats these gathers, but under a mask that changes.
APART void up_to_limits(int n, int m, const double *a, double *y) {
  for (int i = 0; i < n; i++) {
    double s = 0;
    for (int r = 0; r < m; r++)
      for (int k = 0; a[i * m + k] < 0.5 + r * 0.02; k++)
        s += exp(r * 0.01 * k);
    y[i] = s;
  }
}

static double until_large(const double *a, int m) {
  double s = 0;
  for (int r = 0; r < m; r++)
    for (int k = 0; k < m; k++) {
      s += exp(a[k] * r * 0.1);
      if (s > a[0] * 300)
        return s;
    }
  return -s;
}

APART void windows(int n, int m, const double *a, double *y) {
  for (int i = 0; i < n; i++)
    y[i] = until_large(a + 2L * i, m);
}

static void compare(const char *name, const double *ours, const double *written) {
  printf("%s %s\n", name, memcmp(ours, written, sizeof(double[N])) ? "differs" : "agrees");
}

int main(void) {
  int *k = ints(N + 2, 1, 99);
  float *single = floats(N, 2), *out = floats(N, 3);
  jumps(N, k, single, out);
  digest("jumps", out, sizeof(float[N]));
  double *x = doubles(N + 1, 4), *ours = doubles(N, 5), *written = doubles(N, 6);
  lesser(N, x, ours);
  digest("no ties", ours, sizeof(double[N]));
  chosen_cells(N, k[0] + 5, k, x, ours);
  digest("chosen", ours, sizeof(double[N]));
  double(*rows)[N] = doubles(3L * N, 7);
  fed_back(N, k, x, rows);
  digest("fed back", rows, sizeof(double[3][N]));
  volatile int m = 20;
  x[N] = 1;
  up_to_limits(N / m, m, x, ours);
  digest("up to limits", ours, sizeof(double[N]));
  windows(N / 3, m, x, ours);
  digest("windows", ours, sizeof(double[N]));
  clamped(N, k, x, ours);
  clamped_as_written(N, k, x, written);
  compare("clamped", ours, written);
  for (int i = N / 2; i < N; i += 7)
    x[i] = 0, x[i + 1] = -0.0;
  lesser(N, x, ours);
  lesser_as_written(N, x, written);
  compare("lesser", ours, written);
  scaled(N, x, ours);
  scaled_as_written(N, x, written);
  compare("scaled", ours, written);
}
