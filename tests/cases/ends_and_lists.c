// Loops that outlast their count, a comma in a product's operand, and initializers out of order.
// expect: parallel
// expect: 12: shared among threads
// expect: 27: register kernel
// rebuild: -DLOOPWRIGHT_MIN_WORK=0 -fwrapv
#include "case.h"
#include <errno.h>
#include <math.h>

__attribute__((noinline)) static int steps_over(double *cell, const double *stop, int most) {
  int count = 0;
  for (; cell != stop && count < most; cell += 2, count++)
    *cell = sin(count) * cos(count);
  return count;
}

__attribute__((noinline)) static void out_of_order(int n, double *signs) {
  for (int i = 0; i < n; i++) {
    double pair[2] = {[1] = pow(10, 400 + i), [0] = log(-1. - i)};
    signs[i] = pair[i % 2] > 0 ? i : -i;
  }
}

enum { SIDE = 70 };
static double a[SIDE][SIDE], b[SIDE][SIDE], c[SIDE][SIDE];
__attribute__((noinline)) static void multiply(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += ((void)0, a[i][k]) * ((void)k, b[k][j]);
}

int main(void) {
  enum { N = 20000 };
  double *cells = doubles(2 * N + 2, 1);
  printf("%d\n", steps_over(cells, cells + N + 1, N));
  printf("%d\n", steps_over(cells, cells + N, N));
  digest("cells", cells, sizeof(double[2 * N]));
  errno = 0;
  out_of_order(N, cells);
  printf("%d\n", errno);
  memcpy(a, doubles(SIDE * SIDE, 2), sizeof a);
  memcpy(b, doubles(SIDE * SIDE, 3), sizeof b);
  multiply(SIDE);
  digest("c", c, sizeof c);
}
