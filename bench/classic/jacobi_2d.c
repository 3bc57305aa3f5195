/* Jacobi iteration for Laplace's equation, between two grids. */
#include "../bench.h"

KERNEL void jacobi_2d(int rounds, int n, double even[n][n], double odd[n][n]) {
  for (int round = 0; round < rounds; round++) {
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++)
        odd[y][x] = (even[y - 1][x] + even[y + 1][x] + even[y][x - 1] + even[y][x + 1]) / 4;
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++)
        even[y][x] = (odd[y - 1][x] + odd[y + 1][x] + odd[y][x - 1] + odd[y][x + 1]) / 4;
  }
}

int main(void) {
  int rounds = size(100), n = size(2000);
  void *even = doubles(n * n, 1), *odd = doubles(n * n, 2);
  double start = now();
  jacobi_2d(rounds, n, even, odd);
  print_seconds_since(start);
  digest("grid", even, sizeof(double[n][n]));
}
