/* Runs a rewritten function of nests.c and its original, and prints a line if they differ. */
#include "nests.c" // NOLINT(bugprone-suspicious-include)

#include <stdio.h>
#include <string.h>

static int entries;
#define LOOPWRIGHT_ON_ENTRY(line) entries++

static unsigned long digest_after(void (*function)(int), int n) {
  const struct {
    void *start;
    size_t bytes;
  } objects[] = {{a, sizeof a},        {b, sizeof b},          {c, sizeof c},
                 {x, sizeof x},        {y, sizeof y},          {z, sizeof z},
                 {&last, sizeof last}, {&total, sizeof total}, {counts, sizeof counts}};
  unsigned seed = 1;
  for (int o = 0; o < 7; o++)
    for (size_t i = 0; i < objects[o].bytes / sizeof(double); i++)
      ((double *)objects[o].start)[i] = (seed = seed * 1664525U + 1013904223U) / 1e9;
  for (int i = 0; i < SIDE * SIDE; i++)
    counts[i / SIDE][i % SIDE] = i * i;
  total = 0;
  function(n);
  unsigned long hash = 0;
  for (int o = 0; o < 9; o++)
    for (size_t i = 0; i < objects[o].bytes; i++)
      hash = hash * 1099511628211U + ((unsigned char *)objects[o].start)[i];
  return hash;
}

static void compare(void (*original)(int), void (*rewritten)(int), const char *script) {
  static const int sizes[] = {1, 3, 6, 13};
  entries = 0;
  for (int i = 0; i < 4; i++)
    if (digest_after(original, sizes[i]) != digest_after(rewritten, sizes[i]))
      printf("differs at n = %d: %s\n", sizes[i], script);
  if (!entries)
    printf("never ran: %s\n", script);
}
