/* The lower levels of a hash tree in heap order: each of the nodes from `top` to 2 * top - 1 is the
   root of a slice. */
#include "../bench.h"

KERNEL void hash_trees(int leaves, int top, uint64_t node[2 * leaves]) {
  for (int i = leaves - 1; i >= top; i--) {
    uint64_t left = node[2L * i], right = node[2L * i + 1];
    for (int round = 0; round < 24; round++) {
      left = (left ^ left >> 29) * 0xbf58476d1ce4e5b9u + right;
      right = (right << 23 | right >> 41) ^ left;
    }
    node[i] = left ^ right;
  }
}

int main(void) {
  int leaves = size(1 << 23), top = size(1 << 12);
  void *node = bytes(sizeof(uint64_t[2]) * leaves, 1, 256);
  double start = now();
  hash_trees(leaves, top, node);
  print_seconds_since(start);
  digest("node", node, sizeof(uint64_t[2]) * leaves);
}
