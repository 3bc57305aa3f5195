#include "hash.h"
#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <unistd.h>
static double a[2000000];
static sigjmp_buf back;
static void give_up(int number) { siglongjmp(back, number); }
__attribute__((noinline)) static void fill(double scale) {
  for (int i = 0; i < 2000000; i++)
    a[i] = sin(scale * i);
}
int main(void) {
  signal(SIGALRM, give_up);
  if (!sigsetjmp(back, 1)) {
    ualarm(3000, 0);
    for (;;)
      fill(2);
  }
  fill(3);
  printf("%lx\n", hash(a, sizeof a));
}
