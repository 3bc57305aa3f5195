double source(int i) { return i; }
void fill(int n, double *a) {
  for (int i = n - 1; i >= 0; i--)
    a[i] = source(i);
}
