// What a region works out before its loops must be safe and right: loads, divisions and spans.
// expect: parallel
#include "case.h"

enum { N = 200 };
#define APART __attribute__((noinline))

static double a[N][N], b[N][N];
static int ticks;
extern int absent __attribute__((weak));

extern int absent;
extern int missing;
#pragma weak missing
static int *current;

static void tick(int i) {
  ticks++;
  if (i < 0)
    return;
}

APART void effect_in_condition(int n) {
  for (int j = 0; tick(j), j < n; j++)
    for (int i = 0; i < n; i++)
      a[i][j] = b[i][j] * 2;
}

APART void divisor_is_stored(int n, int *w, const int *d) {
  for (int i = 0; i < n; i++)
    w[i] = n;
  for (int j = 0; j < n - 1; j++)
    for (int i = 0; i < n; i++)
      a[i][j] += b[i][j + n / d[0]];
}

APART void subscript_is_stored(int n, int *w, const int *k, const int *lengths) {
  for (int i = 0; i < n; i++)
    w[i] = i;
  for (int j = 0; j < lengths[*k]; j++)
    for (int i = 0; i < n; i++)
      a[i][j] += b[i][j] * 2;
}

APART void divisor_is_stored_later(int n, int *w, const int *d) {
  for (int t = 0; t < 3; t++) {
    for (int j = 0; j < t; j++)
      for (int i = 0; i < n; i++)
        a[i][j] += b[i][j + n / d[0]];
    for (int i = 0; i < n; i++)
      w[i] = n;
  }
}

APART void subscript_is_stored_later(int n, int *w, const int *k, const int *lengths) {
  for (int t = 0; t < 3; t++) {
    for (int j = 0; j < t; j++)
      for (int l = 0; l < lengths[*k]; l++)
        for (int i = 0; i < n; i++)
          a[i][l] += b[i][l] * 2;
    for (int i = 0; i < n; i++)
      w[i] = i;
  }
}

APART void condition_is_stored(int n, int *w, const int *is_there, const int *length) {
  for (int i = 0; i < n; i++)
    w[i] = 0;
  for (int t = 0; t < *is_there; t++)
    for (int l = 0; l < *length; l++)
      for (int i = 0; i < n; i++)
        a[i][l] += b[i][l] * 2;
}

struct matrix {
  int n;
  double **rows;
};

APART void loaded_in_last_iteration(int n, int *w, const int *k, const int *lengths) {
  int at = 0;
  for (int i = 0; i < n; i++) {
    at = *k;
    w[i] = 0;
  }
  for (int l = 0; l < lengths[at]; l++)
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++)
        a[l][j] += b[l][i] * b[i][j];
}

APART void rows_are_stored(int n, int count, struct matrix **list, struct matrix *m, double **rows) {
  for (int i = 0; i < count; i++)
    list[i]->rows = rows;
  for (int l = 0; l < n; l++)
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++)
        a[l][j] += m->rows[l][i] * b[i][j];
}

APART void aligned_local(int n) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      _Alignas(256) double t[2] = {b[i][j], 1};
      a[i][j] += t[i & 1] + (double)((uintptr_t)t % 256);
    }
}

APART void pointer_is_stored(int n, int slot_count, int **slots, int *value) {
  for (int i = 0; i < slot_count; i++)
    slots[i] = value;
  for (int j = 0; j < current[0]; j++)
    for (int i = 0; i < n; i++)
      a[i][j] += b[i][j] * 2;
}

// The read that is never made would be below address 0.
APART void far_behind(int n, long back, double **rows) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double v = rows[i][j] * 0.5 + b[i][j];
      if (v < 0)
        v += rows[i][j - back];
      rows[i][j] = v;
      if (v > 1e9)
        break;
    }
}

static int has_more(int i, int j, int n, int d) {
  if (j >= 100)
    return b[i][n / d] > 0;
  return b[i][j] > 0;
}

APART void division_in_helper(int n, int d) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++) {
      double s = 0;
      for (int j = 0; has_more(i, j, n, d); j++)
        s += k;
      a[i][k] += s;
    }
}

