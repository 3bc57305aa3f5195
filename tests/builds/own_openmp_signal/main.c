#include <stdio.h>
#include <omp.h>
#include <signal.h>
#define N 2000000
static double a[N];
static volatile sig_atomic_t got;
static void on(int s) { got = s; }
static void fill(void) {
  for (int i = 0; i < N; i++)
    a[i] = 1.0 / (i + 1);
}
int main(void) {
  signal(SIGINT, on);
  fill();
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 1)
    raise(SIGINT);
  printf("%d %g\n", got, a[5]);
}
