// What shows the order of operands, or lies outside a helper's body, must happen as it did.
#include "case.h"

enum { N = 200 };
#define APART __attribute__((noinline))
static double a[N][N], b[N][N], c[N][N];
static int calls;

static double uniform(unsigned *state) {
  *state = *state * 1664525u + 1013904223u;
  return (*state >> 8) / 16777216.;
}

static double blend(const double *row, int j, double u, double v) { return row[j] * u + v; }

// The order is the compiler's, so this is compared with one that the optimizer leaves alone.
APART void two_draws(int n) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      unsigned state = (unsigned)(i * n + j);
      c[i][j] = blend(b[i], j, uniform(&state), uniform(&state));
    }
}

static int width(void) {
  calls++;
  return N;
}

static double at(const double row[width()], int j) { return row[j]; }

APART void effect_in_length(int n) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      a[i][j] += at(b[i], j);
}

APART void rotation_is_undone(int n, double *first, double *second) {
  double *p, *q;
  p = first, q = second;
  for (int t = 0; p = first, q = second, t < 10; t++) {
    for (int i = 1; i < n - 1; i++)
      q[i] += (p[i - 1] + p[i + 1]) * 0.5;
    double *old = p;
    p = q;
    q = old;
  }
}

struct opaque;
static struct opaque *handles[N][N];
struct fixed {
  const double x;
};

static struct fixed fixed_at(const double *row, int j) { return (struct fixed){row[j]}; }
static __int128 wide_at(const double *row, int j) { return (__int128)row[j] << 70; }

APART void odd_types(int n, struct opaque *given) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      struct opaque *handle = given;
      handles[i][j] = handle;
      a[i][j] += fixed_at(b[i], j).x + (double)wide_at(b[i], j);
    }
}

int main(void) {
  volatile int n = N;
  for (int i = 0; i < N * N; i++)
    b[i / N][i % N] = i % 13 * 0.5 + 1;
  two_draws(n);
  unsigned state = 3 * N + 5;
  printf("%d\n", c[3][5] == blend(b[3], 5, uniform(&state), uniform(&state)));
  effect_in_length(n);
  double *line = doubles(N * N, 2);
  rotation_is_undone(n * n, doubles(N * N, 1), line);
  digest("line", line, sizeof a);
  digest("a", a, sizeof a);
  odd_types(n, (struct opaque *)a);
  digest("a", a, sizeof a);
  printf("%d calls, %d\n", calls, handles[4][5] == (struct opaque *)a);
}
