#ifndef RNG_H
#define RNG_H

#include <stdint.h>

typedef struct {
  uint64_t state;
} rng_t;

void rng_seed(rng_t *rng, uint64_t seed);
double rng_uniform(rng_t *rng);
void rng_normal_pair(rng_t *rng, double *z1, double *z2);

#endif
