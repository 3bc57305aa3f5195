/* Forces between the pairs in a list. Each pair changes both its atoms, so the order of the pairs
   decides the last bits of every force. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ATOMS = 20000, PAIRS = 2000000 };

double add_forces(int pairs, const int *first, const int *second, const double *x, double *force) {
  double energy = 0;

  for (int p = 0; p < pairs; p++) {
    int i = first[p], j = second[p];
    double distance = x[i] - x[j];
    double well = exp(-distance * distance);
    double pull = 2 * distance * well;
    energy -= well;
    force[i] -= pull;
    force[j] += pull;
  }
  return energy;
}

int main(void) {
  static int first[PAIRS], second[PAIRS];
  static double x[ATOMS], force[ATOMS];
  double energy = 0;
  for (int i = 0; i < ATOMS; i++)
    x[i] = sin(i);
  for (int p = 0; p < PAIRS; p++) {
    first[p] = p / (PAIRS / ATOMS);
    second[p] = (int)(p * 7919L % ATOMS);
  }
  for (int step = 0; step < 20; step++)
    energy += add_forces(PAIRS, first, second, x, force);
  printf("%a %a\n", energy, force[ATOMS / 2]);
  return EXIT_SUCCESS;
}
