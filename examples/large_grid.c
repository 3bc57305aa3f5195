/* Functions for a grid that is larger than memory. They contain no I/O: `loopwright ooc` adds it.

     loopwright ooc large_grid.c --function fill --memory 16M --out start n=4000
     loopwright ooc large_grid.c --function relax --memory 16M --out result \
         steps=20 a=start/a.npy

   As an ordinary program, it does the same in memory. */
#include "example.h"

#ifndef N
#define N 1000
#endif

void fill(long n, double a[n][n]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      a[i][j] = (double)((i * i + 7 * j) % 1009) / 1009;
}

/* Gauss-Seidel sweeps: each cell needs new values from above, from the left and from upper right.
 */
void relax(int steps, long n, double a[n][n]) {
  for (int t = 0; t < steps; t++)
    for (long i = 1; i < n - 1; i++)
      for (long j = 1; j < n - 1; j++)
        a[i][j] = 0.2 * (a[i - 1][j + 1] + a[i - 1][j] + a[i][j + 1] + a[i + 1][j] + a[i][j - 1]);
}

int main(void) {
  double(*a)[N] = random_doubles((size_t)N * N, 1);
  fill(N, a);
  relax(20, N, a);
  print_digest("a", a, sizeof(double[N][N]));
  free(a);
}
