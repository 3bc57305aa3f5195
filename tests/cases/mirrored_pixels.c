/* In the middle row, an iteration reads under another name the cells that it has just written. */
// rebuild: -DLOOPWRIGHT_MIN_WORK=0
// rebuild: -O2
#include "case.h"

__attribute__((noinline)) static void blend(int n, int m, double *a, const double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < 3; k++) {
        a[(i * m + j) * 3 + k] = b[(i * m + j) * 3 + k];
        a[(i * m + j) * 3 + k] = 0.33 * (a[((n - i - 1) * m + j) * 3 + k] + b[(i * m + j) * 3 + k]);
      }
}

__attribute__((noinline)) static void blend_pairs(int m, int from, int to, float a[][2 * m]) {
  for (int j = 0; j < m; j++) {
    a[to][2 * j] = a[from][2 * j] / 3;
    a[to][2 * j + 1] = a[from][2 * j] + a[from][2 * j + 1];
  }
}

int main(void) {
  enum { ROWS = 17, COLUMNS = 3000, CELLS = ROWS * COLUMNS * 3 };
  static volatile int rows = ROWS, columns = COLUMNS, one = 1;
  double *a = doubles(CELLS, 1);
  blend(rows, columns, a, doubles(CELLS, 2));
  digest("a", a, CELLS * sizeof *a);
  void *pairs = floats(CELLS, 3);
  blend_pairs(columns, one, 1, pairs);
  digest("pairs", pairs, CELLS * sizeof(float));
}
