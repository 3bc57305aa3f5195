/* Euclidean distances between two sets of points: double, flat pointers. */
#include "../bench.h"

#include <math.h>

KERNEL void pairwise_distances(const double *x, int m, const double *y, int n, int dimensions,
                               double *distance) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      double square = 0;
      for (int d = 0; d < dimensions; d++) {
        double gap = x[i * dimensions + d] - y[j * dimensions + d];
        square += gap * gap;
      }
      distance[i * n + j] = sqrt(square);
    }
}

int main(void) {
  int m = size(2000), n = size(2200), dimensions = size(160);
  double *x = doubles(m * dimensions, 1), *y = doubles(n * dimensions, 2);
  double *distance = doubles(m * n, 3);
  double start = now();
  pairwise_distances(x, m, y, n, dimensions, distance);
  print_seconds_since(start);
  digest("distance", distance, sizeof(double[m][n]));
}
