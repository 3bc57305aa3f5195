/* The contraction R[a][b][i][j] += T[a][e][i][m] W[m][b][e][j]: double, arrays. */
#include "../bench.h"

KERNEL void tensor_contraction(int v, int o, double t[v][v][o][o], double w[o][v][v][o],
                               double r[v][v][o][o]) {
  for (int a = 0; a < v; a++)
    for (int b = 0; b < v; b++)
      for (int i = 0; i < o; i++)
        for (int j = 0; j < o; j++)
          for (int e = 0; e < v; e++)
            for (int m = 0; m < o; m++)
              r[a][b][i][j] += t[a][e][i][m] * w[m][b][e][j];
}

int main(void) {
  int v = size(36), o = size(22), count = v * v * o * o;
  void *t = doubles(count, 1), *w = doubles(count, 2), *r = doubles(count, 3);
  double start = now();
  tensor_contraction(v, o, t, w, r);
  print_seconds_since(start);
  digest("r", r, sizeof(double[count]));
}
