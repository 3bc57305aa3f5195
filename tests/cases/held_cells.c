// Cells that an inner loop updates are kept in vectors, unless something else leads to them.
// expect: 19: shared among threads and vector lanes
// expect: 38: shared among threads and vector lanes
// expect: 53: shared among threads and vector lanes
#include <math.h>
#include <stdio.h>

enum { N = 300 };
static double place[N][3], pull[N][3], grid[2][N][N];

struct star {
  double x, y, fx, fy;
};

/* The sums start at zero in the same iteration. */
__attribute__((noinline)) void all_pairs(int n, double (*at)[3], double (*to)[3]) {
  int i, j, k;
  double d[3];
  for (i = 0; i < n; i++) {
    for (k = 0; k < 3; k++)
      to[i][k] = 0;
    for (j = 0; j < n; j++) {
      double r2 = 0.01;
      if (j == i)
        continue;
      for (k = 0; k < 3; k++)
        d[k] = at[j][k] - at[i][k], r2 += d[k] * d[k];
      double weight = 1 / (r2 * sqrt(r2));
      for (k = 0; k < 3; k++)
        to[i][k] += weight * d[k];
    }
  }
}

/* `out` is null where no star is that near. */
__attribute__((noinline)) void near_pairs(int n, double reach, const struct star *in,
                                          struct star *out) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double dx = in[j].x - in[i].x, dy = in[j].y - in[i].y, r2 = dx * dx + dy * dy + 0.01;
      if (r2 < reach) {
        double weight = 1 / (r2 * sqrt(r2));
        out[i].fx += weight * dx;
        out[i].fy += weight * dy;
      }
    }
}

static double wrapped(int from, int i, int j) { return grid[from][(i + N) % N][(j + N) % N]; }

/* Two numbers choose the planes, and may choose the same. */
__attribute__((noinline)) void relax(int from, int to) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      grid[to][i][j] = exp(-wrapped(from, i - 1, j) - wrapped(from, i + 1, j + 1));
}

static void show(const double *cells, int count) {
  double sum = 0;
  for (int i = 0; i < count; i++)
    sum = sum * 0.999 + cells[i];
  printf("%a\n", sum);
}

int main(void) {
  static struct star stars[N];
  for (int i = 0; i < N; i++) {
    place[i][0] = stars[i].x = i * 37 % 101 / 9.0;
    place[i][1] = stars[i].y = i * 53 % 89 / 7.0;
    place[i][2] = i % 5;
  }
  all_pairs(N, place, pull);
  show(pull[7], 3), show(pull[N - 1], 3);
  all_pairs(N, place, place);
  show(place[7], 3), show(place[N - 1], 3);
  near_pairs(N, 0, stars, NULL);
  near_pairs(N, 4, stars, stars);
  near_pairs(N - 1, 9, stars + 1, stars);
  printf("%a %a\n", stars[3].fx, stars[N - 2].fy);
  relax(0, 1), relax(1, 0), relax(0, 0);
  show(grid[0][N - 1], N);
}
