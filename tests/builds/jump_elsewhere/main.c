#include <stdio.h>
#define N 2000000
static double a[N];
int with_timeout(void (*job)(void));
static void forever(void) {
  for (;;) {
    for (int i = 0; i < N; i++)
      a[i] = a[i] * 0.5 + i;
    __asm__ volatile("" ::: "memory");
  }
}
static void fill(void) {
  for (int i = 0; i < N; i++)
    a[i] = -1;
}
int main(void) {
  int bad = 0;
  for (int round = 0; round < 20; round++) {
    with_timeout(forever);
    fill();
    for (volatile int i = 0; i < N; i++)
      bad |= a[i] != -1;
  }
  printf("bad %d\n", bad);
}
