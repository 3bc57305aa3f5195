#include "all.h"
struct cell { long high; char low; };
enum { STEP = 7 };
typedef long number;
static int state = 1;
static const int entries[2] = {8, 9};
static int helper(int i) { return (number)i * STEP + sizeof(struct cell); }
static int *offset(void) {
  static int state = 40;
  return &state;
}
void second_seed(int value) { (state) = value, ++*offset(); }
int second(int i) {
  int outer = state;
  static const int state[] = {5, 6}, bias = 2;
  return helper(i) - outer + state[i & 1] * bias;
}
int second_name(int i) { return sizeof __func__ + i + *offset(); }
const int *second_entry(int i) { return &entries[i & 1]; }
