/* Small loops on which to try steps; docs/scripts.md names them by their lines. */
#include "example.h"

enum { N = 300 };
static double a[N][N], b[N][N], c[N][N], x[N * N], y[N * N], z[N * N];

static void product(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

static void sweep(int n) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n - 1; j++)
      a[i][j] = (a[i - 1][j + 1] + a[i][j - 1]) / 2;
}

static void pair(int n) {
  for (int i = 0; i < n; i++)
    x[i] = y[i] * 2;
  for (int k = 0; k < n - 1; k++)
    z[k] += x[k] + x[k + 1];
}

static void unrelated(int n) {
  for (int i = 0; i < n; i++)
    x[i] += 1;
  for (int k = 0; k < n; k++)
    y[k] /= 3;
}

static void blur(int n) {
  for (int i = 0; i < n - 2; i++) {
    double sum = 0;
    for (int k = 0; k < 3; k++)
      sum += x[i + k];
    y[i] = sum / 3;
  }
}

static void staged(int n) {
  double square[N * N];
  for (int i = 0; i < n; i++)
    square[i] = x[i] * x[i];
  for (int k = 0; k < n; k++)
    z[k] += square[k];
}

static void relax(int steps, int n) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      y[i] = (x[i - 1] + x[i + 1]) / 2;
    for (int i = 1; i < n - 1; i++)
      x[i] = (y[i - 1] + y[i + 1]) / 2;
  }
}

static void running(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 1; j < n; j++)
      x[i] += a[i][j];
}

static void doubled(int n) {
  for (int i = 1; i < n / 2; i++)
    x[2 * i] += x[i] / 2;
}

static void mirrored(int n) {
  for (int i = 0; i < n; i++)
    y[i] += y[n - 1 - i] / 2;
}

int main(void) {
  double *values = random_doubles((size_t)N * N, 1);
  for (int i = 0; i < N * N; i++)
    a[i / N][i % N] = b[i % N][i / N] = y[i] = values[i];
  free(values);
  product(N);
  sweep(N);
  pair(N * N);
  unrelated(N * N);
  blur(N * N);
  staged(N * N);
  relax(50, N * N);
  running(N);
  doubled(N * N);
  mirrored(N * N);
  print_digest("a", a, sizeof a);
  print_digest("b", b, sizeof b);
  print_digest("c", c, sizeof c);
  print_digest("x", x, sizeof x);
  print_digest("y", y, sizeof y);
  print_digest("z", z, sizeof z);
}
