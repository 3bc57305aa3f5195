// Nests that take a matrix flat and by rows are optimized one by one, whatever the sizes.
// expect: 8: .*vectorized i
// expect: 10: .*threads on i
#include "case.h"

void clear_and_add(int n, int m, double *a, const double *b) {
  // Joined with the next, this would need to be no longer than a row.
  for (int i = 0; i < n * m; i++)
    a[i] = b[i] * .5;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i * m + j] += b[j];
}

int main(void) {
  static const int sizes[][2] = {{60, 70}, {1, 300}, {300, 1}, {5, 0}, {-3, -40}};
  for (volatile int k = 0; k < 10; k++) {
    double *a = doubles(10000, 1);
    clear_and_add(sizes[k / 2][0], sizes[k / 2][1], a, k % 2 ? a + 1 : a + 5000);
    digest("a", a, 10000 * sizeof *a);
  }
}
