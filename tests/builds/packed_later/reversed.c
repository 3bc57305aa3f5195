#include <math.h>
#include <stdio.h>
#define N 200000
double out[N];
int main(void) {
  static struct __attribute__((scalar_storage_order("big-endian"))) be { int a, b; } v[N];
  for (volatile int i = 0; i < N; i++) v[i].a = i;
  for (int i = 0; i < N; i++) out[i] = sin(v[i].a) + v[i].a;
  printf("%f\n", out[5]);
}
