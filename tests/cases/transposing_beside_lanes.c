// One file needs both the transposing copies and the lanes, and builds without the latter.
// rebuild: -DLOOPWRIGHT_NO_LANES
#include <stdio.h>

enum { N = 67 };
double a[N][N], b[N][N];

void decay(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 1; j < n; j++)
      a[i][j] = a[i][j - 1] * .5 + b[i][j];
}

void settle(int n, double *to, const double *from) {
  for (int i = 0; i < n; i++) {
    double t = from[i];
    while (t > 3)
      t = t * .5 + 1 / t;
    to[i] = t;
  }
}

int main(void) {
  volatile int n = N;
  for (int i = 0; i < N * N; i++)
    b[i / N][i % N] = i % 13;
  decay(n);
  settle(n, b[0], a[N - 1]);
  printf("%a %a\n", a[5][N - 1], b[0][N - 1]);
}
