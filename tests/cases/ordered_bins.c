// A bin whose update waits for the iteration before must not be loaded ahead in lanes.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
__attribute__((noinline)) void f(int n, int *h, const long double *k, const float *x) {
  for (int i = 0; i < n; i++) {
    float t = expf(x[i]) * sinf(x[i]) + logf(1 + x[i]) * cosf(x[i]);
    int b = (int)t & 3;
    h[b] = h[b] + (int)k[i] + 1;
  }
}
__attribute__((noinline)) void g(int n, int m, unsigned short *h, const int *k, const float *x) {
  for (int i = 0; i < 4; i++) {
    int run = 0;
    for (int j = 0; j < m; j++) {
      float t = expf(x[i] - x[j]) * sinf(x[j]);
      run = (run * 5 + k[j]) & 255;
      h[(int)(t * 5) & 3] += run;
    }
  }
}
int main(void) {
  volatile int n = 100000;
  float *x = malloc(n * 4); long double *l = malloc(n * sizeof *l); int h[4] = {0}, *k=malloc(n*4); unsigned short s[4]={0};
  for (int i = 0; i < n; i++) x[i] = i % 100 / 100.f, l[i] = k[i] = 1;
  f(n, h, l, x); g(n,n,s,k,x);
  printf("%d %d %d %d\n", h[0], h[1], h[2], h[3]);
  printf("%d %d %d %d\n", s[0], s[1], s[2], s[3]);
  free(x), free(l), free(k);
}
