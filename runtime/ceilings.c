/* Measures the ceilings of a roofline on one thread and on all, and prints them as JSON: operations
   on doubles, and bytes read from the cache and from memory, in a second. Each is the best of a few
   short trials. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#if defined __AVX512F__
enum { VECTOR_BYTES = 64 };
#elif defined __AVX__
enum { VECTOR_BYTES = 32 };
#else
enum { VECTOR_BYTES = 16 };
#endif
enum { CHAINS = 12, STEPS = 4 << 20, TRIALS = 3, CACHE_BYTES = 16 << 10, MEMORY_BYTES = 256 << 20 };
typedef double Vector __attribute__((vector_size(VECTOR_BYTES)));

typedef struct {
  double (*work)(const Vector *cells, size_t bytes);
  const Vector *cells;
  size_t bytes;
  double done;
} Share;

static volatile double factor = 0.5, sink;

static double compute(const Vector *cells, size_t bytes) {
  (void)bytes;
  const Vector by = factor - (Vector){0};
  Vector chains[CHAINS];
  memcpy(chains, cells, sizeof chains);
  for (long step = 0; step < STEPS; step++)
#pragma GCC unroll 12
    for (int i = 0; i < CHAINS; i++)
      chains[i] = chains[i] * by + by;
  for (int i = 0; i < CHAINS; i++)
    for (size_t lane = 0; lane < sizeof by / sizeof(double); lane++)
      sink = chains[i][lane];
  return 2.0 * STEPS * CHAINS * sizeof by / sizeof(double);
}

static double load(const Vector *cells, size_t bytes) {
  size_t passes = bytes > CACHE_BYTES ? 1 : 4 * (size_t)MEMORY_BYTES / bytes;
  for (size_t pass = 0; pass < passes; pass++)
#pragma GCC unroll 8
    for (size_t i = 0; i < bytes / sizeof *cells; i++)
      (void)((const volatile Vector *)cells)[i];
  return (double)passes * (double)bytes;
}

static void *run_share(void *data) {
  Share *share = data;
  share->done = share->work(share->cells, share->bytes);
  return NULL;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double rate(Share each, int threads) {
  static Share shares[CPU_SETSIZE];
  static pthread_t ids[CPU_SETSIZE];
  double best = 0;
  for (int trial = 0; trial < TRIALS; trial++) {
    double start = now(), done = 0;
    int started = 0;
    for (; started < threads; started++) {
      shares[started] = each;
      shares[started].cells += started * (each.bytes / sizeof(Vector));
      if (pthread_create(&ids[started], NULL, run_share, &shares[started]))
        break;
    }
    for (int i = 0; i < started; i++) {
      pthread_join(ids[i], NULL);
      done += shares[i].done;
    }
    double found = done / (now() - start);
    best = found > best ? found : best;
  }
  return best;
}

static void print_ceilings(const Vector *cells, int threads) {
  printf("{\"threads\": %d, \"operations\": %g, \"cache\": %g, \"memory\": %g}", threads,
         rate((Share){compute, cells, 0, 0}, threads),
         rate((Share){load, cells, CACHE_BYTES, 0}, threads),
         rate((Share){load, cells, (size_t)MEMORY_BYTES / threads, 0}, threads));
}

int main(void) {
  cpu_set_t allowed;
  Vector *cells = aligned_alloc(VECTOR_BYTES, MEMORY_BYTES);
  if (!cells || sched_getaffinity(0, sizeof allowed, &allowed))
    return 1;
  memset(cells, 0x3f, MEMORY_BYTES);
  fputs("{\"one\": ", stdout);
  print_ceilings(cells, 1);
  fputs(", \"all\": ", stdout);
  print_ceilings(cells, CPU_COUNT(&allowed));
  puts("}");
  free(cells);
}
