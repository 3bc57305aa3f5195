// Helpers that are printed in the place of their calls keep their meaning.
// expect: parallel
#include "case.h"

enum { N = 400 };
#define WEIGHT 0.3

static double scale = 1.5;
static long crossings[N * N];

static double around(const double *grid, int n, int y, int x) {
  const double *row = grid + y * n;
  return row[x - 1] + row[x + 1] + WEIGHT * (row[x - n] + row[x + n]) + row[x - n - 1] * scale;
}

static float limited(double value, double n, int y) {
  switch (y % 3) {
  case 0:
    if (value > n * 2)
      return n + value / 4;
    break;
  case 1:
    return value * value - n * value + 1;
  }
  value += n * n - value / 3;
  return value;
}

static void count(long *cell, double value, int x) {
  if (value < 1 + x % 2 * 0.5)
    return;
  x = x * 3 + (x > 7 ? x - 7 : x + 2);
  *cell += x * x + (x & 5) - (x >> 2);
}

// Each lane needs a table of its own.
static double picked(const double *grid, int at) {
  double table[4] = {grid[at], grid[at] * 2, grid[at] + 3, grid[at] - 4};
  table[at & 3] += table[(at >> 2) & 3];
  return table[(at >> 1) & 3];
}

static double twice_nested(const double *grid, int n, int y, int x) {
  return around(grid, n, y, x) - around(grid, n, x, y) * limited(grid[y * n + x], 0.25, x);
}

void smooth(int n, const double *in, double *out) {
  for (int y = 1; y < n - 1; y++)
    for (int x = 1; x < n - 1; x++) {
      out[y * n + x] = twice_nested(in, n, y, x) + picked(in, y * n + x);
      count(&crossings[y * n + x], out[y * n + x], x);
    }
}

// Here `scale` is another variable, and WEIGHT another number.
#undef WEIGHT
#define WEIGHT 0.7
void smooth_again(int n, const double *in, double *out, double scale) {
  for (int y = 1; y < n - 1; y++)
    for (int x = 1; x < n - 1; x++)
      out[y * n + x] += scale * WEIGHT + limited(in[x], in[y], y);
}

int main(void) {
  double *in = doubles(N * N, 1), *out = doubles(N * N, 2);
  smooth(N, in, out);
  smooth_again(N, in, out, 4);
  digest("out", out, sizeof(double[N][N]));
  digest("crossings", crossings, sizeof crossings);
}
