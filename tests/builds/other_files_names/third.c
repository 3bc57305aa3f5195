#include "all.h"
static int plain = 1, rows[2][2] = {{1, 2}, {3, 4}}, aliased = 3;
extern int second_name_of_it __attribute__((alias("aliased")));
typedef int row[2];
static struct { row cells; } box;
static const int step = 50;
static void set(int *cell, int value) { *cell = value; }
static int old_style(value) int value; { return value + plain; }
void third_seed(int value) {
  if (value)
    (plain) += 2;
  set(rows[1], value), set((box).cells, old_style(value));
  second_name_of_it = value;
}
int third(int i) { return plain + rows[1][i & 1] + box.cells[0] + (i & step); }
int third_aliased(int i) { return aliased + i; }
int third_local(int i) {
  const int step = 9;
  static int copy = step;
  return copy + i;
}
