/* Local alignment of two sequences (Smith-Waterman): int, flat pointers. */
#include "../bench.h"

#define MAX(a, b) ((a) > (b) ? (a) : (b))

KERNEL int alignment(const char *query, int m, const char *target, int n, int gap, int *score) {
  int stride = n + 1, best = 0;
  for (int i = 1; i <= m; i++)
    for (int j = 1; j <= n; j++) {
      int paired = score[(i - 1) * stride + j - 1] + (query[i - 1] == target[j - 1] ? 3 : -2);
      int skipped = MAX(score[(i - 1) * stride + j], score[i * stride + j - 1]) - gap;
      int cell = MAX(MAX(paired, skipped), 0);
      score[i * stride + j] = cell;
      if (cell > best)
        best = cell;
    }
  return best;
}

int main(void) {
  int queries = size(12), m = size(3000), n = size(4000), total = 0;
  char *query = bytes(queries * m, 1, 4), *target = bytes(n, 2, 4);
  int *score = bytes(sizeof(int[m + 1][n + 1]), 3, 1);
  double start = now();
  for (int q = 0; q < queries; q++)
    total += alignment(query + q * m, m, target, n, opaque(2), score);
  print_seconds_since(start);
  printf("total %d\n", total);
  digest("score", score, sizeof(int[m + 1][n + 1]));
}
