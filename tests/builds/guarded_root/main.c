#include <fenv.h>
#include <math.h>
#include <stdio.h>
#define N 1000000
double a[N], c[N];
__attribute__((noinline)) void roots(int n) {
  for (int i = 0; i < n; i++)
    c[i] = a[i] > 0 ? sqrt(a[i]) : 0;
}
int main(int argc, char **argv) {
  for (volatile int i = 0; i < N; i++) a[i] = i % 5 - 2;
  feclearexcept(FE_ALL_EXCEPT);
  roots(N * argc);
  printf("FE_INVALID %d\n", !!fetestexcept(FE_INVALID));
}
