#include <stdio.h>
#define N 400000
double a[N];
int main(void) {
  for (int i = 0; i < N; i++)
    a[i] = a[i] * 0.5 + i;
  printf("%g\n", a[N - 1]);
}
