// An inspector's levels must not outlast code that stands in a type or an attribute.
#include "case.h"

enum { N = 4000 };
#define APART __attribute__((noinline))

APART void length_in_declaration(int n, double *x, const int *from) {
  int shift = 0;
  for (int t = 0; t < 2; t++) {
    for (int i = 0; i < n; i++)
      x[i] = x[i] * 0.5 + x[from[i + shift]] * 0.25;
    double(*rows)[++shift] = (void *)x;
    rows[1][0] += 1;
  }
}

APART void length_in_cast(int n, double *x, const int *from) {
  int shift = 0;
  for (int t = 0; t < 2; t++) {
    for (int i = 0; i < n; i++)
      x[i] = x[i] * 0.5 + x[from[i + shift]] * 0.25;
    (*(double(*)[++shift])x)[0] += 1;
  }
}

static void scramble(int **table) {
  for (int i = 0; i < N; i++)
    (*table)[i] = ((*table)[i] * 37 + 11) % N;
}

APART void cleaned_up(int n, double *x, int *from) {
  for (int t = 0; t < 4; t++) {
    int *table __attribute__((cleanup(scramble), unused)) = from;
    for (int i = 0; i < n; i++)
      x[i] = x[i] * 0.5 + x[from[i]] * 0.25;
  }
}

struct matrix {
  const int *columns;
};

APART void in_register(int n, double *x, const int *first, const int *later) {
  register struct matrix m = {first};
  for (int t = 0; t < 4; t++) {
    for (int i = 0; i < n; i++)
      x[i] = x[i] * 0.5 + x[m.columns[i]] * 0.25;
    m.columns = later;
  }
}

APART void hidden_name(double *x, const int *from, int j) {
  for (int t = 0; t < 4; t++)
    for (int i = 0; i < from[from[j]]; i++)
      for (int j = 400000000; j < 400000002; j++)
        for (int k = 0; k < 2; k++)
          x[i] = x[i] * 0.5 + x[from[i + (j & 1) + k]] * 0.25;
}

int main(void) {
  volatile int n = N;
  double *x = doubles(N, 1);
  int *random = ints(N + 2, 2, N), *plain = zeroed(sizeof(int[N]));
  for (int i = 0; i < N; i++)
    plain[i] = i;
  length_in_declaration(n, x, random);
  length_in_cast(n, x, random);
  digest("lengths", x, sizeof(double[N]));
  in_register(n, x, plain, random);
  digest("register", x, sizeof(double[N]));
  cleaned_up(n, x, plain);
  digest("cleanup", x, sizeof(double[N]));
  hidden_name(x, random, 5);
  digest("hidden", x, sizeof(double[N]));
}
