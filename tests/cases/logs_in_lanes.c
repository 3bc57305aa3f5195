// Inner loops add to sums that keep their order, so each lane has a log of its own.
// expect: 12: shared among threads and vector lanes, with ordered updates of `total`
// expect: 32: shared among threads and vector lanes, with ordered updates of
#include "case.h"
#include <math.h>

#define APART __attribute__((noinline))

// The lanes log different numbers of samples.
APART double supersampled(int n, int samples, int *steps) {
  double total = 0;
  for (int i = 0; i < n; i++)
    for (int s = 0; s < samples; s++) {
      double a = -2 + 2.5 * (i + (double)s / samples) / n, x = 0, y = 0;
      int k = 0;
      for (; k < 60 && x * x + y * y < 4; k++) {
        double next = x * x - y * y + a;
        y = 2 * x * y + 0.3;
        x = next;
      }
      steps[i] += k;
      if (k < 60)
        total += x;
    }
  return total;
}

// Two kinds of record, one of them filled by two statements.
APART void pairs(int n, const double *x, double *force, double *results) {
  double energy = 0, virial = 0, moment = 0;
  const int others = n - 3;
  for (int i = 0; i < n; i++) {
    double f = 0;
    for (int j = 0; j < others; j++) {
      if (j == i)
        continue;
      double dx = x[j] - x[i], inverse = 1 / sqrt(dx * dx + 0.01);
      energy -= inverse;
      double pull = dx * inverse * inverse * inverse / (1 + exp(dx)) / (2 + exp(-dx));
      virial += pull * dx;
      f += pull;
    }
    force[i] = f;
    moment = moment / 2 + f;
  }
  results[0] = energy, results[1] = virial, results[2] = moment;
}

int main(void) {
  volatile int n = 501;
  int *steps = ints(n, 1, 5);
  printf("%a\n", supersampled(n, n / 50, steps));
  digest("steps", steps, n * sizeof *steps);
  double *force = doubles(n, 2), results[3];
  pairs(n, doubles(n, 3), force, results);
  digest("forces", force, n * sizeof *force);
  digest("sums", results, sizeof results);
}
