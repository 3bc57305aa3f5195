#include "mixture.h"
#include "matrix.h"
#include <float.h>
#include <math.h>
#include <stdlib.h>

static double distance2(const double *a, const double *b, int D) {
  double sum = 0.0;
  int d;
  for (d = 0; d < D; d++)
    sum += (a[d] - b[d]) * (a[d] - b[d]);
  return sum;
}

/* Lloyd's algorithm, to give EM its first means. */
void kmeans(struct mixture *g, double **x, int n, int iterations) {
  int i, k, d, it;
  int *label = malloc(n * sizeof(int));
  double *members = new_vector(g->K);

  if (label == NULL)
    abort();
  for (it = 0; it < iterations; it++) {
#pragma omp parallel for private(k)
    for (i = 0; i < n; i++) {
      double best = DBL_MAX;
      label[i] = 0;
      for (k = 0; k < g->K; k++) {
        double dist = distance2(x[i], g->mean[k], g->D);
        if (dist < best) {
          best = dist;
          label[i] = k;
        }
      }
    }
    for (k = 0; k < g->K; k++)
      members[k] = 0.0;
    for (i = 0; i < n; i++) {
      k = label[i];
      members[k] += 1.0;
      for (d = 0; d < g->D; d++)
        g->mean[k][d] += (x[i][d] - g->mean[k][d]) / members[k];
    }
  }
  free(label);
  free(members);
}

/* Fills in the responsibilities, and returns the log-likelihood. */
double e_step(const struct mixture *g, double **x, int n, double **resp) {
  int i, k, d;
  double loglik = 0.0;
  double *lognorm = new_vector(g->K);

  for (k = 0; k < g->K; k++) {
    lognorm[k] = log(g->weight[k]);
    for (d = 0; d < g->D; d++)
      lognorm[k] -= 0.5 * log(2.0 * M_PI * g->var[k][d]);
  }
#pragma omp parallel for private(k, d) reduction(+ : loglik)
  for (i = 0; i < n; i++) {
    double top = -DBL_MAX, total = 0.0;
    for (k = 0; k < g->K; k++) {
      double q = 0.0;
      for (d = 0; d < g->D; d++) {
        double diff = x[i][d] - g->mean[k][d];
        q += diff * diff / g->var[k][d];
      }
      resp[i][k] = lognorm[k] - 0.5 * q;
      if (resp[i][k] > top)
        top = resp[i][k];
    }
    for (k = 0; k < g->K; k++) {
      resp[i][k] = exp(resp[i][k] - top);
      total += resp[i][k];
    }
    for (k = 0; k < g->K; k++)
      resp[i][k] /= total;
    loglik += top + log(total);
  }
  free(lognorm);
  return loglik;
}

void m_step(struct mixture *g, double **x, int n, double **resp) {
  int i, k, d;

#pragma omp parallel for private(i, d)
  for (k = 0; k < g->K; k++) {
    double nk = 1e-10;
    double *s1 = new_vector(g->D), *s2 = new_vector(g->D);
    for (i = 0; i < n; i++) {
      nk += resp[i][k];
      for (d = 0; d < g->D; d++) {
        s1[d] += resp[i][k] * x[i][d];
        s2[d] += resp[i][k] * x[i][d] * x[i][d];
      }
    }
    g->weight[k] = nk / n;
    for (d = 0; d < g->D; d++) {
      g->mean[k][d] = s1[d] / nk;
      g->var[k][d] = s2[d] / nk - g->mean[k][d] * g->mean[k][d] + 1e-6;
    }
    free(s1);
    free(s2);
  }
}
