/* Liquid argon in a periodic box, in reduced Lennard-Jones units. */
#ifndef SYSTEM_H
#define SYSTEM_H

#define CUTOFF 2.5
#define SKIN 0.3
#define MAX_NEIGHBOURS 128

typedef double real3[3];

typedef struct {
  int n;
  real3 *r, *v, *f;
} Atoms;

typedef struct {
  int *count; /* neighbours of each atom that have a higher number */
  int *list;  /* MAX_NEIGHBOURS places for each atom */
} Neighbours;

typedef struct {
  Atoms *atoms;
  Neighbours *neighbours;
  double box, dt;
  double potential, kinetic, virial;
} System;

static inline double minimum_image(double d, double box) {
  if (d > 0.5 * box)
    d -= box;
  else if (d < -0.5 * box)
    d += box;
  return d;
}

void build_neighbours(System *s);
void compute_forces(System *s);

#endif
