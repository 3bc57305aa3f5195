/* Solves L x = b many times, where L is the lower half of a grid's 5-point stencil, stored by rows.
 */
#include "../bench.h"

KERNEL void solve(int steps, int n, const int *start, const int *column, const double *value,
                  const double *b, double *x) {
  for (int t = 0; t < steps; t++)
    for (int i = 0; i < n; i++) {
      double rest = b[i] + 0.1 * x[i];
      for (int p = start[i]; p < start[i + 1] - 1; p++)
        rest -= value[p] * x[column[p]];
      x[i] = rest / value[start[i + 1] - 1];
    }
}

int main(void) {
  enum { NEIGHBOURS = 3 };
  int side = size(700), n = side * side, count = 0;
  int *start = ints(n + 1, 1, 1), *column = ints((size_t)n * NEIGHBOURS, 1, 1);
  double *value = doubles((size_t)n * NEIGHBOURS, 2), *b = doubles(n, 3), *x = doubles(n, 4);
  for (int i = 0; i < n; i++) {
    start[i] = count;
    if (i >= side)
      column[count++] = i - side;
    if (i % side > 0)
      column[count++] = i - 1;
    column[count++] = i;
    value[count - 1] += NEIGHBOURS;
  }
  start[n] = count;
  double began = now();
  solve(size(200), n, start, column, value, b, x);
  print_seconds_since(began);
  digest("x", x, n * sizeof *x);
}
