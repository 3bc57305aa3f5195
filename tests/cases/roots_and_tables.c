/* Square roots in vector lanes, tables that bytes index, sums that scatter, and elimination. */
// expect: parallel
// rebuild: -DLOOPWRIGHT_MIN_WORK=0
#include "case.h"
#include <math.h>

enum { N = 230 };

static void roots(int n, const double *a, double *b, float *c) {
  for (int i = 0; i < n; i++) { // loop: parallel
    b[i] = sqrt(a[i]) + sqrt((float)a[i]) + sqrt(i);
    c[i] = sqrtf(a[i]);
  }
}

static void look_up(int n, const unsigned char *keys, const int *table, int *out) {
  for (int i = 0; i < n; i++) // loop: parallel
    out[i] = table[keys[i]] + 1;
}

static void look_beyond(int n, const unsigned char *keys, const int *table, int *out) {
  for (int i = 0; i < n; i++) { // loop: parallel
    const int *entry = &table[keys[i]];
    out[i] = entry[300] + 1;
  }
}

static void scatter(int n, int m, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      c[i + j] += a[i] * b[j];
}

static void eliminate(int n, double *a) {
  for (int k = 0; k < n - 1; k++)
    for (int i = k + 1; i < n; i++) {
      double factor = a[i * n + k] / a[k * n + k];
      for (int j = k; j < n; j++)
        a[i * n + j] -= factor * a[k * n + j];
    }
}

static void match(int n, const unsigned char *image, int *out) {
  for (int x = 0; x < n; x++) {
    int sum = 0;
    for (int i = 0; i < 16; i++)
      for (int j = 0; j < 16; j++)
        sum += abs(image[i * N + j] - image[i * N + x + j]);
    out[x] = sum;
  }
}

int main(void) {
  static double a[N * N], b[N * N];
  static float c[N * N];
  static unsigned char keys[N * N];
  static int cells[N * N + 600];
  for (int i = 0; i < N * N; i++) {
    a[i] = (rand() % 2000 - 100) / 7.0 + (i % (N + 1) ? 0 : 1e5);
    keys[i] = (unsigned char)rand();
    cells[i] = rand() % 1000;
  }
  a[1] = -0.0;
  roots(N * N, a, b, c);
  digest("b", b, sizeof b);
  digest("c", c, sizeof c);
  for (int start = 254; start <= 556; start += start == 256 ? 298 : 1) {
    look_up(N * N, keys, cells, cells + start);
    look_beyond(N * N, keys, cells, cells + start);
    digest("cells", cells, sizeof cells);
  }
  for (int i = 0; i < N * N; i++)
    b[i] = 0;
  scatter(1001, 1203, a, a + 5000, b);
  scatter(3, 5, a, a, b);
  digest("b", b, sizeof b);
  eliminate(N, a);
  digest("a", a, sizeof a);
  match(3000, keys, cells);
  digest("cells", cells, sizeof cells);
}
