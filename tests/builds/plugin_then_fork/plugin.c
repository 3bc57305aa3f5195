#define N 2000000
double a[N];
void step(void) {
  for (int i = 0; i < N; i++)
    a[i] = a[i] * 0.5 + i;
}
