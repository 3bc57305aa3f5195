#include <stdio.h>
#define N 2000000
static double a[N];
static const char *shader = R"(
#define GAIN 2
void main() {}
)";
int main(void) {
  for (int i = 0; i < N; i++)
    a[i] = i;
  printf("%g %s\n", a[N - 1], shader);
}
