// SplitMix64.
#include "random.h"

static unsigned long long counter;

void random_seed(unsigned long long seed) { counter = seed; }

float random_between(float low, float high) {
  unsigned long long z = counter += 0x9e3779b97f4a7c15ULL;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ULL;
  z = (z ^ (z >> 27)) * 0x94d049bb133111ebULL;
  return low + (high - low) * (float)((z ^ (z >> 31)) >> 40) / (1 << 24);
}
