#include <stdio.h>
#define N 2000000
static double a[N];
double hook(int i) { return i; }
#define WEAK(text) _Pragma(#text)
WEAK(weak hook)
int main(void) {
  for (int i = 0; i < N; i++)
    a[i] = hook(i);
  printf("%g %g\n", a[N / 2], a[N - 1]);
}
