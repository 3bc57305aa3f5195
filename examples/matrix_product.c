/* The textbook matrix product, on flat pointers that might overlap. */
#include "example.h"

#ifndef N
#define N 1200
#endif

void multiply(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

int main(void) {
  size_t cells = (size_t)N * N;
  double *a = random_doubles(cells, 1), *b = random_doubles(cells, 2),
         *c = random_doubles(cells, 3);
  multiply(N, a, b, c);
  print_digest("product", c, cells * sizeof *c);
  free(a);
  free(b);
  free(c);
}
