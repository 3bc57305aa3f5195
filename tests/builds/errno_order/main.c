#include <errno.h>
#include <math.h>
#include <stdio.h>
#define N 400
static double a[N][N], b[N][N];
static double logarithm(double x) { return log(x); }
__attribute__((noinline)) static void by_columns(void) {
  for (int j = N - 1; j >= 0; j--)
    for (int i = 0; i < N; i++)
      b[i][j] = logarithm(a[i][j] + 1);
}
int main(void) {
  for (int first = 0; first < 2; first++) {
    a[3][7] = first ? -1 : -2;
    a[390][300] = first ? -2 : -1;
    by_columns();
    printf("%m\n");
  }
  a[3][7] = a[390][300] = 0;
  errno = ENOENT;
  by_columns();
  printf("%m\n");
}
