#include "hash.h"
double root(double x);
#pragma GCC visibility push(hidden)
double a[1000000];
int main(void) {
  for (int i = 0; i < 1000000; i++)
    a[i] = i / 3.0 / (i + 1);
  for (int i = 0; i < 1000000; i++)
    a[i] = root(a[i]);
  double sum = 0;
  for (int i = 0; i < 1000000; i++) {
    double x = a[i];
    for (int k = 0; k < 20 && x > 0; k++)
      x = x * 0.5 + 1 / (x + 2);
    sum += x;
  }
  printf("%lx %a\n", hash(a, sizeof a), sum);
}
