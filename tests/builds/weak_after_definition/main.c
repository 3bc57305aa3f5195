#include <stdio.h>
#define N 2000000
static double a[N];
double hook(int i) { return i; }
extern __typeof__(hook) hook __attribute__((weak));
int main(void) {
  for (int i = 0; i < N; i++)
    a[i] = hook(i);
  printf("%g %g\n", a[N / 2], a[N - 1]);
}
