/* The cheapest order in which to multiply a chain of matrices: dynamic programming on intervals. */
#include "../bench.h"

#include <limits.h>

KERNEL void matrix_chain(int n, const int side[n + 1], int cost[n][n]) {
  for (int i = 0; i < n; i++)
    cost[i][i] = 0;
  for (int span = 1; span < n; span++)
    for (int first = 0; first < n - span; first++) {
      int last = first + span, best = INT_MAX;
      for (int cut = first; cut < last; cut++) {
        int total =
            cost[first][cut] + cost[cut + 1][last] + side[first] * side[cut + 1] * side[last + 1];
        best = total < best ? total : best;
      }
      cost[first][last] = best;
    }
}

int main(void) {
  int n = size(1400);
  void *side = ints(n + 1, 1, 60), *cost = ints(n * n, 2, 1);
  double start = now();
  matrix_chain(n, side, cost);
  print_seconds_since(start);
  digest("cost", cost, sizeof(int[n][n]));
}
