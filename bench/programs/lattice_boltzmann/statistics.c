#include "lbm.h"
#include <math.h>

void flow_statistics(double *mass, double *energy, double *top_speed) {
  double m = 0.0, e = 0.0, top = 0.0;
#pragma omp parallel for reduction(+ : m, e) reduction(max : top)
  for (int y = 0; y < ny; y++)
    for (int x = 0; x < nx; x++) {
      if (solid[CELL(x, y)])
        continue;
      double rho = 0.0, jx = 0.0, jy = 0.0;
      for (int q = 0; q < Q; q++) {
        rho += f[POP(x, y, q)];
        jx += cx[q] * f[POP(x, y, q)];
        jy += cy[q] * f[POP(x, y, q)];
      }
      double speed = sqrt(jx * jx + jy * jy) / rho;
      m += rho;
      e += 0.5 * rho * speed * speed;
      top = fmax(top, speed);
    }
  *mass = m;
  *energy = e;
  *top_speed = top;
}
