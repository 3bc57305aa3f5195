// What lanes compute early or keep for later: pairs of sines and cosines, gathers and claims.
// expect: 42: vector lanes
#include "case.h"
#include <errno.h>
#include <math.h>

enum { N = 4096 };
#define APART __attribute__((noinline))

APART void offsets_of_its_own(int n, int m, const int *start, const int *order, const float *a,
                              float *b) {
  for (int i = 0; i < n; i++) {
    int offsets[8];
    float s = 0;
    for (int q = 0; q < m; q++)
      offsets[q] = start[i] + order[q] * m;
    for (int q = 0; q < m; q++)
      for (int k = 0; k < m; k++)
        s += expf(-a[offsets[q] + k]);
    b[i] = s;
  }
}

APART void angle_moves(int n, const float *x, float *out) {
  for (int i = 0; i < n; i++) {
    float a = 6 * x[i], w = 0, s = sinf(a);
    for (int k = 0; cosf(a) < 0.5f; k++) {
      w += expf(-a) * expf(s * a);
      a += 0.25f;
      if (k > 40)
        break;
    }
    out[i] = s + w;
  }
}

struct walker {
  double x, y, heading;
};

APART void walk(int n, struct walker *w) {
  for (int i = 0; i < n; i++) {
    double speed = exp(-w[i].x) * log(2 + w[i].y);
    w[i].x += speed * cos(w[i].heading);
    w[i].y += speed * sin(w[i].heading);
    w[i].heading += w[i].x;
  }
}

APART void call_in_subscript(int n, int m, const double *x, const double *t, const int *k,
                             double *out) {
  for (int i = 0; i < n; i++) {
    double s = 0, a = x[i];
    for (int j = 0; j < m; j++) {
      s += log(t[i] * (j + 1)) > 0;
      s += x[(sqrt(a) > 0.5) * 7 + k[i]];
    }
    out[i] = s;
  }
}

APART void pair_in_subscript(int n, int m, const double *x, double *out) {
  for (int i = 0; i < n; i++) {
    double s = 0, a = x[i];
    for (int j = 0; j < m; j++)
      s = s * 0.5 + x[(int)(sin(a) * 20) + 20] * cos(a);
    out[i] = s;
  }
}

APART void failure_between(int n, const double *x, const double *t, double *out) {
  for (int i = 0; i < n; i++) {
    double a = x[i], s = sin(a), l = log(t[i]), c = cos(a);
    out[i] = s + l + c > 0;
  }
}

APART void failure_between_as_written(int n, const double *x, const double *t, double *out) {
#pragma loopwright off
  for (int i = 0; i < n; i++) {
    double a = x[i], s = sin(a), l = log(t[i]), c = cos(a);
    out[i] = s + l + c > 0;
  }
}

int main(void) {
  volatile int n = N, m = 8;
  float *pool = floats(64L * (N + 1), 1);
  int *start = zeroed(sizeof(int[N])), order[8] = {0, 3, 6, 1, 4, 7, 2, 5};
  for (int i = 0; i < N; i++)
    start[i] = 3 * N + i * 32;
  start[1000] = N + 990, start[3000] = N + 2990;
  offsets_of_its_own(n, m, start, order, pool, pool + N);
  digest("offsets", pool + N, sizeof(float[N]));
  angle_moves(n, pool, pool + N);
  digest("angle", pool + N, sizeof(float[N]));
  struct walker *walkers = doubles(3L * N, 2);
  walk(n, walkers);
  digest("walk", walkers, sizeof(struct walker[N]));
  double *x = doubles(N, 3), *t = doubles(N, 4), *out = doubles(N, 5);
  pair_in_subscript(n, 3 * m, x, out);
  digest("pair", out, sizeof(double[N]));
  x[100] = -1, t[100] = 0, errno = 0;
  call_in_subscript(n, 3 * m, x, t, ints(N, 6, 5), out);
  printf("errno %d\n", errno);
  x[100] = INFINITY, errno = 0;
  failure_between(n, x, t, out);
  int ours = errno;
  errno = 0;
  failure_between_as_written(n, x, t, out);
  printf("errno %s\n", ours == errno ? "agrees" : "differs");
}
