/* The memory, data and digests of random programs. Built once, and never optimized by us. */
#include "harness.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
  FuzzKind kind;
  size_t width, count;
  unsigned char *data;
} Array;

typedef struct {
  void *start;
  size_t length;
} Block;

enum { CAPACITY = 256 };

static struct {
  Array arrays[CAPACITY];
  Block blocks[CAPACITY];
  int array_count, block_count;
  uint64_t random, digest;
  long numbers, not_finite, fence;
  FILE *stream;
  char *written;
  size_t written_bytes;
} current;

static atomic_int entered;

static size_t at_least_zero(long count) { return count > 0 ? (size_t)count : 0; }

static uint32_t next_random(void) {
  current.random = current.random * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(current.random >> 32);
}

/* Without the sanitizer, a block touches a forbidden page, so that every build sees an overrun. */
static void *block_new(size_t bytes) {
  if (current.block_count == CAPACITY)
    abort();
  Block *block = &current.blocks[current.block_count++];
#ifdef FUZZ_SANITIZED
  block->start = malloc(bytes);
  return block->start;
#else
  size_t page = (size_t)sysconf(_SC_PAGESIZE), usable = (bytes + page - 1) / page * page;
  block->length = usable + 2 * page;
  char *start = mmap(NULL, block->length, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED || mprotect(start + page, usable, PROT_READ | PROT_WRITE))
    abort();
  block->start = start;
  return start + page + (current.fence ? 0 : usable - bytes);
#endif
}

static void block_free(Block *block) {
#ifdef FUZZ_SANITIZED
  free(block->start);
#else
  munmap(block->start, block->length);
#endif
}

static void store_integer(void *data, size_t width, size_t index, uint64_t value) {
  if (width == 1)
    ((uint8_t *)data)[index] = (uint8_t)value;
  else if (width == 2)
    ((uint16_t *)data)[index] = (uint16_t)value;
  else if (width == 4)
    ((uint32_t *)data)[index] = (uint32_t)value;
  else
    ((uint64_t *)data)[index] = value;
}

static void array_fill(const Array *array) {
  for (size_t i = 0; i < array->count; i++) {
    uint32_t bits = next_random();
    double fraction = (bits + 1.0) * (1 / 4294967311.0);
    double real = array->kind == FUZZ_REAL ? 2 * fraction - 1 : fraction;
    if (array->kind == FUZZ_SIGNED)
      store_integer(array->data, array->width, i, (uint64_t)(bits % 201) - 100);
    else if (array->kind == FUZZ_BITS)
      store_integer(array->data, array->width, i, bits * 0x9e3779b97f4a7c15U);
    else if (array->width == sizeof(float))
      ((float *)array->data)[i] = (float)real;
    else
      ((double *)array->data)[i] = real;
  }
}

void fuzz_adopt(FuzzKind kind, size_t width, long count, void *global) {
  if (current.array_count == CAPACITY)
    abort();
  Array *array = &current.arrays[current.array_count++];
  *array = (Array){kind, width, at_least_zero(count), global};
  array_fill(array);
}

void *fuzz_array(FuzzKind kind, size_t width, long count) {
  void *data = block_new(width * at_least_zero(count));
  fuzz_adopt(kind, width, count, data);
  return data;
}

void fuzz_pair(FuzzKind kind, size_t width, long first_count, long second_count, long unit,
               long overlap, void *pair[2]) {
  if (!overlap || first_count <= 0 || second_count <= 0) {
    pair[0] = fuzz_array(kind, width, first_count);
    pair[1] = fuzz_array(kind, width, second_count);
    return;
  }
  /* Where the second starts within the first: the same, one apart, one shared, touching, midway. */
  long first = first_count / unit, second = second_count / unit;
  const long shifts[] = {0, 1, -1, first - 1, 1 - second, first, first / 2, -(second / 2)};
  long shift = shifts[(overlap - 1) % 8] * unit, start = MIN(shift, 0);
  char *data = fuzz_array(kind, width, MAX(first_count, shift + second_count) - start);
  pair[0] = data - start * (long)width;
  pair[1] = data + (shift - start) * (long)width;
}

