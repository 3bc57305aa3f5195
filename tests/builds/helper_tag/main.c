#include <math.h>
#include <stdio.h>
struct row { char bytes[600]; };
static double y[600 * 600];
static long at(long i, long j) { return i * (int)sizeof(struct row) + j; }
__attribute__((noinline)) void fill(int height) {
  struct row { char bytes[300]; };
  for (int i = 0; i < height; i++)
    for (int j = 0; j < (int)sizeof(struct row); j++)
      y[at(i, j)] = sin(i + 0.5 * j);
}
int main(void) {
  fill(600);
  printf("%g %g\n", y[at(1, 2)], y[at(500, 2)]);
  return 0;
}
