static struct grid g;
int main(void) {
  for (int i = 0; i < 1000000; i++)
    g.cells[i] = 3 * i;
  printf("%lx\n", hash(&g, sizeof g));
}
