/* Relaxes the edges of an unstructured mesh in order. Each moves heat between its two nodes. */
#include "../bench.h"

#include <math.h>

typedef struct {
  int from, to;
  double conductance;
} Edge;

KERNEL void relax(int steps, int count, const Edge *edges, double *heat) {
  for (int t = 0; t < steps; t++)
    for (int e = 0; e < count; e++) {
      int a = edges[e].from, b = edges[e].to;
      double drop = heat[a] - heat[b];
      double flow = 0.4 * edges[e].conductance * drop / (1 + fabs(drop));
      heat[a] -= flow;
      heat[b] += flow;
    }
}

int main(void) {
  enum { DEGREE = 3 };
  int side = size(400), nodes = side * side, count = 0;
  Edge *edges = allocate((size_t)nodes * DEGREE, sizeof *edges);
  double *heat = doubles(nodes, 1);
  uint64_t seed = 2;
  /* A grid whose squares are cut by a random diagonal. */
  for (int a = 0; a < nodes - side; a++) {
    int leans = (int)(next_random(&seed) % 2);
    const Edge three[DEGREE] = {
        {a, a + 1, 1}, {a, a + side, 0.7}, {a + leans, a + side + !leans, 0.5}};
    for (int k = 0; k < DEGREE && a % side < side - 1; k++)
      edges[count++] = three[k];
  }
  double began = now();
  relax(size(200), count, edges, heat);
  print_seconds_since(began);
  digest("heat", heat, nodes * sizeof *heat);
}
