/* What every benchmark shares: run-time sizes, seeded data, a clock and a digest of results. */
#ifndef BENCH_H
#define BENCH_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* With BENCH_BLAS the linker takes the kernel of the same name from blas/ instead. */
#ifdef BENCH_BLAS
#define KERNEL __attribute__((noinline, weak))
#else
#define KERNEL __attribute__((noinline))
#endif

/* -DBENCH_SHRINK=8 divides every size by about 8, for a quick check of results. */
#ifndef BENCH_SHRINK
#define BENCH_SHRINK 1
#endif

/* Hides a value from the compiler, which would otherwise specialise the kernel for it. */
static inline int opaque(int value) {
  volatile int hidden = value;
  return hidden;
}

static inline int size(int full) { return opaque((full + BENCH_SHRINK - 1) / BENCH_SHRINK); }

static inline void *allocate(size_t count, size_t element_size) {
  void *block = calloc(count, element_size);
  if (!block) {
    perror("calloc");
    abort();
  }
  return block;
}

static inline uint32_t next_random(uint64_t *state) {
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(*state >> 33);
}

/* Values in (0, 1] whose sums round, so that a reordered sum shows in the digest. Outputs are
   filled too, which keeps their page faults out of the time. */
static inline void *doubles(size_t count, uint64_t seed) {
  double *values = allocate(count, sizeof *values);
  for (size_t i = 0; i < count; i++)
    values[i] = (next_random(&seed) % 10007 + 1) / 10007.0;
  return values;
}

static inline void *floats(size_t count, uint64_t seed) {
  float *values = allocate(count, sizeof *values);
  for (size_t i = 0; i < count; i++)
    values[i] = (float)(next_random(&seed) % 10007 + 1) / 10007.0f;
  return values;
}

/* Values from 1 to `largest`. */
static inline void *ints(size_t count, uint64_t seed, int largest) {
  int *values = allocate(count, sizeof *values);
  for (size_t i = 0; i < count; i++)
    values[i] = (int)(next_random(&seed) % (uint32_t)largest) + 1;
  return values;
}

/* Values below `limit`. */
static inline void *bytes(size_t count, uint64_t seed, int limit) {
  uint8_t *values = allocate(count, sizeof *values);
  for (size_t i = 0; i < count; i++)
    values[i] = (uint8_t)(next_random(&seed) % (uint32_t)limit);
  return values;
}

/* An n x n matrix that elimination can take without pivoting. */
static inline void *dominant_matrix(int n, uint64_t seed) {
  double *values = doubles((size_t)n * n, seed);
  for (int i = 0; i < n; i++)
    values[(size_t)i * n + i] += n;
  return values;
}

static inline double now(void) {
  struct timespec moment;
  clock_gettime(CLOCK_MONOTONIC, &moment);
  return (double)moment.tv_sec + (double)moment.tv_nsec * 1e-9;
}

static inline void print_seconds_since(double start) { printf("%.6f\n", now() - start); }

static inline void digest(const char *name, const void *data, size_t length) {
  uint64_t hash = 14695981039346656037u;
  for (size_t i = 0; i < length; i++)
    hash = (hash ^ ((const unsigned char *)data)[i]) * 1099511628211u;
  printf("%s %016llx\n", name, (unsigned long long)hash);
}

/* For comparing with a library that rounds differently. The weights tell positions apart. */
static inline void checksum(const void *data, size_t count) {
  uint64_t seed = 1;
  double sum = 0;
  for (size_t i = 0; i < count; i++)
    sum += ((const double *)data)[i] * (next_random(&seed) % 16);
  printf("checksum %.17g\n", sum);
}

#endif
