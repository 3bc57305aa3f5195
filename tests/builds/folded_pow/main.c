#include <math.h>
#include <stdio.h>
#include <string.h>
#define N 1000000
static double a[N];
static void power(double p) {
  for (int i = 0; i < N; i++)
    a[i] = pow(1 + i / 7., p);
}
int main(void) {
  power(2);
  unsigned long h = 0, u;
  for (int i = 0; i < N; i++) memcpy(&u, a + i, 8), h = h * 31 + u;
  printf("%lx\n", h);
}
