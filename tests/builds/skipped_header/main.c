#include "hash.h"
#if defined RETARGET && !defined __clang__
#pragma GCC target("avx2")
#endif
#define VALUE(i) ((i) + 1)
#ifdef __AVX2__
#include "wide.h"
#endif
static int a[1000000];
int main(void) {
  for (int i = 0; i < 1000000; i++)
    a[i] = VALUE(i);
  printf("%lx\n", hash(a, sizeof a));
}
