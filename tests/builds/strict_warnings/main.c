#include <math.h>
#include <stdio.h>
#define N 200
static float a[N][N], b[N][N], c[N][N];
static unsigned char kinds[N][N];
int main(void) {
  int i, j, k;
  a[3][4] = b[4][5] = 2;
  for (i = 0; i < N; i++)
    for (j = 0; j < N; j++)
      for (k = 0; k < N; k++)
        c[i][j] += a[i][k] * b[k][j];
  puts("multiplied");
  for (i = 0; i < N; i++)
    for (j = 0; j < N; j++)
      switch (kinds[i][j]) {
      case 0:
        c[i][j] = sqrtf(c[i][j]);
        __attribute__((fallthrough));
      default:
        c[i][j] += expf(a[i][j]);
      }
  printf("%a\n", (double)c[3][5]);
  return 0;
}
