/* A 64-bit linear congruential generator, and normal deviates by Box and Muller. */
#include "rng.h"
#include <math.h>

void rng_seed(rng_t *rng, uint64_t seed) { rng->state = seed * 0x9E3779B97F4A7C15ULL + 1; }

/* Never 0 or 1. */
double rng_uniform(rng_t *rng) {
  rng->state = rng->state * 6364136223846793005ULL + 1442695040888963407ULL;
  return ((double)(rng->state >> 12) + 0.5) * 0x1p-52;
}

void rng_normal_pair(rng_t *rng, double *z1, double *z2) {
  double radius = sqrt(-2.0 * log(rng_uniform(rng)));
  double angle = 2.0 * M_PI * rng_uniform(rng);
  *z1 = radius * cos(angle);
  *z2 = radius * sin(angle);
}
