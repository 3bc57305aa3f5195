/* Heat spreading over a plate: each sweep updates the grid in place (Gauss-Seidel), so no loop is
   parallel as written. */
#include "example.h"

#ifndef N
#define N 1500
#endif
#ifndef SWEEPS
#define SWEEPS 200
#endif

void relax(int sweeps, int n, double plate[n][n]) {
  for (int t = 0; t < sweeps; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        plate[i][j] = (plate[i - 1][j] + plate[i][j - 1] + plate[i][j + 1] + plate[i + 1][j]) / 4;
}

int main(void) {
  double(*plate)[N] = random_doubles((size_t)N * N, 1);
  relax(SWEEPS, N, plate);
  print_digest("plate", plate, sizeof(double[N][N]));
  free(plate);
}
