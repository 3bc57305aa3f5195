// Loops that draw from the library's own state get its numbers, and leave it as they would.
// expect: 16: shared among threads
// expect: 22: shared among threads
// expect: 29: running ahead for `rand`
// expect: 39: running ahead for `drand48`
// expect: 46: checked as it runs
// expect: 57: left as written
// expect: threads
// rebuild: -DLOOPWRIGHT_MIN_WORK=0
#include "case.h"
#include <math.h>

static double uniform(void) { return (rand() + 0.5) / (RAND_MAX + 1.0); }

void fill(int n, double *y) {
  for (int i = 0; i < n / 100; i++)
    for (int j = 0; j < 100; j++)
      y[i * 100 + j] = rand() % 1000;
}

void normal(int n, double *y) {
  for (int i = 0; i < n; i++) {
    double radius = sqrt(-2 * log(uniform()));
    y[i] = radius * cos(6.283 * uniform());
  }
}

void rejection(int n, double *y) {
  for (int i = 0; i < n; i++) {
    long x;
    do
      x = random() % 100;
    while (x > 70);
    y[i] = exp(sin(x + y[i])) * cos(uniform());
  }
}

void congruential(int n, double *y) {
  for (int i = 0; i < n; i++) {
    double angle = drand48(), sign = mrand48() < 0;
    y[i] = sign + exp(sin(angle)) + cos(lrand48() % 9);
  }
}

void reseeded(int n, double *y) {
  for (int i = 0; i < n; i++) {
    y[i] = exp(uniform());
    if (y[i] > 2.7182)
      srand(i);
    if (y[i] < 1.00002)
      return;
  }
}

/* C does not say which is drawn first. */
void either_order(int n, double *y) {
  for (int i = 0; i < n; i++)
    y[i] = sin(y[i]) + ((rand() - rand()) & 0);
}

int main(void) {
  enum { N = 60000 };
  void (*const volatile loops[])(int, double *) = {fill,         normal,   rejection,
                                                   congruential, reseeded, either_order};
  static int usual[32], small[8];
  double *y = doubles(N, 1);
  for (int round = 0; round < 3; round++) {
    for (size_t k = 0; k < sizeof loops / sizeof *loops; k++) {
      loops[k](N - 7 * round, y);
      digest("y", y, N * sizeof *y);
      printf("%d\n", rand());
      printf("%ld\n", lrand48());
    }
    initstate(round, (char *)(round ? small : usual), round ? sizeof small : sizeof usual);
    lcong48((unsigned short[]){1, 2, 3, 12345 + round, 6789, 1011, 77});
    digest("table", usual + 1, sizeof usual - sizeof *usual);
  }
}
