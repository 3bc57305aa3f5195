#include <math.h>
#include <stdio.h>
#define N 1000000
static double a[N];
int main(void) {
  double volume = 27;
  for (int i = 0; i < N; i++)
    a[i] = i / cbrt(volume);
  printf("%a\n", a[3]);
}
