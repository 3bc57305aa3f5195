#ifndef MIXTURE_H
#define MIXTURE_H

/* K Gaussians in D dimensions, with diagonal covariances. */
struct mixture {
  int K, D;
  double *weight;
  double **mean, **var;
};

void kmeans(struct mixture *g, double **x, int n, int iterations);
double e_step(const struct mixture *g, double **x, int n, double **resp);
void m_step(struct mixture *g, double **x, int n, double **resp);

#endif
