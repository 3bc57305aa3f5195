// Loops in vector lanes keep errno, exception flags, last values, and overlaps between arrays.
// expect: 14: vector lanes
// expect: 21: vector lanes
// expect: 35: vector lanes
// expect: 51: vector lanes
// expect: 64: vector lanes
#include "case.h"
#include <errno.h>
#include <fenv.h>
#include <limits.h>
#include <math.h>

void two_failures(int n, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    y[i] = log(x[i]) + exp(x[i]);
}

float escape(int n, const float *c, int *steps, int *last) {
  static const float weights[4] = {1, 0.5f, 0.25f, 2};
  float z = -1;
  for (int i = INT_MAX - n; i < INT_MAX; i++) {
    int k = 0, at = i - (INT_MAX - n);
    if (c[at] == 0.5f)
      continue;
    for (z = 0; k < 40 && z * z < 4; k++)
      z = z * z + c[at] * weights[at & 3] - 0.01f / (c[at] - 0.5f);
    steps[at] = k;
  }
  *last = steps[n - 1];
  return z;
}

void blur(int rows, int n, const float *in, float *out) {
  // `out` may lie a few cells beyond `in`.
  for (int y = 0; y < rows; y++)
    for (int x = 0; x < n; x++) {
      float sum = 0;
      for (int dx = -2; dx <= 2; dx++) {
        int at = x + dx < 0 ? 0 : x + dx >= n ? n - 1 : x + dx;
        sum += tanhf(in[y * (n + 8) + at]);
      }
      out[y * (n + 8) + x] = sum;
    }
}

struct point {
  double x, y, nearest;
};

void nearest(struct point *first, struct point *end, const struct point *others, int count) {
  for (struct point *p = first; p != end; p++) {
    double best = 9;
    for (int j = 0; j < count; j++) {
      double dx = p->x - others[j].x, dy = p->y - others[j].y;
      if (dx != 0)
        best = fmin(best, sqrt(dx * dx + dy * dy) / fabs(dx));
    }
    p->nearest = best;
  }
}

void layer(unsigned n, int width, int outputs, const float *x, const float *w, float *y) {
  // The rows of `x` are gathered once, unless `y` overlaps them.
  for (unsigned long i = 0; i < n; i++)
    for (int o = 0; o < outputs; o++) {
      float z = 0;
      for (int k = 0; k < width && w[o * width + k] < 0.999f; k++)
        z += x[i * width + k] / (1 + w[o * width + k]);
      y[i * width + o] = expf(-z);
    }
}

int main(void) {
  enum { N = 6000 };
  double *x = doubles(N, 1), *y = doubles(N, 2);
  for (int order = 0; order < 2; order++) {
    x[N / 2 + 9] = order ? -1 : 800, x[N / 2 + 10] = order ? 800 : -1;
    errno = 0;
    two_failures(N, x, y);
    printf("errno %d, %a\n", errno, y[N - 1]);
  }
  float *c = floats(N, 3), *image = floats(N * 3, 4), *w = floats(N, 5);
  int *steps = ints(N, 6, 9), last;
  for (int i = 0; i < N; i += 5)
    c[i] = c[N - 1] = 0.5f;
  feclearexcept(FE_ALL_EXCEPT);
  printf("%a\n", escape(N, c, steps, &last));
  digest("steps", steps, sizeof(int[N]));
  struct point *points = doubles(3 * 300, 7);
  nearest(points, points + 299, points, 300);
  digest("points", points, sizeof(struct point[300]));
  printf("flags %d\n", fetestexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW));
  for (int shift = 0; shift <= N; shift += shift < 3 ? 3 : N - 3) {
    blur(50, 101, image, image + shift);
    layer(200, 21, 13, image, w, image + shift);
    digest("image", image, sizeof(float[N * 3]));
  }
}
