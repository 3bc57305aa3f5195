#include <math.h>
#ifdef OWN_NAMES /* of functions that the run-time calls */
__attribute__((noinline, used)) static int read(void) { return 1; }
__attribute__((noinline, used)) static int mmap(void) { return 1; }
#endif

double PART(int n, double *a) {
  double sum = 0;
  for (int i = 0; i < n; i++) {
    a[i] = exp(a[i] / (i + 1));
    sum += a[i];
  }
  return sum;
}
