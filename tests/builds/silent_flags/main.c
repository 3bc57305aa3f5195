#include "hash.h"
enum { N = 1000 };
static double a[N * N];
static int places[N * N];
__attribute__((noinline)) void punned(int n, float *to, const int *from) {
  for (int j = 0; j < n; j++)
    for (int i = 1; i < n; i++)
      to[i * n + j] = from[(i - 1) * n + j + 1] % 1000 + 1;
}
int main(void) {
  unsigned state = 1;
  for (volatile int round = 0; round < 1; round++)
    for (long i = 0; i < N * N; i++)
      a[i] = i;
  for (int i = 0; i < N * N; i++) {
    double x = (state = state * 5 + 1) >> 8;
    for (int k = 0; k < 30; k++)
      x = x * 0.1 + 0.3 / (x + 1);
    a[i] += x;
  }
  punned(N, (float *)places, places);
  printf("%lx %lx\n", hash(a, sizeof a), hash(places, sizeof places));
}
