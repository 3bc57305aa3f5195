#include "hash.h"
#define N 150
static double a[N][N], b[N][N], c[N][N];
int main(void) {
  volatile double one = 1;
  for (int i = 0; i < N * N; i++)
    a[i / N][i % N] = b[i % N][i / N] = one / (i + 3);
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      for (int k = 0; k < N; k++)
        c[i][j] += a[i][k] * b[k][j];
  printf("%lx\n", hash(c, sizeof c));
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      for (int k = 0; k < N; k++) {
        double product = a[i][k] * b[k][j];
        c[i][j] -= product;
      }
  printf("%lx\n", hash(c, sizeof c));
}
