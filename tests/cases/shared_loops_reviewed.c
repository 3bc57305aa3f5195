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

struct fixed {
  const int number;
  double value;
};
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

void braced_string_and_const_member(int n, const double *x, double *y) {
  for (int i = 0; i < n; i++) {
    char text[4] = {"abc"};
    y[i] = work(x[i]) + text[1];
  }
  for (int i = 0; i < n; i++) {
    struct fixed one = {i, work(x[i])}, other = one;
    y[i] += other.number + other.value;
  }
}

void companion_of_a_sum(int n, const double *x) {
  double best = -9, sum = 0, then = 0;
  for (int i = 0; i < n; i++) {
    double v = work(x[i]) + i * 1e-7;
    sum += v;
    if (v > best)
      best = v, then = sum;
  }
  printf("%a %a\n", best, then);
}

void errno_through_a_pointer(int n, const double *x, const int *error, double *y) {
  for (int i = 0; i < n; i++) {
    if (x[i] < 0)
      break;
    double v = work(x[i]) + log(x[i] + (i < 1000 ? 1 : -0.5));
    y[i] = (v == v ? v : 0) + *error;
  }
}

void endless_after_the_exit(size_t n, size_t stop, double *y) {
  double count = 0;
  for (size_t i = 0; i < n; i++) {
    double sum = 0;
    for (size_t j = 0; j < stop - i; j++)
      sum += j * 0.01;
    y[i] = sum;
    if (++count > stop)
      break;
  }
}

struct word {
  char text[8];
};

void printed_record(int n, const double *x, struct word *words) {
  for (int i = 0; i < n; i++) {
    double v = work(x[i]) + work(x[i] + 1) + work(x[i] + 2);
    words[i].text[0] = 'a';
    if (i % 700 == 0)
      printf("%s ", (char *)&words[i]);
    words[i].text[0] = v > 0 ? 'b' : 'c';
  }
}

void scratch_seen_through_a_pointer(int n, int m, const double *x, double *y) {
  double line[8] = {0}, *seen;
  int i;
  for (seen = line, i = 0; i < n; i++)
    if (x[i] > 50) {
      for (int k = 0; k < m; k++)
        line[k] = work(x[i] + k + i);
      for (int k = 0; k < m; k++)
        y[i] += line[k];
    }
  printf("%a\n", seen[1]);
}

void pointer_stored_first(int n, struct fixed **slots, struct fixed **first, double *y) {
  static struct fixed only = {1, 2};
  for (int i = 0; i < n; i++) {
    slots[i] = &only;
    y[i] = work(X[i] + (*first)->value);
  }
}

void varying_table_of_rows(int n, int m, double *y) {
  static double grid[64][3];
  enum __attribute__((packed)) side { LEFT, RIGHT };
  for (int i = 0; i < n; i++) {
    double(*row[m])[3], u[m];
    for (int k = 0; k < m; k++)
      row[k] = &grid[k], u[k] = X[i] + k;
    y[i] = work(u[i % m]) + (row[i % m] == &grid[i % m]);
  }
  for (int i = 0; i < n; i++) {
    enum side side = i & 1 ? LEFT : RIGHT;
    if (X[i] < 0)
      break;
    y[i] += work(X[i]) + side;
  }
}

void narrowed_in_place(int n, const double *from, float *to) {
  double best = 0;
  int where = 0;
  for (int i = 0; i < n; i++) {
    double v = work(from[i]);
    to[i] = (float)v;
    if (v > best)
      best = v, where = i;
  }
  printf("%a %d\n", best, where);
  digest("narrowed", to, n * sizeof *to);
}

static int offset(int k) {
  static const int table[4] = {1, 2, 3, 4};
  return table[k];
}

void private_addresses_in_tests(size_t n, size_t cap, double *y) {
  double sum = 0;
  for (size_t i = 0; i < n - 7 % cap; i++) {
    double u[4] = {1, 2, X[i + offset(i & 3)], 4}, *end = i & 1 ? u + 2 : u + 4;
    for (double *p = u; p < end; p++)
      y[i] += work(*p);
    sum += y[i];
  }
  printf("%a\n", sum);
}

void generator_beside_scratch(int n, int m, double *line, double *y) {
  uint64_t seed = 5;
  for (int i = 0; i < n; i++) {
    double draw = next_random(&seed) % 100;
    for (int k = 0; k < m; k++)
      line[k] = work(draw + k);
    for (int k = 0; k < m; k++)
      y[i] += line[m - 1 - k];
  }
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
  SHOWN(braced_string_and_const_member(N, X, Y));
  SHOWN((errno = 0, errno_through_a_pointer(N, X, &errno, Y)));
  SHOWN(endless_after_the_exit(N, 300, Y));
  SHOWN(scratch_seen_through_a_pointer(N - 1, 8, X, Y));
  struct fixed **volatile slots = zeroed(N * sizeof *slots);
  SHOWN(pointer_stored_first(N, slots, slots, Y));
  SHOWN(varying_table_of_rows(N, 64, Y));
  SHOWN(private_addresses_in_tests(N, (size_t)-lenient, Y));
  void *volatile reused = doubles(N, 2);
  narrowed_in_place(N, reused, reused);
  SHOWN(generator_beside_scratch(N, 6, doubles(6, 3), Y));
  companion_of_a_sum(N, X);
  printed_record(N, X, zeroed(sizeof(struct word[N])));
  packed_bins(N, X, bins);
  packed_rows(N, X, (struct record *)(bytes + 3));
  digest("bins", bins, sizeof bins);
  digest("records", bytes, 16 * N + 16);
  printf("%a %ld\n", elsewhere[0], step_that_wraps(N - 1, N, (size_t)-lenient));
}
