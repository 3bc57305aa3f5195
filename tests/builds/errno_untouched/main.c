#include "hash.h"
#include <errno.h>
#include <stdlib.h>
static double a[300][300], b[300][300], c[300][300];
__attribute__((noinline)) static void multiply(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}
int main(int count, char **words) {
  int n = atoi(words[count - 1]);
  a[1][1] = b[1][1] = 3;
  errno = EXDEV;
  multiply(n);
  printf("%m %lx\n", hash(c, sizeof c));
}
