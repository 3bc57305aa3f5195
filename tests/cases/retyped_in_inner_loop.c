// A store of another type replaces a cell that an inner loop keeps updating.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
/* Each slot of allocated memory ends as a float or as an int, and is read as such. */
__attribute__((noinline)) void f(int n, void *o, const float *x) {
  for (int i = 0; i < n; i++) {
    ((float *)o)[2 * i] = 0;
    for (int j = 0; j < n; j++) {
      float t = 1 / sqrtf(1 + x[i] * x[j]);
      if (x[i] > .5f) ((float *)o)[2 * i] += t;
      else ((int *)o)[2 * i] = (int)(t * 1000) + j;
    }
  }
}
int main(void) {
  volatile int n = 2000;
  float *x = malloc(n * 4); void *o = malloc(n * 8);
  for (int i = 0; i < n; i++) x[i] = i % 10 / 10.f;
  f(n, o, x);
  double a = 0; long b = 0;
  for (int i = 0; i < n; i++)
    if (x[i] > .5f) a += ((float *)o)[2 * i]; else b += ((int *)o)[2 * i];
  printf("%a %ld\n", a, b);
  free(x), free(o);
}
