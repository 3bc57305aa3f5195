/* Electrons on a periodic grid of unit cells, over fixed ions. Time is in inverse plasma
 * frequencies. */
#ifndef PIC_H
#define PIC_H

#define NX 64
#define NY 32

typedef struct {
  long n;
  double *x, *y, *vx, *vy;
} Particles;

extern double rho[NY][NX], phi[NY][NX], Ex[NY][NX], Ey[NY][NX];

void deposit(const Particles *p);
double push(Particles *p, double dt);
double solve_field(void);

#endif
