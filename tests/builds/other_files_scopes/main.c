#include "hash.h"
enum { N = 600000 };
struct cell { unsigned value; };
void point_at(struct cell *cell);
int next_value(int i), calls_own(int i), hidden_length(int i), through_parameter(int i);
int node_size(int i), twice(int i);
double linked_root(int i), shared_root(int i), home_root(int i);
const double home_cube = 27;
static double a[N];
int own(int i) { return i; }
int __wrap_own(int i) { return -i; }
static double settle(double x) {
  for (int k = 0; k < 20 && x > 0; k++)
    x = x * 0.5 + 1 / (x + 2);
  return x;
}
#define FILL(f) \
  static __attribute__((noinline)) void fill_##f(void) { \
    for (int i = 0; i < N; i++) \
      a[i] = f(i) / 3.0; \
    printf(#f " %lx\n", hash(a, sizeof a)); \
    double sum = 0; \
    for (int i = 0; i < N; i++) \
      sum += settle(a[i] = f(i)); \
    printf(#f " %lx %a\n", hash(a, sizeof a), sum); \
  }
FILL(twice) FILL(calls_own) FILL(hidden_length) FILL(through_parameter) FILL(node_size)
FILL(linked_root) FILL(shared_root) FILL(home_root)
static __attribute__((noinline)) void chain(struct cell *cells) {
  for (int i = 1; i < N; i++)
    cells[i].value = next_value(i) * 3;
}
static int late_tag(void) {
  typedef struct node Node;
  struct node { char only; };
  return sizeof(Node);
}
int main(void) {
  static struct cell cells[N];
  fill_twice(), fill_calls_own(), fill_hidden_length(), fill_through_parameter(), fill_node_size();
  fill_linked_root(), fill_shared_root(), fill_home_root();
  point_at(cells);
  chain(cells);
  printf("%lx %d\n", hash(cells, sizeof cells), late_tag());
}
