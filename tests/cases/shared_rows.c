// Rows behind pointers are proved apart before a shared loop, and that test fails where it must.
// expect: 13: shared among threads.*ordered updates of `sum`\n
// expect: 25: shared among threads.*ordered updates of `sum`\n
// expect: 37: checked as it runs
// rebuild: -DLOOPWRIGHT_MIN_WORK=0
#include "case.h"
#include <math.h>

enum { N = 60 };

double smooth(int n, double **to, double **from, const double *weight, double *edge) {
  double sum = 0;
  for (int i = 1; i < n - 1; i++) {
    for (int j = 0; j < n; j++) {
      to[i][j] = sin(to[i][j] + from[i - 1][j] + from[i + 1][j] * weight[j]);
      sum += to[i][j];
    }
    edge[i] = from[i][0];
  }
  return sum;
}

double planes(int n, double ***cube) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 6; j++)
      for (int k = 1; k < n; k++) {
        double angle = cube[i][j][k] + cube[i][j][k - 1];
        cube[i][j][k] = cos(angle);
        sum += exp(angle);
      }
  return sum;
}

/* These cells are loaded once, before the loop, from the place that the flag picks. */
void chosen_cells(int n, int flag, double **rows, const int *limits, double *y) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < 9; k++) {
      if (y[i] > 5)
        return;
      y[i] = sin(y[i] + rows[flag ? n - 1 : 0][k]) + limits[flag > 0] - limits[flag ^ 1] / 2;
    }
}

int main(void) {
  double *block = doubles(9 * N * N, 1), *to[N], *from[N], *rows[6 * N], **cube[N];
  volatile int n = N;
  for (int way = 0; way < 9; way++) {
    for (int i = 0; i < N; i++) {
      to[i] = block + (way == 1 ? N - 1 - i : i) * (way == 2 ? N - 1 : 2 * N);
      from[i] = way == 2 ? block + (3 * N + i) * N : to[i] + N;
    }
    to[30] = way == 3 ? to[50] : way == 4 ? from[7] + 1 : to[30];
    double *weight = way == 5 ? to[20] : block + 8 * N * N;
    double *edge = way == 6 ? from[40] : way == 7 ? to[9] : block + 7 * N * N;
    printf("%a\n", smooth(n, to, way == 8 ? to : from, weight, edge));
  }
  for (int way = 0; way < 3; way++) {
    for (int i = 0; i < 6 * N; i++)
      rows[i] = block + (way == 1 && i == 200 ? 17 : i) * N;
    for (int i = 0; i < N; i++)
      cube[i] = rows + i * (way == 2 ? 5 : 6);
    printf("%a\n", planes(n, cube));
  }
  for (volatile int flag = 0; flag < 2; flag++)
    chosen_cells(n, flag, rows, (int[]){1, 2}, block + 8 * N * N);
  digest("block", block, 9 * N * N * sizeof *block);
}
