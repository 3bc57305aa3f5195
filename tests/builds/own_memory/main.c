// No inner loop here can be shared, so only the one over the items can leave the mark.
#include <math.h>
#include <stdio.h>

enum { N = 96, M = 16 };
enum { APART, SHUFFLED, OVERLAPPING, SAME_CELLS, SAME_GRID, MISSING, WAYS };

typedef struct {
  int length;
  double *cells;
} Grid;
typedef struct {
  Grid *grid;
} Item;

__attribute__((noinline)) void relax(int n, Item *items) {
  for (int i = 0; i < n; i++) {
    Grid *grid = items[i].grid;
    if (grid)
      for (int j = 1; j < grid->length; j++)
        grid->cells[j] = sin(grid->cells[j - 1] + grid->cells[j]);
  }
}

int main(void) {
  static double pool[N * M];
  static Grid grids[N];
  static Item items[N];
  volatile int n = N;
  for (int way = 0; way < WAYS; way++) {
    for (int i = 0; i < n * M; i++)
      pool[i] = i % 97 / 97.;
    for (int i = 0; i < n; i++) {
      grids[i] = (Grid){M - i % 3, pool + M * (way == SHUFFLED ? i * 37 % N : i)};
      items[i].grid = way == MISSING && i % 5 == 0 ? NULL : grids + i;
    }
    if (way == OVERLAPPING)
      grids[51].cells -= 3;
    if (way == SAME_CELLS)
      grids[70].cells = grids[69].cells;
    if (way == SAME_GRID)
      items[41].grid = items[40].grid;
    relax(n, items);
    double sum = 0;
    for (int i = 0; i < n * M; i++)
      sum += pool[i] * i;
    printf("%a\n", sum);
  }
}
