#include <errno.h>
#include <math.h>
#include <stdio.h>

enum { N = 256 };
static double x[N], z[N], y[N];

static double either(double a, double b) { return a < 1 ? a : b * 2; }

static double capped_log(double a) {
  double value = log(a);
  if (value > 3)
    value = 3;
  return value;
}

#define SHOW(value)                                                                                \
  errno = 0;                                                                                       \
  for (int i = 0; i < n; i++)                                                                      \
    y[i] = value;                                                                                  \
  printf("%d %a\n", errno, y[1])

__attribute__((noinline)) void show_all(int n, double minus_one) {
  SHOW(atan2(log(x[i]), exp(z[i])));
  SHOW(fmax(log(x[i]), exp(z[i])));
  SHOW(log(minus_one) * exp(z[i]) > 0);
  SHOW(either(log(x[i]), exp(z[i])));
  SHOW(exp(z[i]) * capped_log(x[i]));
}

int main(void) {
  volatile int n = N;
  volatile double minus_one = -1;
  for (int i = 0; i < n; i++)
    x[i] = 1 + i % 3, z[i] = i % 5;
  x[N - 1] = -1, z[N - 1] = 1e4;
  show_all(n, minus_one);
}
