void work(int n, double a[n][n], double b[n][n], double c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      b[i][j] += a[i][j] / (i + j + 1);
  __asm__ volatile("" ::: "memory");
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      if (a[i][k] != 0)
        for (int j = 0; j < n; j++)
          c[i][j] += a[i][k] * b[k][j];
  __asm__ volatile("" ::: "memory");
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        b[i][j] += a[i][k] * c[k][j];
}
