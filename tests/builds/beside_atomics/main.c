#include "hash.h"
#include <stdatomic.h>
static atomic_int calls;
static int a[500][500];
int main(void) {
  atomic_fetch_add(&calls, 1);
  for (int j = 0; j < 500; j++)
    for (int i = 0; i < 500; i++)
      a[i][j] = i - j;
  printf("%d %lx\n", atomic_load(&calls), hash(a, sizeof a));
}
