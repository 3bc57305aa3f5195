// Each function breaks something that it would be natural to assume of a shared loop.
// rebuild: -DLOOPWRIGHT_MIN_WORK=0
#include "case.h"
#include <errno.h>
#include <math.h>

enum { N = 3000 };
static double X[N], Y[N], elsewhere[1];
static int counts[N], lenient = 1;

static double work(double x) { return sin(x) * cos(x) + exp(-x * x); }

static int is_valid(double v) {
  if (v > 50) {
    if (lenient)
      return 0;
    exit(1);
  }
  return 1;
}

void exit_that_may_return(int n, const double *x, double *y) {
  double good = 0;
  for (int i = 0; i < n; i++) {
    if (is_valid(x[i]))
      good = work(x[i]);
    y[i] = good;
  }
}

void const_cast_away(int n, const double *x, const double *y) {
  for (int i = 0; i < n; i++)
    if (x[i] < 0)
      break;
    else
      ((double *)y)[i] = work(x[i]);
}

void companions_of_false_records(int n, const double *x, const int *divisor) {
  double best = -9, size = 0;
  int share = 0;
  for (int i = 0; i < n; i++) {
    double v = work(x[i]) + x[i] * 10;
    if (v > best)
      best = v, share = 1000 / divisor[i], size = log(divisor[i] - 1);
  }
  printf("%a %a %d %d\n", best, size, share, errno);
}

void pointer_to_a_member(int n, const double *x, double *y) {
  for (int i = 0; i < n; i++) {
    double own[1] = {0}, *both[2] = {own, own};
    both[i & 1] = elsewhere;
    both[0][0] += work(x[i]);
    y[i] = own[0];
  }
}

struct two {
  double *a, *b;
};

void member_set_through_a_pointer(int n, const double *x, double *y) {
  for (int i = 0; i < n; i++) {
    double own[1] = {0};
    struct two s = {own, own};
    *(i & 1 ? &s.a : &s.b) = elsewhere;
    s.a[0] += work(x[i]);
    y[i] = own[0];
  }
}

void buried_case(int n, const double *x, double *y) {
  for (int i = 0; i < n; i++) {
    double v = work(x[i]);
    switch (i & 1) {
    case 0:
      if (v > 100) {
      case 1:
        v += 5;
      }
    }
    y[i] = v;
  }
}

struct __attribute__((packed)) bin {
  char tag;
  int count;
};
struct __attribute__((packed)) record {
  double a, b;
};

void packed_bins(int n, const double *x, struct bin *bins) {
  for (int i = 0; i < n; i++)
    bins[(int)(work(x[i]) * 100) & 15].count += 77;
}

void packed_rows(int n, const double *x, struct record *r) {
  for (int i = 0; i < n; i++) {
    if (x[i] < 0)
      return;
    r[i].a = work(x[i]);
    r[i].b = work(x[i] + 1);
  }
}

void optional_wide_total(int n, const double *x, double *y, long double *total) {
  for (int i = 0; i < n; i++) {
    y[i] = work(x[i]);
    if (total)
      *total += y[i];
  }
}

void size_set_in_place(int n, int *set, const int *length, double *y) {
  for (int i = 0; i < n; i++) {
    set[i] = 200;
    double a[length[i]], b[length[i]];
    for (int k = 0; k < 200; k++)
      a[k] = k, b[k] = X[i] * k;
    y[i] = work(a[i % 200] + b[i % 7]);
  }
}

void two_live_blocks(int n, int m, const double *x, double *y) {
  for (int i = 0; i < n; i++) {
    double *before = NULL, rise = 0;
    for (int k = 0; k < m; k++) {
      double *now = malloc(sizeof *now);
      *now = work(x[i] + k);
      rise += k ? *now - *before : 0;
      free(before);
      before = now;
    }
    free(before);
    y[i] = rise;
  }
}

long step_that_wraps(size_t first, size_t n, size_t step) {
  long count = 0;
  for (size_t i = first; i < n; i += step)
    count += work(i * .001) > 1;
  return count;
}

#define SHOWN(call) (call, digest(#call, Y, sizeof Y))

int main(void) {
  static struct bin bins[16];
  char *bytes = zeroed(16 * N + 16);
  int *volatile same = counts;
  memcpy(X, doubles(N, 1), sizeof X);
  X[0] = X[1] = X[70] = X[73] = X[N - 1] = 99;
  counts[0] = 2;
  errno = 0;
  companions_of_false_records(N, X, counts);
  SHOWN(exit_that_may_return(N, X, Y));
  SHOWN(const_cast_away(N, X, Y));
  SHOWN(pointer_to_a_member(N, X, Y));
  SHOWN(member_set_through_a_pointer(N, X, Y));
  SHOWN(buried_case(N, X, Y));
  SHOWN(optional_wide_total(N, X, Y, NULL));
  SHOWN(size_set_in_place(N, same, counts, Y));
  SHOWN(two_live_blocks(N, 3, X, Y));
  packed_bins(N, X, bins);
  packed_rows(N, X, (struct record *)(bytes + 3));
  digest("bins", bins, sizeof bins);
  digest("records", bytes, 16 * N + 16);
  printf("%a %ld\n", elsewhere[0], step_that_wraps(N - 1, N, (size_t)-lenient));
}
