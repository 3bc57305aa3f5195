#include "hash.h"
static double a[1000000];
void fill(int, double *);
double source(int i) {
  static unsigned state;
  return state = state * 69069 + (unsigned)i;
}
int main(void) {
  fill(1000000, a);
  printf("%lx\n", hash(a, sizeof a));
}
