/* A 4 x 4 product called millions of times: any cost of entering the kernel shows. Double, flat. */
#include "../bench.h"

KERNEL void tiny_product(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

int main(void) {
  int calls = size(8000000), n = opaque(4), pool = 64;
  double *a = doubles(pool * n * n, 1), *b = doubles(n * n, 2), *c = doubles(pool * n * n, 3);
  double start = now();
  for (int call = 0; call < calls; call++)
    tiny_product(n, a + call % pool * n * n, b, c + call % pool * n * n);
  print_seconds_since(start);
  digest("c", c, sizeof(double[pool][n][n]));
}
