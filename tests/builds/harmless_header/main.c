#include "hash.h"
#ifdef _OPENMP
#include "par.h"
#endif
static int a[1000000];
int main(void) {
  for (int i = 0; i < 1000000; i++)
    a[i] = 3 * i;
  printf("%lx\n", hash(a, sizeof a));
}
