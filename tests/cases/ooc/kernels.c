/* Functions for the tests of `loopwright ooc`. Each is also called in memory, through ctypes. */
#include <math.h>
#include <stdlib.h>

void seidel(int steps, int n, int m, double a[n][m]) {
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        a[i][j] = (a[i - 1][j + 1] + a[i - 1][j] + a[i][j - 1] + a[i][j + 1] + a[i + 1][j]) / 5;
}

void jacobi(int steps, int n, int m, double a[n][m], double b[n][m]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        b[i][j] = 0.25 * (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        a[i][j] = 0.25 * (b[i - 1][j] + b[i + 1][j] + b[i][j - 1] + b[i][j + 1]);
  }
}

void cube(int steps, int n, int m, int p, float a[n][m][p]) {
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        for (int k = 1; k < p - 1; k++)
          a[i][j][k] = (a[i - 1][j][k] + a[i + 1][j][k] + a[i][j - 1][k + 1] + a[i][j + 1][k] +
                        a[i][j][k - 1] + a[i][j][k + 1]) / 6;
}

void transpose(int n, int m, const int a[n][m], int b[m][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      b[j][i] = a[i][j];
}

void product(int n, int m, int p, double alpha, double a[n][p], double b[p][m], double c[n][m]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      c[i][j] = 0;
      for (int k = 0; k < p; k++)
        c[i][j] += alpha * a[i][k] * b[k][j];
    }
}

void gram(int n, int m, const float *a, float *g) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) {
      float sum = 0;
      for (int k = 0; k < m; k++)
        sum += a[i * m + k] * a[j * m + k];
      g[i * n + j] = sum;
    }
}

void waves(int steps, int n, int m, double ex[n][m], double ey[n][m], double hz[n][m],
           const double pulse[steps]) {
  for (int t = 0; t < steps; t++) {
    for (int j = 0; j < m; j++)
      ey[0][j] = pulse[t];
    for (int i = 1; i < n; i++)
      for (int j = 0; j < m; j++)
        ey[i][j] -= 0.5 * (hz[i][j] - hz[i - 1][j]);
    for (int i = 0; i < n; i++)
      for (int j = 1; j < m; j++)
        ex[i][j] -= 0.5 * (hz[i][j] - hz[i][j - 1]);
    for (int i = 0; i < n - 1; i++)
      for (int j = 0; j < m - 1; j++)
        hz[i][j] -= 0.7 * (ex[i][j + 1] - ex[i][j] + ey[i + 1][j] - ey[i][j]);
  }
}

/* No tile can stay for two steps: each sweeps down, up, right and left. */
void alternate(int steps, int n, int m, double a[n][m]) {
  for (int t = 0; t < steps; t++) {
    for (int j = 0; j < m; j++) {
      for (int i = 1; i < n; i++)
        a[i][j] = (a[i][j] + a[i - 1][j]) / 2;
      for (int i = n - 2; i >= 0; i--)
        a[i][j] = (a[i][j] + a[i + 1][j]) / 2;
    }
    for (int i = 0; i < n; i++) {
      for (int j = 1; j < m; j++)
        a[i][j] = (a[i][j] + a[i][j - 1]) / 2;
      for (int j = m - 2; j >= 0; j--)
        a[i][j] = (a[i][j] + a[i][j + 1]) / 2;
    }
  }
}

double normalize(int n, int m, double a[n][m]) {
  double norm = 1e-3;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      norm += a[i][j] * a[i][j];
  norm = sqrt(norm);
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i][j] /= norm;
  return norm;
}

#define GAIN (1.0f / 3)
static const float weights[3][3] = {{1, 2, 1}, {2, 0.1f, 2}, {1, 2, 1}};

static unsigned char least(float value) {
  if (value > 255)
    return 255;
  return (unsigned char)value;
}

void blur(int n, int m, const unsigned char *in, unsigned char *out) {
  const float scale = GAIN / (float)(n > 2 ? 3 : 1);
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < m - 1; j++) {
      float sum = 0;
      for (int u = -1; u <= 1; u++)
        for (int v = -1; v <= 1; v++)
          sum += weights[u + 1][v + 1] * in[(i + u) * m + j + v];
      if (sum > 900)
        out[i * m + j] = least(sum * scale);
      else
        out[i * m + j] = least(sum * GAIN);
    }
}

