#include "hash.h"
#include <bits.h>
#include <math.h>
static double a[1000000];
int main(void) {
  for (int i = 999999; i >= 0; i--)
    a[i] = CALL(i);
  printf("%lx\n", hash(a, sizeof a));
}
