#include "hash.h"
enum { N = 600000 };
void put(int i, int value);
int get(int i);
int main(void) {
  for (int i = 1; i < N; i++)
    put(i, get(i - 1) / 3 * 3 + 4);
  printf("%d\n", get(N - 1));
}
