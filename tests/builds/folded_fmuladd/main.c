#include <stdio.h>
#define N 1000000
static double a[N];
static void fill(double dt, double rate) {
  for (int i = 0; i < N; i++)
    a[i] = i * (1 - dt * rate);
}
int main(void) {
  fill(0.1, 9);
  printf("%a\n", a[1]);
}
