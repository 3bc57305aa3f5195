// Walkers count, and fill a histogram, from inside their long loops. An optional result is null.
// expect: 26: shared among threads and vector lanes, with private totals of `up`, `parity`, `bins`
#include <math.h>
#include <stdio.h>

enum { WALKERS = 61, STEPS = 3000, BINS = 20 };

static double draw(unsigned *state) {
  *state = *state * 1664525 + 1013904223;
  return (*state >> 8) / 16777216.0 - 0.5;
}

static double height(double x, int *is_left) {
  if (is_left)
    *is_left = x < 0;
  return exp(-x * x);
}

int main(void) {
  static long bins[BINS];
  static double ends[WALKERS];
  long up = 0;
  unsigned parity = 5;
  volatile int count = WALKERS;
  const int walkers = count;
  for (int w = 0; w < walkers; w++) {
    unsigned state = w;
    double x = 0;
    for (int step = 0; step < STEPS; step++) {
      int is_left;
      double next = x + draw(&state);
      if (height(next, &is_left) > height(x, NULL) * (draw(&state) + 0.5)) {
        x = next;
        up += is_left;
      }
      parity ^= state;
      if (fabs(x) < 2)
        bins[(int)(fabs(x) * BINS / 2)]++;
    }
    ends[w] = x;
  }
  printf("%ld %u %a", up, parity, ends[WALKERS - 1]);
  for (int i = 0; i < BINS; i++)
    printf(" %ld", bins[i]);
  printf("\n");
}
