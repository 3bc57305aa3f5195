/* Many small recurrences: Clenshaw's sum of a Chebyshev series at each point. Double, arrays. */
#include "../bench.h"

KERNEL void chebyshev_series(int points, int terms, const double coefficient[terms],
                             const double x[points], double y[points]) {
  for (int p = 0; p < points; p++) {
    double b1 = 0, b2 = 0;
    for (int k = terms - 1; k >= 1; k--) {
      double b0 = coefficient[k] + 2 * x[p] * b1 - b2;
      b2 = b1;
      b1 = b0;
    }
    y[p] = coefficient[0] + x[p] * b1 - b2;
  }
}

int main(void) {
  int points = size(3000000), terms = size(64);
  void *coefficient = doubles(terms, 1), *x = doubles(points, 2), *y = doubles(points, 3);
  double start = now();
  chebyshev_series(points, terms, coefficient, x, y);
  print_seconds_since(start);
  digest("y", y, sizeof(double[points]));
}
