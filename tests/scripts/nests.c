/* The regions on which random steps are tried. Each function's body is one region. */
enum { SIDE = 16 };
double a[SIDE][SIDE], b[SIDE][SIDE], c[SIDE][SIDE], x[SIDE], y[SIDE], z[SIDE], last;
long total;
int counts[SIDE][SIDE];

void product(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

void sweep(int n) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n - 1; j++)
      a[i][j] = (a[i - 1][j + 1] + a[i][j - 1]) / 3;
}

void diagonal(int n) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++)
      a[i][j] = a[i - 1][j - 1] / 2 + b[j][i];
}

void relax(int n) {
  for (int t = 0; t < n - 2; t++) {
    for (int i = 1; i < n - 1; i++)
      y[i] = (x[i - 1] + x[i + 1]) / 3;
    for (int k = 1; k < n - 1; k++)
      x[k] = y[k] + z[t];
  }
}

void chain(int n) {
  for (int i = 0; i < n; i++)
    x[i] = y[i] * 2;
  last = x[0] + 1;
  for (int j = 1; j < n; j++)
    z[j] += x[j - 1];
  a[0][0] = 7;
  for (int k = 0; k < n - 1; k++)
    y[k + 1] = z[k + 1] - a[0][0];
}

void solve(int n) {
  for (int i = n - 1; i >= 0; i--) {
    x[i] = y[i];
    for (int j = i + 1; j < n; j++)
      x[i] -= a[i][j] * x[j];
    x[i] /= 5;
  }
}

void temporary(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = b[i][j];
      for (int k = 0; k < 3; k++)
        sum += a[i][j + k];
      c[i][j] = sum * sum;
    }
}

void scratch_row(int n) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      z[j] = a[i][j] + 1;
    for (int j = 0; j < n; j++)
      b[i][j] = z[j] * z[n - 1 - j];
  }
}

void strided(int n) {
  for (int i = 0; i < n; i += 2)
    for (int j = n; j > i; j--) {
      a[i + 2][j] = a[i][j - 1] + 1;
      if (j % 2 == 0)
        b[i][j] = a[i + 2][j];
    }
}

void count(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) {
      total += counts[i][j];
      x[j] += a[i][j];
    }
}

void branchy(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      if (a[i][j] > b[i][j])
        a[i][j] = a[j][i];
      c[i][j] = a[i][j] - y[j];
    }
}
