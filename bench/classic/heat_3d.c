/* The heat equation in a cube, with the time step's parity choosing the buffer. */
#include "../bench.h"

KERNEL void heat_3d(int steps, int n, double rate, double u[2][n][n][n]) {
  for (int t = 0; t < steps; t++)
    for (int z = 1; z < n - 1; z++)
      for (int y = 1; y < n - 1; y++)
        for (int x = 1; x < n - 1; x++) {
          double around = u[t % 2][z - 1][y][x] + u[t % 2][z + 1][y][x] + u[t % 2][z][y - 1][x] +
                          u[t % 2][z][y + 1][x] + u[t % 2][z][y][x - 1] + u[t % 2][z][y][x + 1];
          u[(t + 1) % 2][z][y][x] = (1 - 6 * rate) * u[t % 2][z][y][x] + rate * around;
        }
}

int main(void) {
  int steps = size(100), n = size(180);
  void *u = doubles(2 * n * n * n, 1);
  double start = now();
  heat_3d(steps, n, 0.1, u);
  print_seconds_since(start);
  digest("u", u, sizeof(double[2][n][n][n]));
}
