// A pointer of the iteration's own is overwritten through a union, or byte by byte.
#include <stdint.h>
#include <stdio.h>

enum { N = 100000 };
static double first[N], second[N];
static uintptr_t addresses[N];

union pointer {
  double *cells;
  uintptr_t bits;
};

static double settled(double t) {
  for (int j = 0; j < 30; j++)
    t = t * .5 + 1 / (1 + t * t);
  return t;
}

__attribute__((noinline)) static void through_union(int n) {
  for (int i = 1; i < n; i++) {
    union pointer from;
    from.cells = first;
    if (i > 2)
      from.bits = addresses[i];
    second[i] = settled(from.cells[i - 1]) + from.cells[i - 1];
  }
}

__attribute__((noinline)) static void by_bytes(int n) {
  for (int i = 1; i < n; i++) {
    double *from = first;
    for (unsigned b = 0; i > 2 && b < sizeof from; b++)
      ((char *)&from)[b] = ((char *)&addresses[i])[b];
    second[i] = settled(from[i - 1]) + from[i - 1] + 1;
  }
}

int main(void) {
  volatile int n = N;
  for (int i = 0; i < n; i++) {
    first[i] = i;
    addresses[i] = (uintptr_t)second;
  }
  through_union(n);
  printf("%a\n", second[N - 1]);
  by_bytes(n);
  printf("%a\n", second[N - 1]);
}
