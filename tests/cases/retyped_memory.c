/* A store may give allocated memory a new type, so cells of two types can be one. */
#include "case.h"

enum { N = 1 << 20, SIDE = 600 };

/* Each cell is read as an integer, far ahead of the store that makes it a float. */
__attribute__((noinline)) static void convert(int n, float *out, const int *in, const long *from) {
  for (int i = 0; i < n; i++)
    out[i] = (float)in[from[i]] / 3.0f;
}

/* The second loop stores over what the first has left. */
__attribute__((noinline)) static void refill(int n, int *first, float *second, const long *to) {
  for (int i = 0; i < n; i++)
    first[to[i]] = i;
  for (int i = 0; i < n; i++)
    second[i] = (float)i / 7.0f;
}

/* Interchanged, these loops would store to a column before it is read. */
__attribute__((noinline)) static void by_columns(int n, float (*out)[SIDE], const int *in,
                                                 const long (*from)[SIDE]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      out[i][j] = (float)in[from[i][j]] / 3.0f;
}

/* A cell that is updated keeps its type, so it is none of the integers. */
__attribute__((noinline)) static void add(int n, float *sum, const int *in, const long *from) {
  for (int i = 0; i < n; i++) // loop: parallel
    sum[i] += (float)in[from[i]] / 3.0f;
}

int main(void) {
  long *index = zeroed(N * sizeof *index);
  for (volatile int i = 0; i < N; i++)
    index[i] = i + N / 8 < N ? i + N / 8 : N - 1;
  void *cells = ints(N, 1, 1000);
  convert(N, cells, cells, index);
  digest("convert", cells, N * sizeof(float));
  refill(N, cells, cells, index);
  digest("refill", cells, N * sizeof(float));
  add(N, cells, ints(N, 2, 1000), index);
  digest("add", cells, N * sizeof(float));

  for (volatile int k = 0; k < SIDE * SIDE; k++)
    index[k] = k % SIDE == SIDE - 1 ? k : k % SIDE + 1;
  cells = ints(N, 3, 1000);
  by_columns(SIDE, cells, cells, (const long (*)[SIDE])index);
  digest("by_columns", cells, N * sizeof(float));
}
