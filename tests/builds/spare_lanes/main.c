#include "hash.h"
#include <fenv.h>
#define N 131
static double x[N][N], y[N][N], c[N][N];
__attribute__((noinline)) static void lower_half(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j <= i; j++)
      for (int k = 0; k < N; k++)
        c[i][j] += x[i][k] * y[k][j];
}
int main(void) {
  x[64][5] = y[5][65] = 0x1p1000; /* they meet only above the diagonal */
  for (int round = 0; round < 2; round++) {
    feclearexcept(FE_ALL_EXCEPT);
    lower_half();
    printf("%x %lx\n", fetestexcept(FE_ALL_EXCEPT), hash(c, sizeof c));
    y[5][63] = 0x1p1000;
  }
}
