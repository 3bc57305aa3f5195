#include <omp.h>
#include <stdio.h>
#define N 2000000
static double a[N];
static int seed;
#pragma omp threadprivate(seed)
static void fill(void) {
  for (int i = 0; i < N; i++)
    a[i] = i * 0.5;
}
int main(void) {
  int sum = 0;
#pragma omp parallel num_threads(4)
  seed = 100 + omp_get_thread_num();
  fill();
#pragma omp parallel num_threads(4) reduction(+ : sum)
  sum += seed;
  printf("%d %g\n", sum, a[9]);
}
