#include "hash.h"
#include <pthread.h>
static double a[20000000];
int main(void) {
  for (int i = 0; i < 20000000; i++)
    a[i] = i / 3.0 / (i + 1);
  printf("%a\n", a[77]);
  pthread_exit(0);
}
