// Helpers that call themselves, in loops that are shared.
// expect: 119: shared among threads
// expect: 126: shared among threads
// expect: 132: shared among threads
// expect: 137: shared among threads
// expect: 142: shared among threads
// expect: 147: left as written
// expect: 152: order in which operands
// expect: 157: shared among threads
// expect: 164: shared among threads
// expect: 169: shared among threads
// expect: 174: order in which operands
// rebuild: -DLOOPWRIGHT_MIN_WORK=0
#include "case.h"
#include <math.h>

struct node {
  double low, high, mass;
  struct node *child[2];
};
struct ray {
  double at, strength[2];
};
static struct node nodes[1023];

static void attract(const struct node *node, double at, double *force) {
  if (!node)
    return;
  double gap = at - (node->low + node->high) / 2;
  if (!node->child[0] || fabs(gap) > 2 * (node->high - node->low))
    *force += node->mass * gap / sqrt(gap * gap + 0.01);
  else
    for (int side = 0; side < 2; side++)
      attract(node->child[side], at, force);
}

static double integral(double from, double to, double whole, int left) {
  double middle = (from + to) / 2, half = (to - from) / 2;
  double low = half * sin((from + middle) / 2), high = half * sin((middle + to) / 2);
  if (!left || fabs(low + high - whole) < 1e-5)
    return low + high;
  return integral(from, middle, low, left - 1) + integral(middle, to, high, left - 1);
}

/* Each level lends the next a variable, and reads it afterwards. */
static double reflect(struct ray *ray, int left) {
  struct ray next = {cos(ray->at), {ray->strength[1], ray->strength[0] / 2}};
  ray->strength[left % 2] += 1;
  if (!left)
    return next.at;
  double far = reflect(&next, left - 1);
  return far * ray->at + next.strength[0] - next.strength[1];
}

static int odd_steps(unsigned long number);
static int even_steps(unsigned long number) {
  return number % 2 ? odd_steps(number) : 1 + even_steps(number / 2);
}
static int odd_steps(unsigned long number) { return number == 1 ? 0 : 1 + even_steps(3 * number + 1); }

static int queens(int rows, unsigned columns, unsigned left, unsigned right) {
  int count = !rows;
  for (unsigned open = rows ? ~(columns | left | right) & 127 : 0, bit; open; open -= bit) {
    bit = open & -open;
    switch (rows) {
    case 1:
      count++;
      break;
    default:
      count += queens(rows - 1, columns | bit, (left | bit) << 1, (right | bit) >> 1);
    }
  }
  return count;
}

/* C does not say which of the two calls comes first. */
static int ticks;
static int stamped(int left) { return left ? stamped(left - 1) - stamped(left / 2) : ticks++ % 5; }

/* Nor whether `*cell` is read before the call, though it lies on another recursion's stack. */
static int drained(int *cell, int left) { return left ? *cell - drained(cell, left - 1) : ++*cell; }
static int lent(int own, int left) {
  int rest = drained(&own, 2);
  return left ? rest + lent(own, left - 1) : rest;
}

static double bounced(const double at[2], int left, unsigned short *words) {
  double next[2] = {at[1], at[0] * erand48(words)}, far = 0;
  while (left-- > 0 && (far = bounced(next, left, words)) > 1)
    continue;
  return far + erand48(words) * at[0];
}

/* The library's own state is no variable of a level, and the order of its draws shows. */
static double wandered(double at, int left) {
  double step = rand() % 10, far = left ? wandered(at + step, left - 1) : at;
  return sin(far) * exp(drand48()) + cos(at + rand() % 10);
}
static int diced(int left) { return left ? diced(left - 1) - diced(left / 2) : rand() % 6; }

/* Three levels fit on any stack, but 64 would not. */
static double bulky(double at, int left) {
  double table[40000];
  for (int k = 0; k < 16; k++)
    table[k * 2500] = sin(at + k);
  double far = left ? bulky(table[2500], left - 1) : 0;
  return table[left * 2500] + far;
}

static void plant(int at, double low, double high) {
  nodes[at] = (struct node){low, high, high - low, {0}};
  for (int side = 0; side < 2 && 2 * at + 2 < 1023; side++) {
    plant(2 * at + 1 + side, side ? (low + high) / 2 : low, side ? high : (low + high) / 2);
    nodes[at].child[side] = nodes + 2 * at + 1 + side;
  }
}

void forces(int n, const double *x, double *y) {
  for (int i = 0; i < n; i++) {
    y[i] = 0;
    attract(nodes, x[i], y + i);
  }
}

void integrals(int n, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    y[i] = integral(0, 3 * x[i], 0, 8);
}

/* The last few are too deep for the new loop's stack. */
void reflections(int n, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    y[i] = reflect(&(struct ray){x[i], {1, 2}}, i < n - 9 ? i % 9 : 100);
}

void collatz(int n, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    y[i] = x[i] * even_steps(i % 26 + 1);
}

void boards(int n, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    y[i] = x[i] + queens(4, i % 128, 0, 0);
}

void stamps(int n, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    y[i] = sin(x[i]) + (stamped(3) & 0);
}

void loans(int n, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    y[i] = sin(x[i]) + (lent(i, 2) & 0);
}

void paths(int n, const double *x, double *y) {
  for (int i = 0; i < n; i++) {
    unsigned short words[3] = {0, 0, i};
    y[i] = bounced((double[]){x[i], 1}, i % 5, words);
  }
}

void tables(int n, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    y[i] = bulky(x[i], i % 3);
}

void walks(int n, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    y[i] = wandered(x[i], i % 4);
}

void throws(int n, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    y[i] = sin(x[i]) + (diced(3) & 0);
}

int main(void) {
  enum { N = 3000 };
  void (*const volatile loops[])(int, const double *, double *) = {
      forces, integrals, reflections, collatz, boards, stamps, loans, paths, tables, walks, throws};
  double *x = doubles(N, 1), *y = doubles(N, 2);
  plant(0, 0, 1);
  for (size_t k = 0; k < sizeof loops / sizeof *loops; k++) {
    loops[k](N, x, y);
    digest("y", y, N * sizeof *y);
  }
  printf("%d\n", ticks);
}