void histogram(int n, int m, const unsigned char a[n][m], long counts[256]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      counts[a[i][j]]++;
}

void shrink_and_flip(int n, int m, const short a[2 * n][2 * m], short b[n][3 * m]) {
  for (int i = n - 1; i >= 0; i--)
    for (int j = 0; j < m; j++)
      b[n - 1 - i][3 * j + 1] = (short)(a[2 * i][2 * j] - a[2 * i + 1][2 * j] + j);
}

void smooth_line(int steps, long n, double *a) {
  double *next = malloc(n * sizeof *next);
  if (!next)
    return;
  for (int t = 0; t < steps; t++) {
    for (long i = 2; i < n - 2; i++)
      next[i] = (a[i - 2] + a[i] + a[i + 2]) / 3;
    for (long i = 2; i < n - 2; i++)
      a[i] = next[i];
  }
  free(next);
}

void ping_pong(int steps, int n, int m, float u[2][n][m]) {
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        u[(t + 1) % 2][i][j] = (u[t % 2][i - 1][j] + u[t % 2][i + 1][j + 1] + u[t % 2][i][j - 1]) / 3;
}

void both_ways(int n, int m, const double a[n][m], const double x[m], double y[n], double z[m]) {
  for (int i = 0; i < n; i++) {
    y[i] = 0;
    for (int j = 0; j < m; j++)
      y[i] += a[i][j] * x[j];
    for (int j = 0; j < m; j++)
      z[j] += a[i][j] * y[i];
  }
}

void mirror(int n, double a[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i][j] += a[n - 1 - i][n - 1 - j];
}

void gather(int n, const int where[n], const double from[n], double to[n]) {
  for (int i = 0; i < n; i++)
    to[i] = from[where[i]];
}

void column_statistics(int n, int m, const double *a, double *mean, double *spread) {
  for (int j = 1; j < m; j++) {
    double sum = 0;
    for (int i = 0; i < n; i++)
      sum += a[i * m + j];
    mean[j] = sum / n;
    sum = 0;
    for (int i = 0; i < n; i++)
      sum += (a[i * m + j] - mean[j]) * (a[i * m + j] - mean[j]);
    spread[j] = sqrt(sum / n);
  }
}

double column_means(int n, int m, const double (*a)[m], double mean[m]) {
  double sum;
  for (int j = 0; j < m; j++) {
    sum = 0;
    for (int i = 0; i < n; i++)
      sum += a[i][j];
    mean[j] = sum / n;
  }
  return sum;
}

void bordered(int n, const double a[n + 2][n + 2], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      b[i][j] += a[i][j] - a[i + 2][j + 2];
}

void warm(int steps, int n, int m, float a[n][m]) {
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        a[i][j] = (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]) / 4 + (i - j);
}

/* A compiler that knew the arguments would compute these itself, and it does so for `fixed`. */
void known_factors(int n, double x, double power, double a[n]) {
  double seven_tenths = 0.7, fixed = tanh(seven_tenths);
  for (int i = 0; i < n; i++)
    a[i] = pow(a[i], power) * tanh(x) * fixed / (cbrt(n) * log10(n));
}

void optional_sum(int n, int adds, double a[n], double b[n]) {
  for (int i = 0; i < n; i++)
    a[i] *= 2;
  if (adds)
    for (int i = 0; i < n; i++)
      b[i] += a[i];
}

void busy_preamble(int n, double in[n], double out[n]) {
  double held[5000];
  double share = 1.0 / sizeof held;
  n -= in == out ? 100 : 1;
  for (int i = 0; i < n; i++)
    held[i] = in[i] * share;
  for (int i = 0; i < n; i++)
    out[i] = held[n - 1 - i];
}

void shared_scratch(int n, double a[n]) {
  double *t, *u;
  u = t = malloc(n * sizeof *t);
  for (int i = 0; i < n; i++)
    t[i] = a[i];
  for (int i = 0; i < n; i++)
    a[i] = u[n - 1 - i];
  free(t);
}
