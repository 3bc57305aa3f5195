#include "lbm.h"

/* Pulls the populations from the neighbours, bouncing back from solids, and relaxes them (BGK). */
void stream_and_collide(void) {
#pragma omp parallel for
  for (int y = 0; y < ny; y++) {
    for (int x = 1; x < nx - 1; x++) {
      if (solid[CELL(x, y)])
        continue;
      double in[Q], rho = 0.0, ux = 0.0, uy = 0.0;
      for (int q = 0; q < Q; q++) {
        int xs = x - cx[q], ys = (y - cy[q] + ny) % ny;
        in[q] = solid[CELL(xs, ys)] ? f[POP(x, y, opposite[q])] : f[POP(xs, ys, q)];
        rho += in[q];
        ux += cx[q] * in[q];
        uy += cy[q] * in[q];
      }
      ux /= rho;
      uy /= rho;
      for (int q = 0; q < Q; q++)
        f_new[POP(x, y, q)] = in[q] + omega * (equilibrium(q, rho, ux, uy) - in[q]);
    }
  }
  double *swap = f;
  f = f_new;
  f_new = swap;
}

void open_boundaries(void) {
  for (int y = 0; y < ny; y++)
    for (int q = 0; q < Q; q++) {
      f[POP(0, y, q)] = equilibrium(q, 1.0, inflow, 0.0);
      f[POP(nx - 1, y, q)] = f[POP(nx - 2, y, q)];
    }
}
