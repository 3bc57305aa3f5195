#include "solver.h"

double solve(const Equation *equation, double y, int steps, Observer *observe, void *seen) {
  for (int step = 0; step < steps; step++) {
    y += equation->slope(y, equation->data) / steps;
    if (observe)
      observe(y, seen);
  }
  return y;
}

/* The two functions change places at each level. */
double halved_again(double (*f)(double), double (*g)(double), double x, int depth) {
  return depth ? f(x) - halved_again(g, f, x / 2, depth - 1) : g(x);
}
