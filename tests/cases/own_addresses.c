// An iteration's own objects are found however their addresses travel.
#include "case.h"
#include <complex.h>
#include <math.h>

enum { N = 3000 };
#define APART __attribute__((noinline))

static double out[N];

static double work(double x) {
  for (int k = 0; k < 200 && x < 1e9; k++)
    x = x * 0.999 + 1 / (2 + x * x);
  return x;
}

static void copy(void *to, const void *from, size_t bytes) {
  char *a = to;
  for (const char *b = from; bytes--;)
    *a++ = *b++;
}

APART void as_bytes(int n) {
  for (int i = 0; i < n; i++) {
    double cells[4] = {i, 1, 2, 3}, *p = cells, *q;
    copy((void *)&q, (void *)&p, sizeof p);
    q[i & 3] = work(i);
    out[i] += cells[i & 3] + work(cells[0]);
  }
}

APART void through_union(int n) {
  for (int i = 0; i < n; i++) {
    double cells[4] = {i, 1, 2, 3};
    union {
      double *pointer;
      uintptr_t bits;
    } a, b;
    a.pointer = cells;
    b.bits = a.bits;
    b.pointer[i & 3] = work(i);
    out[i] += cells[i & 3] + work(cells[0]);
  }
}

APART double kept_as_number(int n, const int *places) {
  double scratch[16] = {0};
  uintptr_t kept = 0;
  for (int i = 0; i < n; i++) {
    scratch[0] = work(i);
    scratch[places[i] & 15] = i;
    out[i] += scratch[0] + scratch[places[i] & 15];
    kept = (uintptr_t)scratch;
  }
  return kept ? ((double *)kept)[3] : 0; // NOLINT(performance-no-int-to-ptr)
}

typedef struct {
  int x, y;
} Pair;

APART void literal_in_step(int n) {
  for (int i = 0; i < n; i++)
    for (Pair *p = &(Pair){0, 1}; p->x < 10; p = &(Pair){p->x + 1, 1})
      out[i] = work(out[i]);
}

APART void complex_increment(int n) {
  for (int i = 0; i < n; i++) {
    double complex z = conj(work(i));
    __extension__ z++;
    out[i] += copysign(creal(z), cimag(z));
  }
}

int main(void) {
  volatile int n = N;
  as_bytes(n);
  through_union(n);
  static const int places[N] = {0, 1, 2, 3};
  printf("kept %a\n", kept_as_number(n, places));
  digest("pointers", out, sizeof out);
  literal_in_step(n / 10);
  complex_increment(n);
  digest("values", out, sizeof out);
}
