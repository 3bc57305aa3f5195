/* Solves U X = B for many right-hand sides; X replaces B. */
#include "../bench.h"

KERNEL void back_substitution(int n, int sides, double u[n][n], double b[n][sides]) {
  for (int s = 0; s < sides; s++)
    for (int i = n - 1; i >= 0; i--) {
      double rest = b[i][s];
      for (int k = n - 1; k > i; k--)
        rest -= u[i][k] * b[k][s];
      b[i][s] = rest / u[i][i];
    }
}

int main(void) {
  int n = size(1000), sides = size(700);
  void *u = dominant_matrix(n, 1), *b = doubles(n * sides, 2);
  double start = now();
  back_substitution(n, sides, u, b);
  print_seconds_since(start);
  digest("x", b, sizeof(double[n][sides]));
}