APART void never_entered(int n, int m, int d) {
  int k = 0;
  for (int i = 0; i < n; i++) {
    for (int j = k; j < i + m; j++)
      for (int l = 0; l < n / d; l++)
        a[l][i] += b[l][j - k];
    if (i >= 0)
      k++;
  }
}

APART void weak_offset(int n, int is_there) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      a[i][j] += is_there ? b[i][j + absent] : b[i][j];
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      a[i][j] += is_there ? b[i][j + missing] : b[i][j];
}

struct vector {
  long length;
  double cells[];
};

APART void flexible_rows(int n, struct vector **rows, double *out) {
  for (int j = 1; j < n; j++)
    for (int i = 0; i < n; i++)
      out[j] += rows[i]->cells[j - 1] * 0.01;
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      rows[i]->cells[j] += b[i][j];
}

APART void empty_span(int n, int m, double **out, double (*x)[N], const double *z) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      out[i][j] *= 2;
      if (i < m)
        out[i][j] += x[i][j];
      out[i][j] += z[n - 1 - j] * 0.5;
    }
}

APART void own_matrix(int n) {
  for (int i = 0; i < n; i++) {
    double t[8][12];
    for (int r = 0; r < 8; r++)
      for (int c = 0; c < 12; c++)
        t[r][c] = b[i][r] * b[i][c + 9];
    for (int r = 0; r < 8; r++)
      for (int c = 0; c < 12; c++)
        a[i][0] += t[r][c] * c;
  }
}

typedef double (*Quad)[4];

APART void own_pointers(int n, double (**restrict from)[4], Quad (*restrict to)[N]) {
  for (int j = 0; j < n; j++) {
    double(*t[100])[4];
    for (int i = 0; i < 100; i++)
      t[i] = b[0][i] > j ? from[i] : from[j];
    for (int i = 0; i < 100; i++)
      to[i][j] = t[99 - i];
  }
}

int main(void) {
  volatile int n = N, zero = 0;
  static int w[N], lengths[1] = {N};
  static double *out[N];
  static struct vector *rows[N];
  static Quad from[N], to[100][N];
  for (int i = 0; i < N; i++) {
    rows[i] = doubles(N + 1, (uint64_t)i), out[i] = rows[i]->cells, from[i] = (Quad)b[i];
    for (int j = 0; j < N; j++)
      b[i][j] = (i * N + j) % 17;
  }
  effect_in_condition(n);
  divisor_is_stored(n, w, w);
  w[0] = 0;
  divisor_is_stored_later(n, w, w);
  pointer_is_stored(n, 1 + zero, &current, lengths);
  w[0] = 1 << 30;
  subscript_is_stored(n, w, w, lengths);
  w[0] = 1 << 30;
  subscript_is_stored_later(n, w, w, lengths);
  w[0] = 1;
  condition_is_stored(n, w, w, NULL);
  w[0] = 1 << 30;
  loaded_in_last_iteration(n, w, w, lengths);
  static struct matrix empty, *list[1] = {&empty};
  rows_are_stored(n, 1 + zero, list, &empty, out);
  aligned_local(n);
  division_in_helper(n, zero);
  never_entered(n, zero, zero);
  weak_offset(n, &absent != NULL);
  own_matrix(n);
  printf("%d ticks\n", ticks);
  digest("a", a, sizeof a);
  flexible_rows(n, rows, rows[5]->cells);
  digest("flexible", rows[5]->cells, sizeof(double[N]));
  out[7] = a[0];
  empty_span(n, zero, out, a + 1, a[0]);
  digest("after the empty span", out[9], sizeof(double[N]));
  for (int i = 0; i < N; i++)
    out[i] = a[0] + i % 2;
  far_behind(n - 1, (long)((uintptr_t)a / sizeof(double)) + N, out);
  digest("far behind", a, sizeof a);
  own_pointers(n, from, to);
  printf("%g %g\n", (*to[3][5])[1], (*to[70][150])[2]);
}
