// The tests before a shared loop must cover every cell that its bounds and steps were taken from,
// and the loop as written must find its variables when it takes over.
// expect: shared among threads
#include "case.h"
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stddef.h>

enum { N = 20000 };
#define APART __attribute__((noinline))

static inline double heavy(double x) { return sin(x) + cos(2 * x) + atan(x) + 3; }

APART void one_column(int n, int t, double *out, const double *in, int (*from)[2]) {
  for (int i = 0; i < n; i++)
    out[i] = heavy(in[from[i][t & 1]]) + i;
}

APART long loaded_twice(int n, const int *a, int *b, const double *x) {
  long moved = 0;
  for (int i = 0; i < n; i++) {
    int before = a[i];
    b[i] = (int)(100 * heavy(x[i]));
    moved += a[i] - before;
  }
  return moved;
}

APART long loaded_twice_and_checked(int n, const int *a, int *b, double *x) {
  long moved = 0;
  for (int i = 0; i < n; i++) {
    int before = a[i];
    b[i] = (int)(100 * heavy(x[i]));
    moved += a[i] - before;
    if (x[i] < 0)
      break;
  }
  return moved;
}

APART double table_is_changed(int n, const double *in, double *out, const int *to, int *next) {
  double sum = 0;
  for (int i = 0; i < n; i++) {
    sum += heavy(in[i]);
    if (sum > 0) {
      out[to[i]] = sum;
      next[i + 1] = i + 3;
    }
  }
  return sum;
}

// The lengths are too great only for the iterations after the last.
APART int short_buffer(int n, const int *length, const double *x, double *out) {
  int i;
  for (i = 0; i < n; i++) {
    double buffer[8] = {0};
    for (int j = 0; j < 512; j++) {
      if (j >= length[i])
        break;
      buffer[j] = x[i] + j;
    }
    out[i] = heavy(buffer[0]) + heavy(buffer[length[i] & 7]);
    if (out[i] != out[i])
      break;
  }
  return i;
}

APART double fails_again(int n, const double *x, const double *y) {
  double s = 0, t = 0, u = 0;
  for (int i = 0; i < n; i++) {
    s += heavy(x[i]);
    t += log(x[i]);
    u += sqrt(y[i]);
    s += log(x[i]);
  }
  return s + t + u;
}

APART int through_copy(int n, const int *k, const double *x, double *y) {
  int mark = -1;
  for (int i = 0; i < n; i++) {
    int before = mark;
    if (k[i] == 100)
      mark = i;
    y[i] = heavy(x[i]);
    if (k[i] < 0)
      return before;
  }
  return 0;
}

static void check(int value, int last) {
  if (value < 0) {
    printf("bad after row %d\n", last);
    exit(0);
  }
}

APART void through_helper(int n, const int *k, const double *x, double *y) {
  int last = -1;
  for (int i = 0; i < n; i++) {
    check(k[i], last);
    y[i] = heavy(x[i]);
    if (k[i] == 100)
      last = i;
  }
}

struct record {
  int a, b, scale, z;
};

APART void address_in_size(int n, struct record *r, const double *x, double *y) {
  for (int i = 0; i < n; i++) {
    unsigned char bytes[16] = {0};
    memset(bytes, i, (size_t)((char *)&r->scale - (char *)r));
    y[i] = heavy(x[i]) * r->scale * bytes[i & 15];
  }
}

APART void wraps(int n, int m, unsigned start, unsigned end, const double *x, double *y) {
  for (int i = 0; i < n; i++) {
    int c = 0;
    for (unsigned u = start; u < end && c < 8; u += 1000, c++)
      y[m * i + c] = y[m * i + c] * 0.5 + exp(-x[i]);
  }
}

APART void wraps_wide(int n, int m, size_t start, size_t end, const double *x, double *y) {
  for (int i = 0; i < n; i++) {
    int c = 0;
    for (size_t u = start; u < end && c < 8; u += 1000, c++)
      y[m * i + c] = y[m * i + c] * 0.5 + exp(-x[i]);
  }
}

APART void starts_high(int n, int m, unsigned end, const double *x, double *y) {
  for (int i = 0; i < n; i++) {
    int c = 0;
    for (unsigned u = UINT_MAX - 5; u < end && c < 8; u += 4, c++)
      y[m * i + c] = y[m * i + c] * 0.5 + exp(-x[i]);
  }
}

int main(void) {
  volatile int n = N, one = 1;
  double *x = doubles(2L * N, 1), *y = doubles(2L * N, 2);
  int(*from)[2] = zeroed(sizeof(int[N][2]));
  for (int i = 1; i < N; i++)
    from[i][0] = N + i, from[i][1] = i - 1;
  from[0][0] = N;
  one_column(n, one, y, y, from);
  digest("column", y, sizeof(double[N]));
  int *k = ints(N, 3, 9);
  printf("moved %ld\n", loaded_twice(n, k, k, x));
  k = ints(N, 4, 9);
  printf("moved %ld\n", loaded_twice_and_checked(n, k, k, x));
  k = zeroed(sizeof(int[N + 1]));
  printf("sum %a\n", table_is_changed(n, y + 1, y, k, k));
  address_in_size(n, &(struct record){1, 2, 3, 4}, x, y);
  digest("size", y, sizeof(double[N]));
  wraps(n / 2, 2 * one, UINT_MAX - 1499 * one, UINT_MAX - 99 * one, x, y);
  wraps_wide(n / 2, 2 * one, SIZE_MAX - 1499L * one, SIZE_MAX - 99L * one, x, y);
  starts_high(n / 2, 2 * one, UINT_MAX * one, x, y);
  digest("wraps", y, sizeof(double[N]));
  for (int i = 0; i < N; i++)
    k[i] = i <= N / 2 ? 8 : 40;
  x[N / 2] = NAN;
  printf("stops at %d\n", short_buffer(n, k, x, y));
  x[N / 2] = 1, x[N - 1] = 0, y[N - 1] = -1, y[N / 2] = 1;
  errno = 0;
  int is_nan = isnan(fails_again(n, x, y)) != 0;
  printf("errno %d %d\n", errno, is_nan);
  k[100] = 100, k[15000] = -1;
  printf("mark %d\n", through_copy(n, k, x, y));
  through_helper(n, k, x, y);
}
