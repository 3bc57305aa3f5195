/* Shortest paths between all pairs of vertices (Floyd-Warshall). */
#include "../bench.h"

KERNEL void shortest_paths(int n, int distance[n][n]) {
  for (int via = 0; via < n; via++)
    for (int from = 0; from < n; from++)
      for (int to = 0; to < n; to++) {
        int detour = distance[from][via] + distance[via][to];
        if (detour < distance[from][to])
          distance[from][to] = detour;
      }
}

int main(void) {
  int n = size(1000);
  void *distance = ints(n * n, 1, 100000);
  double start = now();
  shortest_paths(n, distance);
  print_seconds_since(start);
  digest("distance", distance, sizeof(int[n][n]));
}
