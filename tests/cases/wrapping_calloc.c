// calloc fails where its product wraps, also if both factors are constants.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef __clang__
#pragma GCC diagnostic ignored "-Walloc-size-larger-than="
#endif

int main(void) {
  static double y[100000];
// AddressSanitizer would end the program, and clang takes the call to succeed.
#if !defined __SANITIZE_ADDRESS__ && !defined __clang__
  for (int i = 0; i < 100000; i++) {
    double *block = calloc(((size_t)1 << 61) + 1, sizeof *block);
    if (block)
      y[i] = sin(block[0] + i) + exp(-1e-3 * i);
    free(block);
  }
#endif
  printf("%a\n", y[7]);
}
