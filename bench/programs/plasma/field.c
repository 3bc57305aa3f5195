#include "pic.h"
#include <math.h>

double rho[NY][NX], phi[NY][NX], Ex[NY][NX], Ey[NY][NX];

/* Poisson's equation by over-relaxation from the last potential. Returns the field's energy. */
double solve_field(void) {
  double change, energy = 0;
  int sweeps = 0;
  do {
    change = 0;
    for (int colour = 0; colour < 2; colour++)
      for (int j = 0; j < NY; j++)
        for (int i = (j + colour) % 2; i < NX; i += 2) {
          double around = phi[j][(i + 1) % NX] + phi[j][(i + NX - 1) % NX] + phi[(j + 1) % NY][i] +
                          phi[(j + NY - 1) % NY][i];
          double step = 1.85 * (0.25 * (around + rho[j][i]) - phi[j][i]);
          phi[j][i] += step;
          if (fabs(step) > change)
            change = fabs(step);
        }
  } while (change > 1e-6 && ++sweeps < 1000);

  for (int j = 0; j < NY; j++)
    for (int i = 0; i < NX; i++) {
      Ex[j][i] = 0.5 * (phi[j][(i + NX - 1) % NX] - phi[j][(i + 1) % NX]);
      Ey[j][i] = 0.5 * (phi[(j + NY - 1) % NY][i] - phi[(j + 1) % NY][i]);
      energy += 0.5 * (Ex[j][i] * Ex[j][i] + Ey[j][i] * Ey[j][i]);
    }
  return energy;
}
