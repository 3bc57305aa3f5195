// Loops that carry a dependence and have slices of each shape: lattices, pairs, chains and trees.
// rebuild: -DLOOPWRIGHT_MIN_WORK=0
// expect: parallel
#include "case.h"

void diagonals(int n, double a[n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++)
      a[i][j] = 0.5 * a[i - 1][j - 1] + a[i][j];
}

void transposed(int n, double a[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i][j] = 0.5 * a[j][i] + 1;
}

void swapped_ends(int n, double *a) {
  for (int i = 0; i < n; i++) {
    double kept = a[i];
    a[i] = 0.5 * a[n - 1 - i];
    a[n - 1 - i] = kept + 1;
  }
}

/* Which statement comes first in a slice depends on the slice. */
void crossing(int n, double *restrict a, double *restrict b) {
  for (int i = 0; i < n; i++) {
    a[i] = 0.5 * a[i] + 1;
    b[i] += a[n - 1 - i];
  }
}

void two_recurrences(int n, double *restrict a, double *restrict b) {
  for (int i = 1; i < n; i++) {
    a[i] += 0.5 * a[i - 1];
    b[i] -= 0.25 * b[i - 1];
  }
}

void falling_lanes(int n, double *a) {
  for (int i = n - 9; i >= 0; i--)
    a[i] += 0.25 * a[i + 4] - 0.125 * a[i + 8];
}

void delayed(int n, int delay, double *a) {
  for (int i = 300; i < n - 300; i++)
    a[i] += 0.5 * a[i - delay];
}

void spreading(int n, int roots, double *a) {
  for (int i = roots; i < n; i++)
    a[i] += 0.5 * a[i / 2];
}

void gathering(int n, int roots, double *a) {
  for (int i = n / 2 - 1; i >= roots; i--)
    a[i] += 0.5 * a[2 * i] - 0.25 * a[2 * i + 1];
}

void tripled_rows(int n, double a[n][n]) {
  for (int i = 1; 3 * i < n; i++) {
    double row[400];
    row[0] = 0;
    for (int j = 1; j < n; j++)
      row[j] = 0.5 * row[j - 1] + a[i][j];
    for (int j = 0; j < n; j++)
      a[3 * i][j] += row[n - 1 - j];
  }
}

/* One slice in all, but many in each round. */
void rounds(int n, double *a) {
  for (int t = 1; t < 4; t++) {
    for (int i = 0; i < n; i++)
      a[i] = 0.5 * a[n - 1 - i] + t;
    for (int i = 1; i < n; i++)
      a[i] += 0.25 * a[i - 1];
  }
}

int main(void) {
  enum { CELLS = 160000 };
  static const int sizes[] = {0, 1, 2, 3, 4, 5, 9, 10, 31, 64, 257, 400};
  double *a = doubles(CELLS, 1), *b = doubles(CELLS, 2);
  for (int s = 0; s < 12; s++) {
    int side = sizes[s], n = side * side;
    if (side) {
      diagonals(side, (void *)a);
      transposed(side, (void *)a);
      tripled_rows(side, (void *)a);
    }
    digest("squares", a, sizeof(double[CELLS]));
    swapped_ends(n, a);
    crossing(n, a, b);
    two_recurrences(n, a, b);
    falling_lanes(n, a);
    rounds(n, a);
    digest("lines", a, sizeof(double[CELLS]));
    for (int delay = -300; delay <= 300; delay += s < 11 ? 150 : 37)
      delayed(n, delay, b);
    delayed(n, 1, b);
    delayed(n, -2, b);
    digest("delayed", b, sizeof(double[CELLS]));
    spreading(n, side + 1, a);
    spreading(n, 1, a);
    gathering(n, side + 1, a);
    gathering(n, 1, a);
    digest("trees", a, sizeof(double[CELLS]));
  }
}
