#include "hash.h"
#define N 300000
struct {
  double x, y;
} p[N], q[N];
int main(void) {
  q[5].x = q[5].y = p[5].x = 0.7;
  for (int i = 0; i < N; i++) {
    p[i].x -= 0.1 * q[i].x;
    p[i].y -= 0.1 * q[i].y;
  }
  printf("%lx\n", hash(p, sizeof p));
}
