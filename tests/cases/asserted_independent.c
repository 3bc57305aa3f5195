// The user's word keeps a scatter in the work. A sum beside it still keeps its order.
// expect: threads
// expect: 10: shared among threads.*, with ordered updates of `total`(?!, )
#include "case.h"
#include <math.h>

double spread(int n, const int *place, const double *x, double *y) {
  double total = 0;
#pragma loopwright independent
  for (int i = 0; i < n; i++) {
    double value = exp(x[i]) * sin(x[i]);
    y[place[i]] += value;
    total += value;
  }
  return total;
}

int main(void) {
  enum { N = 200003 };
  double *x = doubles(N, 1), *y = doubles(N, 2);
  int *place = ints(N, 3, N);
  for (int i = 0; i < N; i++)
    place[i] = (int)(i * 7919L % N);
  printf("%a\n", spread(N, place, x, y));
  digest("y", y, sizeof(double[N]));
}
