/* Gauss-Seidel sweeps for Poisson's equation, in place. */
#include "../bench.h"

KERNEL void gauss_seidel(int sweeps, int n, double source[n][n], double u[n][n]) {
  for (int sweep = 0; sweep < sweeps; sweep++)
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++)
        u[y][x] = 0.25 * (u[y - 1][x] + u[y][x - 1] + u[y][x + 1] + u[y + 1][x] - source[y][x]);
}

int main(void) {
  int sweeps = size(60), n = size(1400);
  void *source = doubles(n * n, 1), *u = doubles(n * n, 2);
  double start = now();
  gauss_seidel(sweeps, n, source, u);
  print_seconds_since(start);
  digest("u", u, sizeof(double[n][n]));
}
