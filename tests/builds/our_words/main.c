#include "hash.h"
struct grid {
  int nx;
  long cells[2000][1000];
} whole = {.nx = 2000}, *g = &whole;
#define nx (g->nx)
#define schedule 3
#define max 1000
#define lw_enter 5
#define __attribute__(x)
#define LW_MIN(a, b) (a)
int main(void) {
  long top = 0;
  for (int i = 0; i < nx; i++)
    for (int j = 0; j < max; j++) {
      whole.cells[i][j] = LW_MIN(i * schedule + j, lw_enter);
      top = whole.cells[i][j] > top ? whole.cells[i][j] : top;
    }
  printf("%ld %lx\n", top, hash(whole.cells, sizeof whole.cells));
}