void *fuzz_indices(size_t width, long count, long largest, int ascending) {
  void *data = fuzz_array(FUZZ_BITS, width, count);
  long value = 0;
  for (long i = 0; i < count; i++) {
    long step = next_random() % (2 * largest / count + 2);
    value = ascending ? MIN(value + step, largest) : next_random() % (largest + 1);
    store_integer(data, width, (size_t)i, (uint64_t)value);
  }
  return data;
}

void *fuzz_rows(void *data, long rows, long row_bytes, long overlap) {
  void **table = block_new(sizeof *table * at_least_zero(rows));
  for (long i = 0; i < rows; i++) {
    long row = overlap ? next_random() % rows : (i + rows / 2) % rows;
    table[i] = (char *)data + (size_t)row * at_least_zero(row_bytes);
  }
  return table;
}

void fuzz_keep(unsigned long value) {
  uint64_t mixed = (current.digest ^ value) * 0x9e3779b97f4a7c15U;
  current.digest = mixed ^ mixed >> 29;
}

/* C does not say which NaN an operation gives, so all count as one. */
void fuzz_keep_real(double value) {
  uint64_t bits = 1;
  if (!isnan(value))
    memcpy(&bits, &value, sizeof bits);
  current.numbers++;
  current.not_finite += !isfinite(value);
  fuzz_keep(bits);
}

static void array_keep(const Array *array) {
  for (size_t i = 0; i < array->count; i++) {
    if (array->kind == FUZZ_SIGNED || array->kind == FUZZ_BITS) {
      uint64_t bits = 0;
      for (size_t byte = 0; byte < array->width; byte++)
        bits = bits << 8 | array->data[i * array->width + byte];
      fuzz_keep(bits);
    } else if (array->width == sizeof(float)) {
      fuzz_keep_real(((const float *)array->data)[i]);
    } else {
      fuzz_keep_real(((const double *)array->data)[i]);
    }
  }
}

FILE *fuzz_stream(void) {
  return current.stream = open_memstream(&current.written, &current.written_bytes);
}

static void stream_keep(void) {
  fclose(current.stream);
  for (size_t i = 0; i < current.written_bytes; i++)
    fuzz_keep((unsigned char)current.written[i]);
  free(current.written);
}

int parity(int value) { return (int)((next_random() + (unsigned)value) % 9); }

double y1(double value) { return parity((int)value); }

void fuzz_round(int mode) {
  const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  fesetround(modes[mode]);
}

void fuzz_entered(int line) {
  (void)line;
  atomic_store_explicit(&entered, 1, memory_order_relaxed);
}

void fuzz_run(long number, void (*driver)(const FuzzCall *), const FuzzCall *calls, int count) {
  const char *first = getenv("FUZZ_FIRST");
  if (first && number < strtol(first, NULL, 10))
    return;
  for (int call = 0; call < count; call++) {
    memset(&current, 0, sizeof current);
    current.random = current.digest = (uint64_t)number + 1;
    current.fence = calls[call].fence;
    entered = 0;
    feclearexcept(FE_ALL_EXCEPT);
    errno = EINTR; /* not 0, so that clearing it shows too */
    driver(&calls[call]);
    /* Filling the arrays is already inexact. */
    int error = errno, exceptions = fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT);
    fesetround(FE_TONEAREST);
    for (int i = 0; i < current.array_count; i++)
      array_keep(&current.arrays[i]);
    if (current.stream)
      stream_keep();
    for (int i = 0; i < current.block_count; i++)
      block_free(&current.blocks[i]);
    printf("%ld %d %016llx %d %d %d %ld %ld\n", number, call, (unsigned long long)current.digest,
           error, exceptions, (int)entered, current.numbers, current.not_finite);
    fflush(stdout);
  }
}
