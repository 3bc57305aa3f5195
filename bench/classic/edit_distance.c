/* The table of edit distances between the prefixes of two strings. */
#include "../bench.h"

static int smaller(int a, int b) { return a < b ? a : b; }

KERNEL void edit_distance(int m, int n, const char s[m], const char t[n], int d[m + 1][n + 1]) {
  for (int i = 0; i <= m; i++)
    d[i][0] = i;
  for (int j = 0; j <= n; j++)
    d[0][j] = j;
  for (int i = 1; i <= m; i++)
    for (int j = 1; j <= n; j++)
      d[i][j] =
          smaller(d[i - 1][j - 1] + (s[i - 1] != t[j - 1]), smaller(d[i - 1][j], d[i][j - 1]) + 1);
}

int main(void) {
  int m = size(5000), n = size(5200), repeats = size(6);
  void *s = bytes(m, 1, 26), *t = bytes(n, 2, 26), *d = ints((m + 1) * (n + 1), 3, 1);
  double start = now();
  for (int r = 0; r < repeats; r++)
    edit_distance(m, n, s, t, d);
  print_seconds_since(start);
  digest("d", d, sizeof(int[m + 1][n + 1]));
}
