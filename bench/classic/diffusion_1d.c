/* Explicit diffusion along a rod, copying the new values back after each step. */
#include "../bench.h"

KERNEL void diffusion_1d(int steps, int n, double rate, double u[n], double next[n]) {
  for (int t = 0; t < steps; t++) {
    for (int x = 1; x < n - 1; x++)
      next[x] = u[x] + rate * (u[x - 1] - 2 * u[x] + u[x + 1]);
    for (int x = 1; x < n - 1; x++)
      u[x] = next[x];
  }
}

int main(void) {
  int steps = size(1000), n = size(1000000);
  void *u = doubles(n, 1), *next = doubles(n, 2);
  double start = now();
  diffusion_1d(steps, n, 0.2, u, next);
  print_seconds_since(start);
  digest("u", u, sizeof(double[n]));
}
