#include "hash.h"
void ramp(int n, float *a) {
  for (int i = 0; i < n; i++)
    a[i] = (float)i;
}
