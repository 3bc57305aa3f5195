#include "cluster.h"
#include <math.h>

void accelerate(struct cluster *c) {
  const double eps2 = c->softening * c->softening;
#pragma omp parallel for
  for (size_t i = 0; i < c->count; i++) {
    struct star *me = &c->stars[i];
    vec3 acc = {0, 0, 0};
    for (size_t j = 0; j < c->count; j++) {
      if (j == i)
        continue;
      vec3 d = vsub(c->stars[j].pos, me->pos);
      double r2 = vdot(d, d) + eps2;
      acc = vadd(acc, vscale(c->stars[j].mass / (r2 * sqrt(r2)), d));
    }
    me->acc = acc;
  }
}

double total_energy(const struct cluster *c) {
  double kinetic = 0, potential = 0;
#pragma omp parallel for schedule(dynamic, 16) reduction(+ : kinetic, potential)
  for (size_t i = 0; i < c->count; i++) {
    const struct star *a = c->stars + i;
    kinetic += 0.5 * a->mass * vdot(a->vel, a->vel);
    for (size_t j = i + 1; j < c->count; j++) {
      const struct star *b = c->stars + j;
      vec3 d = vsub(a->pos, b->pos);
      potential -= a->mass * b->mass / sqrt(vdot(d, d) + c->softening * c->softening);
    }
  }
  return kinetic + potential;
}
