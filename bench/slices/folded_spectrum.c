/* Mixes each bin of a spectrum, in place, with its mirror image: slices of two iterations. */
#include "../bench.h"

#include <math.h>

KERNEL void folded_spectrum(int bins, double turn, double spectrum[bins]) {
  for (int k = 0; k < bins; k++)
    spectrum[k] = cos(turn * k) * spectrum[k] + sin(turn * k) * spectrum[bins - 1 - k];
}

int main(void) {
  int bins = size(20000000);
  void *spectrum = doubles(bins, 1);
  double start = now();
  folded_spectrum(bins, 3.0 / bins, spectrum);
  print_seconds_since(start);
  digest("spectrum", spectrum, sizeof(double[bins]));
}
