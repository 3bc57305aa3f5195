#include <stdio.h>
#include "state.h"
#define N 2000000
static double a[N];
double gain, tab[4];
static double f(int i){return gain*i+tab[1];}
int main(void) {
  gain = 3; tab[1]=2;
  for (int i = 0; i < N; i++)
    a[i] = f(i);
  printf("%g\n", a[N-1]);
}
