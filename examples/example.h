/* Input data and a digest of results, for the examples. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* Values in (0, 1) whose sums round, so that a reordered sum changes the digest. */
static inline void *random_doubles(size_t count, uint32_t seed) {
  double *values = malloc(count * sizeof *values);
  if (!values) {
    fputs("out of memory\n", stderr);
    exit(1);
  }
  for (size_t i = 0; i < count; i++) {
    seed = seed * 1664525U + 1013904223U;
    values[i] = ((seed >> 16) + 1) / 65537.0;
  }
  return values;
}

/* FNV-1a over every byte. */
static inline void print_digest(const char *name, const void *data, size_t bytes) {
  uint64_t hash = 0xcbf29ce484222325U;
  for (size_t i = 0; i < bytes; i++)
    hash = (hash ^ ((const unsigned char *)data)[i]) * 0x100000001b3U;
  printf("%s %016llx\n", name, (unsigned long long)hash);
}
