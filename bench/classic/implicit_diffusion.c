/* Implicit diffusion, split by direction: a tridiagonal solve along every row, then every column.
 */
#include "../bench.h"

KERNEL void implicit_diffusion(int steps, int n, double rate[n][n], double u[n][n],
                               double gain[n]) {
  for (int t = 0; t < steps; t++) {
    for (int y = 0; y < n; y++) {
      gain[0] = 0;
      for (int x = 1; x < n - 1; x++) {
        double pivot = 1 + rate[y][x] * (2 - gain[x - 1]);
        gain[x] = rate[y][x] / pivot;
        u[y][x] = (u[y][x] + rate[y][x] * u[y][x - 1]) / pivot;
      }
      for (int x = n - 2; x > 0; x--)
        u[y][x] += gain[x] * u[y][x + 1];
    }
    for (int x = 0; x < n; x++) {
      gain[0] = 0;
      for (int y = 1; y < n - 1; y++) {
        double pivot = 1 + rate[y][x] * (2 - gain[y - 1]);
        gain[y] = rate[y][x] / pivot;
        u[y][x] = (u[y][x] + rate[y][x] * u[y - 1][x]) / pivot;
      }
      for (int y = n - 2; y > 0; y--)
        u[y][x] += gain[y] * u[y + 1][x];
    }
  }
}

int main(void) {
  int steps = size(25), n = size(900);
  void *rate = doubles(n * n, 1), *u = doubles(n * n, 2), *gain = doubles(n, 3);
  double start = now();
  implicit_diffusion(steps, n, rate, u, gain);
  print_seconds_since(start);
  digest("u", u, sizeof(double[n][n]));
}
