/* The D2Q9 lattice. */
#ifndef LBM_H
#define LBM_H

#define Q 9
#define CELL(x, y) ((y) * nx + (x))
#define POP(x, y, q) (((q) * ny + (y)) * nx + (x))

extern int nx, ny;
extern double omega, inflow;
extern double *f, *f_new;
extern unsigned char *solid;

static const int cx[Q] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
static const int cy[Q] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
static const int opposite[Q] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
static const double w[Q] = {4. / 9,  1. / 9,  1. / 9,  1. / 9, 1. / 9,
                            1. / 36, 1. / 36, 1. / 36, 1. / 36};

static inline double equilibrium(int q, double rho, double ux, double uy) {
  double cu = 3.0 * (cx[q] * ux + cy[q] * uy);
  return w[q] * rho * (1.0 + cu + 0.5 * cu * cu - 1.5 * (ux * ux + uy * uy));
}

void stream_and_collide(void);
void open_boundaries(void);
void flow_statistics(double *mass, double *energy, double *top_speed);

#endif
