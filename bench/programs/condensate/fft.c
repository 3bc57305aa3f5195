/* Radix-2 transforms, in place. */
#include "fft.h"
#include <assert.h>
#include <math.h>

static double complex twiddle[2][FFT_MAX / 2];
static int reversed[FFT_MAX];

void fft_setup(int n) {
  assert(n <= FFT_MAX && (n & (n - 1)) == 0);
  for (int k = 0; k < n / 2; k++) {
    twiddle[FORWARD][k] = cexp(-2 * M_PI * I * k / n);
    twiddle[BACKWARD][k] = conj(twiddle[FORWARD][k]);
  }
  for (int k = 1; k < n; k++)
    reversed[k] = reversed[k / 2] / 2 + (k % 2) * (n / 2);
}

static void fft(double complex *a, int n, enum direction direction) {
  for (int k = 0; k < n; k++)
    if (k < reversed[k]) {
      double complex t = a[k];
      a[k] = a[reversed[k]];
      a[reversed[k]] = t;
    }
  for (int half = 1; half < n; half *= 2) {
    int stride = n / (2 * half);
    for (int start = 0; start < n; start += 2 * half)
      for (int k = 0; k < half; k++) {
        double complex t = twiddle[direction][k * stride] * a[start + half + k];
        a[start + half + k] = a[start + k] - t;
        a[start + k] += t;
      }
  }
}

void fft2d(double complex *field, int n, enum direction direction) {
#pragma omp parallel for
  for (int row = 0; row < n; row++)
    fft(field + row * n, n, direction);

  double complex line[FFT_MAX];
#pragma omp parallel for private(line)
  for (int col = 0; col < n; col++) {
    for (int row = 0; row < n; row++)
      line[row] = field[row * n + col];
    fft(line, n, direction);
    for (int row = 0; row < n; row++)
      field[row * n + col] = line[row];
  }
}
