#include <stdio.h>
#include <stdlib.h>
#define N 2000000
static int from[N];
__attribute__((noinline)) void gather(int n, float *out, const int *bits) {
  for (int i = 1; i < n; i++)
    out[i] = (float)((bits[from[i]] >> 23) + 1);
}
int main(int argc, char **argv) {
  float *x = calloc(N, sizeof *x);
  for (volatile int i = 1; i < N; i++) from[i] = i - 1;
  gather(N * argc, x, (int *)x);
  long s = 0;
  for (volatile int i = 0; i < N; i++) s += x[i];
  printf("%ld\n", s);
}
