// Loops by blocks, stencils under a mask, and the library's generators with a state of their own.
// expect: 17: shared among threads
// expect: 26: shared among threads
// expect: 35: shared among threads
// expect: 45: shared among threads
// expect: 58: running ahead for
// expect: 64: shared among threads
// expect: 73: checked as it runs
// expect: 86: checked as it runs
// expect: 97: too small
// rebuild: -DLOOPWRIGHT_MIN_WORK=0
#include "case.h"
#include <math.h>

/* The blocks collide if the two counts differ, or the rows are too short. */
void blocks(int count, int across, int again, int row, double *a) {
  for (int block = 0; block < count; block++) {
    int top = block / across * 4, left = block % again * 4;
    for (int i = top; i < top + 4; i++)
      for (int j = left; j < left + 4; j++)
        a[i * row + j] = sin(a[i * row + j] + block);
  }
}

void flattened(int nx, int ny, int nz, int plane, double *a) {
  for (int cell = 0; cell < nx * ny * nz; cell++) {
    int x = cell % nx, y = cell / nx % ny, z = cell / (nx * ny);
    a[z * plane + x * ny + y] = cos(a[z * plane + x * ny + y] + cell);
  }
}

/* Only the mask keeps it from the rows of `to`, which lie next to those of `from`. */
double masked(int n, const int *is_wall, const double *from, double *to) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (!is_wall[i]) {
        to[i * n + j] = exp(-from[(i - 1) * n + j] - from[(i + 1) * n + j]);
        sum += to[i * n + j];
      }
  return sum;
}

void own_streams(int n, double *y) {
  for (int i = 0; i < n; i++) {
    unsigned seed = i;
    unsigned short words[3] = {i, 7, 65535};
    for (int k = 0; k < 5; k++) {
      y[i] += rand_r(&seed) % 1000;
      y[i] += erand48(words);
      y[i] += nrand48(words);
      y[i] += jrand48(words);
    }
  }
}

void one_stream(int n, unsigned *seed, double *y) {
  for (int i = 0; i < n; i++)
    y[i] = sin(rand_r(seed)) * exp(-fabs(y[i])) + cos(y[i]);
}

/* The library does not mind what type the state has. */
void wide_states(int n, unsigned long *states, unsigned short *words, double *y) {
  for (int i = 0; i < n; i++) {
    states[i] = i * 0x9e3779b97f4a7c15;
    double drawn = erand48(words + 4 * i);
    y[i] = sin(drawn) + states[i] % 1000;
  }
}

/* calloc fails where its product wraps. */
void allocations(int n, size_t count, double *y) {
  for (int i = 0; i < n; i++) {
    if (y[i] > 1e300)
      break;
    double *block = calloc(count, sizeof *block);
    if (block)
      y[i] = sin(block[i % count > 1000000] + y[i]);
    free(block);
  }
}

/* Only every other number is aligned, and a tag shares eight bytes with each row's last. */
typedef double loose_double __attribute__((aligned(4)));
void loose_rows(int n, int length, char **rows, int **tags) {
  for (int i = 0; i < n; i++) {
    if (!rows[i])
      break;
    *tags[i] = i + 1;
    char *row = rows[i];
    for (int k = 0; k < length; k++)
      *(loose_double *)(row + 12 * k) = sin(i + k);
  }
}

void components(const double *x, double *y) {
  for (int k = 0; k < 3; k++)
    y[k] = (y[k] * x[3] + x[k] * x[4]) / (x[3] + x[4]);
}

/* `last` has no value before the loop, which must draw no warning. */
void masked_last(int n, const double *x, double *y) {
  int i = 0, w = n / 100;
  double last, best = 0;
  const double *from = y + 40 * w;
  while (i < 40) {
    for (int j = 0; j < w; j++)
      if (x[i] > 0 && i * i > 0)
        y[i * w + j] = sin(from[(i - 1) * w + j]);
    last = x[i];
    if (last > best)
      best = last;
    i++;
  }
  y[0] = last + best;
}

int main(void) {
  enum { N = 120 };
  const size_t bytes = 3 * N * N * sizeof(double);
  double *volatile a = doubles(3 * N * N, 1);
  int *is_wall = zeroed(N * sizeof(int));
  unsigned seed = 5;
  for (int wrong = 0; wrong < 3; wrong++) {
    blocks(600, 30, 30 - (wrong == 1), N - 2 * (wrong == 2), a);
    flattened(20, 30, 10, 600 - wrong, a);
    digest("blocks", a, bytes);
  }
  is_wall[0] = is_wall[N - 1] = 1;
  printf("%a\n", masked(N, is_wall, a + N * N, a));
  printf("%a\n", masked(N, is_wall, a + N * N, a + 2 * N * N));
  is_wall[0] = is_wall[N - 1] = 0;
  printf("%a\n", masked(N, is_wall, a + N * N, a));
  printf("%a\n", masked(N, is_wall, a + N * N, a + N * N + 3 * N));
  digest("masked", a, bytes);
  own_streams(N * N, a);
  lcong48((unsigned short[]){1, 2, 3, 12345, 6789, 1011, 77});
  own_streams(N * N, a);
  one_stream(N * N, &seed, a);
  components(a + 9, a);
  digest("drawn", a, bytes);
  printf("%u\n", seed);
  void *volatile states = zeroed(N * N * 8);
  wide_states(N * N, states, states, a);
  masked_last(N * N, a + 2 * N * N, a);
  digest("wide", a, bytes);
#ifndef __SANITIZE_ADDRESS__
  volatile size_t too_many = SIZE_MAX / 8 + 2;
  allocations(N * N, too_many, a);
#endif
  digest("allocated", a, bytes);
  char **rows = zeroed(N * N * sizeof *rows), *cells = zeroed(bytes);
  int **tags = zeroed(N * N * sizeof *tags);
  volatile int length = 2;
  for (int i = 0; i < N * N; i++)
    rows[i] = cells + 24 * i, tags[i] = (int *)(rows[i] + 20);
  loose_rows(N * N, length, rows, tags);
  digest("loose", cells, bytes);
}
