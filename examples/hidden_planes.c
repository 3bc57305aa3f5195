/* A sweep whose subscripts come from tables, so that only a trace shows its parallel planes. */
#include "example.h"

#ifndef N
#define N 6
#endif

void sweep(double cell[N + 2][N + 2][N + 2], const int *previous) {
  for (int i = 1; i <= N; i++)
    for (int j = 1; j <= N; j++)
      for (int k = 1; k <= N; k++)
        cell[i][j][k] = (cell[previous[i]][j + 1][k] + cell[i][j][previous[k]]) / 2 +
                        cell[i][previous[j]][k] / 4;
}

int main(void) {
  int previous[N + 2];
  for (int i = 0; i < N + 2; i++)
    previous[i] = i - 1;
  size_t count = (size_t)(N + 2) * (N + 2) * (N + 2);
  double *cells = random_doubles(count, 1);
  sweep((void *)cells, previous);
  print_digest("cells", cells, count * sizeof *cells);
  free(cells);
}
