#include <stdio.h>
static inline void scale(int n, double *y, const double *x, double a) {
  for (int i = 0; i < n; i++)
    y[i] = a * x[i];
}
__attribute__((noinline)) void move(double *p, const double *v, double dt) {
  double d[2];
  scale(2, d, v, dt);
  p[0] += d[0];
  p[1] += d[1];
}
double X[100000], Y[100000];
int main(int argc, char **argv) {
  unsigned long h = 0;
  for (int t = 0; t < 1000; t++) {
    union { double p[2]; unsigned long u[2]; } s = {{.1, .2}};
    double v[2] = {1.1 * t, -2.3 * t};
    move(s.p, v, 0.37 / (t + argc));
    h = h * 31 + s.u[0] + s.u[1];
  }
  scale(argc * 100000, X, Y, 2);
  printf("%lx\n", h);
}
