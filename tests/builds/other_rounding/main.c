#include "hash.h"
#ifdef FUSED
#pragma GCC target("fma")
#elif defined STRICT
#pragma GCC optimize("no-fast-math")
#endif
#define N 500000
static double a[N], b[N], t[N];
#ifdef CLONED
__attribute__((target("fma")))
#endif
__attribute__((noinline)) static double
work(void) {
  double sum = 0;
  for (int i = 0; i < N; i++)
    t[i] = a[i] * b[i];
  for (int i = 0; i < N; i++)
    b[i] = t[i] + a[i];
  for (int i = 0; i < N; i++)
    sum += b[i];
  return sum;
}
int main(void) {
  volatile double one = 1;
  for (int i = 0; i < N; i++)
    a[i] = b[i] = one / (i + 3);
  double sum = work();
  printf("%a %lx\n", sum, hash(b, sizeof b));
}
