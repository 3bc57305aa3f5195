#ifndef FFT_H
#define FFT_H

#include <complex.h>

#define FFT_MAX 4096

enum direction { FORWARD, BACKWARD };

/* n is a power of two, at most FFT_MAX. Transforms are not normalized. */
void fft_setup(int n);
void fft2d(double complex *field, int n, enum direction direction);

#endif
