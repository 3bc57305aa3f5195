/* Pointers that trade places in a time loop, and loops that only seem to do so. */
// expect: parallel
// rebuild: -DLOOPWRIGHT_MIN_WORK=0
#include "case.h"

enum { N = 70 };
static double store[4][N * N];

#define RELAX(to, from)                                                                            \
  for (int i = 1; i < n - 1; i++)                                                                  \
    for (int j = 1; j < n - 1; j++)                                                                \
  to[i * n + j] = (from[i * n + j - 1] + from[i * n + j + 1] + from[(i - 1) * n + j]) / 3

static double *pair(int steps, int n, double *a, double *b) {
  for (int t = 0; t < steps; t++) { // loop: sequential
    RELAX(b, a);
    double *kept = a;
    a = b;
    b = kept;
  }
  b[0] += 1;
  return a;
}

static double *swapped_first(int steps, int n, double *a, double *b) {
  double *kept;
  while (steps--) {
    kept = a, a = b, b = kept;
    RELAX(b, a);
  }
  return b;
}

static double *three(int steps, int n, double *a, double *b) {
  double *c = store[3];
  for (int t = steps; t > 0; t--) {
    for (int i = 1; i < n * n - 1; i++) // loop: parallel
      c[i] = b[i - 1] / 3 + b[i + 1] / 3 - a[i] / 5;
    double *kept = a;
    a = b;
    b = c;
    c = kept;
  }
  c[1] += 2;
  return b;
}

static double *rows(int steps, int n, double *first, double *second) {
  double(*a)[n] = (void *)first, (*b)[n] = (void *)second;
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        b[i][j] = (a[i][j - 1] + a[i][j + 1] + a[i + 1][j]) / 3;
    double(*kept)[n] = a;
    a = b;
    b = kept;
  }
  return a[0];
}

static double *sometimes(int steps, int n, double *a, double *b) {
  for (int t = 0; t < steps; t++) {
    RELAX(b, a);
    if (t % 3 == 1)
      continue;
    double *kept = a;
    a = b;
    b = kept;
  }
  return a;
}

static double *on_data(int steps, int n, double *a, double *b) {
  for (int t = 0; t < steps; t++) {
    RELAX(b, a);
    if (b[n + 1] > a[n + 1]) {
      double *kept = a;
      a = b;
      b = kept;
    }
  }
  return a;
}

static double *nested(int steps, int n, double *a, double *b) {
  for (int round = 0; round < 3; round++)
    for (int t = 0; t < steps; t++) {
      RELAX(b, a);
      double *kept = a;
      a = b;
      b = kept;
    }
  return a;
}

static double *then_read(int steps, int n, double *a, double *b) {
  for (int t = 0; t < steps; t++) {
    RELAX(b, a);
    double *kept = a;
    a = b;
    b = kept;
  }
  for (int i = 0; i < n * n; i++)
    b[i] += a[i];
  return b;
}

static double *by_parity(int steps, int n, double *first, double *unused) {
  double(*a)[N * N] = (void *)first;
  for (int t = 0; t < steps; t++)
    RELAX(a[(t + 1) % 2], a[t % 2]);
  return unused;
}

int main(void) {
  double *(*const kernels[])(int, int, double *, double *) = {
      pair, swapped_first, three, rows, sometimes, on_data, nested, then_read, by_parity};
  const int steps[] = {0, 1, 2, 3, 4, 5, 37}, distances[] = {N * N, 1, 0};
  for (int k = 0; k < 9; k++)
    for (int s = 0; s < 7; s++)
      for (int d = 0; d < 3; d++) {
        for (int i = 0; i < 4 * N * N; i++)
          store[i / (N * N)][i % (N * N)] = i * 37 % 101 / 7.0;
        double *last = kernels[k](steps[s], N, store[0], (double *)store + distances[d]);
        printf("%d %d %d: %ld ", k, s, d, (long)(last - store[0]));
        digest("store", store, sizeof store);
      }
}
