void mirror(int n, double a[n][100]) {
  for (int i = 0; i < n; i++) {
    double row[100];
    for (int j = 0; j < 100; j++)
      row[j] = a[i][j];
    for (int j = 0; j < 100; j++)
      a[i][j] = row[99 - j];
  }
}
