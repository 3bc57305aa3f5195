#include "all.h"
#include <stddef.h>
struct shape { char tag; int sides; };
struct cell { char low; long high; };
enum { STEP = 3 };
typedef short number;
static int state = 1, count = 5;
static const struct cell cells[] = {{1, 2}, {3, 4}};
int shared = 11;
static int helper(int i) { return (number)(i * STEP); }
shape *shape_new(int sides) {
  static shape only;
  only.sides = sides;
  return &only;
}
int shape_sides(const shape *it) { return it->sides; }
void first_seed(int value) { state = value; }
int first(int i) { return helper(i) + state + cells[i & 1].high + shared; }
int first_scaled(pair given) { return given.count * count; }
int first_offset(void) { return offsetof(pair, count) + count; }
