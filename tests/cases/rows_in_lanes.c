// Recurrences along rows, whose rows run in vector lanes on a transposed copy.
// expect: 10: vectorized i
// expect: 23: vectorized i
// expect: 30: vectorized i
#include "case.h"

static int larger(int a, int b) { return a > b ? a : b; }
int best_match(int m, int n, const int *a, const int *b, int **score) {
  int best = 0;
  for (int i = 1; i <= m; i++)
    for (int j = 1; j <= n; j++) {
      int cell = larger(score[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 3 : -2),
                        larger(score[i - 1][j], score[i][j - 1]) - 1);
      score[i][j] = cell;
      if (cell > best)
        best = cell;
    }
  return best;
}

// Reads what is yet to be written as well as what has been.
void relax(int m, int n, double u[m][n]) {
  for (int i = 1; i < m - 1; i++)
    for (int j = 1; j < n - 1; j++)
      u[i][j] = (u[i - 1][j + 1] + u[i - 1][j - 1] + u[i][j - 1] + u[i][j + 1] + u[i + 1][j]) / 5;
}

// Runs against the order of memory.
void smooth_leftwards(int m, int n, const float *in, float *out) {
  for (int i = 0; i < m; i++)
    for (int j = n - 3; j >= 0; j--)
      out[i * n + j] = in[i * n + j] + out[i * n + j + 1] / 2 - out[i * n + j + 2] / 4;
}

int main(void) {
  static const int sizes[][2] = {{3, 900}, {67, 70}, {131, 1100}, {200, 33}};
  for (int s = 0; s < 4; s++) {
    const int m = sizes[s][0], n = sizes[s][1];
    int *cells = ints((m + 1) * (n + 1), 1, 3), *rows[201];
    for (int i = 0; i <= m; i++)
      rows[i] = cells + (m - i) * (n + 1);
    printf("%d\n", best_match(m, n, ints(m, 2, 4), ints(n, 3, 4), rows));
    digest("score", cells, sizeof(int[m + 1][n + 1]));
    void *u = doubles(m * n, 4), *out = floats(m * n, 5);
    relax(m, n, u);
    digest("u", u, sizeof(double[m][n]));
    smooth_leftwards(m, n, floats(m * n, 6), out);
    digest("out", out, sizeof(float[m][n]));
  }
}
