/* In `pick(1)(x)`, the function that `pick` returns is called too. */
#include "case.h"

enum { N = 100000 };
static double a[N];
static int calls;

static double *count(double x) {
  calls += x > 5;
  return 0;
}

double *(*chosen)(double) = count;

static double *(*pick(double unused))(double) {
  (void)unused;
  return chosen;
}

int main(void) {
  for (int i = 0; i < N; i++)
    a[i] = i / 7.0 + !pick(1)(i);
  printf("%a %d\n", a[N - 1], calls);
  return 0;
}
