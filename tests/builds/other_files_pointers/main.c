#include "model.h"
#include <stdio.h>

enum { N = 400 };
static Model models[N];
static double y[N];

__attribute__((noinline)) void run_all(int n) {
  for (int i = 0; i < n; i++)
    y[i] = model_run(models + i, y[i] + i);
}

static double own_rate(const Model *model, double x) { return x / 3; }

static int calls;
static double counted_rate(const Model *model, double x) { return x + calls++; }

int main(void) {
  volatile int n = N;
  for (int round = 0; round < 2; round++) {
    for (int i = 0; i < n; i++)
      models[i] = model_of(i);
    models[100].rate = own_rate;
    models[200].rate = models[300].rate = round ? counted_rate : own_rate;
    run_all(n);
    double sum = 0;
    for (int i = 0; i < n; i++)
      sum += y[i] * i;
    printf("%a\n", sum);
  }
}
