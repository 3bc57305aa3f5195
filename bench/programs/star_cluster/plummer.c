// Initial conditions for a Plummer sphere, after Aarseth, Henon and Wielen (1974).
#include "cluster.h"
#include <math.h>
#include <stdint.h>

static uint64_t state = 0x2545F4914F6CDD1D;

static double uniform(void) {
  state ^= state << 13;
  state ^= state >> 7;
  state ^= state << 17;
  return (double)(state >> 11) / 9007199254740992.0;
}

static vec3 on_sphere(double radius) {
  double z = 2 * uniform() - 1;
  double phi = 2 * M_PI * uniform();
  double s = sqrt(1 - z * z);
  return vscale(radius, (vec3){s * cos(phi), s * sin(phi), z});
}

void plummer_model(struct cluster *c) {
  for (size_t i = 0; i < c->count; i++) {
    double r = 1 / sqrt(pow(0.001 + 0.99 * uniform(), -2.0 / 3) - 1);
    double q, g;
    do {
      q = uniform();
      g = 0.1 * uniform();
    } while (g > q * q * pow(1 - q * q, 3.5));
    c->stars[i].mass = (0.5 + uniform()) / (double)c->count;
    c->stars[i].pos = on_sphere(r);
    c->stars[i].vel = on_sphere(q * sqrt(2) * pow(1 + r * r, -0.25));
  }
}
