// A pointer starts at a declared table, and is later loaded from memory that leads to the output.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 20000 };
static double table[64], x[N], y[N];
static int places[N];
static struct link {
  const double *to;
} links[N];
static const double *starts[N];

__attribute__((noinline)) static void through_a_link(void) {
  for (int i = 1; i < N; i++) {
    const double *p = table;
    const struct link *link = 0;
    double sum = 0;
    for (int k = 0; k < 40; k++) {
      if (link)
        p = link->to;
      sum += sqrt(p[places[i]] + k);
      link = &links[i];
    }
    x[i] = sum;
  }
}

__attribute__((noinline)) static void through_a_copy(double *out) {
  for (int i = 1; i < N; i++) {
    const double *p;
    memcpy(&p, &starts[i], sizeof p);
    if (!p)
      p = table;
    double sum = 0;
    for (int k = 0; k < 40; k++)
      sum += sqrt(p[places[k]] + k + i % 7);
    out[i] = sum;
  }
}

struct tree {
  struct tree *left;
};

static struct tree *grown(struct tree *tree) {
  if (!tree)
    return calloc(1, sizeof *tree);
  tree->left = grown(tree->left);
  return tree;
}

static int felled(struct tree *tree) {
  int height = tree ? felled(tree->left) + 1 : 0;
  free(tree);
  return height;
}

/* Neither recursion has a floating-point number that would end a search for one. */
__attribute__((noinline)) static void heights(int m, int *out) {
  for (int i = 0; i < N; i++) {
    struct tree *tree = 0;
    for (int j = 0; j < m + i % 3; j++)
      tree = grown(tree);
    out[i] = felled(tree);
  }
}

int main(void) {
  for (volatile int i = 1; i < N; i++)
    links[i].to = &x[i - 1], starts[i] = &y[i - 1];
  through_a_link();
  through_a_copy(y);
  double sums[2] = {0, 0};
  for (int i = 0; i < N; i++)
    sums[0] += x[i], sums[1] += y[i];
  heights(5, places);
  printf("%a %a %d\n", sums[0], sums[1], places[N - 1]);
}
