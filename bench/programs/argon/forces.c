#include "system.h"
#include <math.h>
#include <string.h>

/* Each pair is visited once, and Newton's third law gives the force on the other atom. */
void compute_forces(System *s) {
  const int n = s->atoms->n;
  const double shift = 4.0 * (pow(CUTOFF, -12.0) - pow(CUTOFF, -6.0));
  real3 *f = s->atoms->f;
  double potential = 0.0, virial = 0.0;

  memset(f, 0, n * sizeof(real3));
#pragma omp parallel for schedule(dynamic, 64) reduction(+ : potential, virial, f[ : n])
  for (int i = 0; i < n; i++) {
    const int *list = &s->neighbours->list[i * MAX_NEIGHBOURS];
    for (int k = 0; k < s->neighbours->count[i]; k++) {
      int j = list[k];
      real3 d;
      double r2 = 0.0;
      for (int m = 0; m < 3; m++) {
        d[m] = minimum_image(s->atoms->r[i][m] - s->atoms->r[j][m], s->box);
        r2 += d[m] * d[m];
      }
      if (r2 < CUTOFF * CUTOFF) {
        double inv2 = 1.0 / r2;
        double inv6 = inv2 * inv2 * inv2;
        double scale = 48.0 * inv2 * inv6 * (inv6 - 0.5);
        for (int m = 0; m < 3; m++) {
          f[i][m] += scale * d[m];
          f[j][m] -= scale * d[m];
        }
        potential += 4.0 * inv6 * (inv6 - 1.0) - shift;
        virial += scale * r2;
      }
    }
  }
  s->potential = potential;
  s->virial = virial;
}
