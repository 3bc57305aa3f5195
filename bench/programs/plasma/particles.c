/* Cloud-in-cell weighting, both ways. */
#include "pic.h"
#include <assert.h>
#include <math.h>

void deposit(const Particles *p) {
  const double q = -(double)NX * NY / p->n;
  for (int j = 0; j < NY; j++)
    for (int i = 0; i < NX; i++)
      rho[j][i] = 1.0;

#pragma omp parallel for reduction(+ : rho)
  for (long k = 0; k < p->n; k++) {
    int i = (int)p->x[k], j = (int)p->y[k];
    assert(i >= 0 && i < NX && j >= 0 && j < NY);
    int i1 = (i + 1) % NX, j1 = (j + 1) % NY;
    double fx = p->x[k] - i, fy = p->y[k] - j;
    rho[j][i] += q * (1 - fx) * (1 - fy);
    rho[j][i1] += q * fx * (1 - fy);
    rho[j1][i] += q * (1 - fx) * fy;
    rho[j1][i1] += q * fx * fy;
  }
}

static double interpolate(double field[NY][NX], double x, double y) {
  int i = (int)x, j = (int)y;
  int i1 = (i + 1) % NX, j1 = (j + 1) % NY;
  double fx = x - i, fy = y - j;
  return (1 - fy) * ((1 - fx) * field[j][i] + fx * field[j][i1]) +
         fy * ((1 - fx) * field[j1][i] + fx * field[j1][i1]);
}

static double wrap(double x, double length) {
  while (x < 0)
    x += length;
  while (x >= length)
    x -= length;
  return x;
}

/* Returns the kinetic energy. */
double push(Particles *p, double dt) {
  double v2 = 0;
#pragma omp parallel for reduction(+ : v2)
  for (long k = 0; k < p->n; k++) {
    p->vx[k] -= dt * interpolate(Ex, p->x[k], p->y[k]);
    p->vy[k] -= dt * interpolate(Ey, p->x[k], p->y[k]);
    p->x[k] = wrap(p->x[k] + dt * p->vx[k], NX);
    p->y[k] = wrap(p->y[k] + dt * p->vy[k], NY);
    v2 += pow(p->vx[k], 2) + pow(p->vy[k], 2);
  }
  return 0.5 * v2 * NX * NY / p->n;
}
