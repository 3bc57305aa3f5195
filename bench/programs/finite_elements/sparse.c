#include "sparse.h"
#include "util.h"
#include <assert.h>
#include <stdlib.h>

int csr_find(const csr_matrix *a, int row, int col) {
  for (int k = a->start[row]; k < a->start[row + 1]; k++)
    if (a->col[k] == col)
      return k;
  return -1;
}

static void spmv(const csr_matrix *a, const double *x, double *y) {
#pragma omp parallel for
  for (int i = 0; i < a->rows; i++) {
    double sum = 0.0;
    for (int k = a->start[i]; k < a->start[i + 1]; k++)
      sum += a->val[k] * x[a->col[k]];
    y[i] = sum;
  }
}

static double dot(int n, const double *x, const double *y) {
  double sum = 0.0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += x[i] * y[i];
  return sum;
}

static void axpy(int n, double alpha, const double *x, double *y) {
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    y[i] += alpha * x[i];
}

int pcg(const csr_matrix *a, const double *b, double *x, double tolerance, int limit) {
  int n = a->rows, iteration = 0;
  double *r = NEW(double, n), *z = NEW(double, n), *p = NEW(double, n), *q = NEW(double, n);
  double *inverse_diagonal = NEW(double, n);

  for (int i = 0; i < n; i++) {
    int k = csr_find(a, i, i);
    assert(k >= 0 && a->val[k] > 0.0);
    inverse_diagonal[i] = 1.0 / a->val[k];
    x[i] = 0.0;
    r[i] = b[i];
    p[i] = z[i] = inverse_diagonal[i] * r[i];
  }
  double rho = dot(n, r, z);
  const double target = tolerance * tolerance * rho;
  while (rho > target && iteration < limit) {
    spmv(a, p, q);
    double alpha = rho / dot(n, p, q);
    axpy(n, alpha, p, x);
    axpy(n, -alpha, q, r);
#pragma omp parallel for
    for (int i = 0; i < n; i++)
      z[i] = inverse_diagonal[i] * r[i];
    double previous = rho;
    rho = dot(n, r, z);
    double beta = rho / previous;
#pragma omp parallel for
    for (int i = 0; i < n; i++)
      p[i] = z[i] + beta * p[i];
    iteration++;
  }
  free(r);
  free(z);
  free(p);
  free(q);
  free(inverse_diagonal);
  return iteration;
}
