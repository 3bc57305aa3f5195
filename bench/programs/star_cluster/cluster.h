#pragma once
#include "vec3.h"
#include <stddef.h>

struct star {
  vec3 pos, vel, acc;
  double mass;
};

struct cluster {
  struct star *stars;
  size_t count;
  double softening;
};

void plummer_model(struct cluster *c);
void accelerate(struct cluster *c);
double total_energy(const struct cluster *c);
