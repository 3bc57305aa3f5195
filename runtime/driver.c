/* The memory of a function under test: sizes it, fills it with seeded data and prints digests.

   Each pointer starts in the middle of a wide range of forbidden addresses. In a first run, every
   fault there makes more of the range usable, and so shows how far the function reaches. The runs
   that are timed and compared get that much from the start. */
#include "driver.h"

#include <float.h>
#include <math.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { MOST_LINES = 4096, CACHE_LINE = 64, LARGEST_INTEGER = 100 };
static const long reach = 1L << 36, most_bytes = 1L << 34;

typedef struct Part {
  LoopwrightPart is;
  struct Part *parent, *child, *sibling;
  long width;
  uint64_t drawn; /* values made for it so far; for a target, pointers to it */
  /* The rest is for a part with memory of its own. */
  char *range;              /* of a target: 2 * reach bytes */
  char *origin;             /* element 0 */
  long low, high;           /* its elements; for the rows of a table, those of all rows */
  long pitch;               /* elements from one row to the next */
  long open_from, open_to;  /* while sizing: the usable pages, in bytes from the origin */
  bool keeps_initial_value; /* a global that has one */
  uint64_t digest_before;
  long not_finite, leading_elsewhere; /* among its numbers, and its pointers */
} Part;

static struct {
  Part *parts;
  int count;
  const char *sizes_path, *report_path;
  bool is_sizing;
  long page;
  long nanoseconds;
} run;

__attribute__((format(printf, 1, 2))) static _Noreturn void quit(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vdprintf(STDERR_FILENO, format, arguments);
  va_end(arguments);
  _exit(1);
}

static void *allocate(long count, long width) {
  enum { ALIGNMENT = 4096 };
  void *memory = aligned_alloc(ALIGNMENT, (count * width / ALIGNMENT + 1) * ALIGNMENT);
  if (!memory)
    quit("there is not enough memory\n");
  return memset(memory, 0, count * width);
}

static long floor_to(long value, long step) { return value - (value % step + step) % step; }
static long ceiling_to(long value, long step) { return -floor_to(-value, step); }

static uint64_t mix(uint64_t state, uint64_t value) {
  state = (state ^ value) * 0x9e3779b97f4a7c15U;
  return state ^ state >> 29;
}

static char *element(const Part *owner, long index) { return owner->origin + index * owner->width; }

static uint64_t digest(const Part *owner, long from, long to) {
  uint64_t state = 1;
  const char *next = element(owner, from), *end = element(owner, to);
  for (uint64_t word; end - next >= (long)sizeof word; next += sizeof word) {
    memcpy(&word, next, sizeof word);
    state = mix(state, word);
  }
  while (next < end)
    state = mix(state, (unsigned char)*next++);
  return state;
}

typedef void Action(Part *owner, Part *part, void *cell);

/* Acts on each number and pointer in `count` elements. */
static void visit(Part *owner, Part *part, char *cell, long count, Action *action) {
  for (; count > 0; count--, cell += part->width)
    if (part->is.lw_kind == LOOPWRIGHT_RECORD)
      for (Part *member = part->child; member; member = member->sibling)
        visit(owner, member, cell + member->is.lw_offset, (long)member->is.lw_count, action);
    else
      action(owner, part, cell);
}

static void visit_elements(Part *owner, long from, long to, Action *action) {
  visit(owner, owner, element(owner, from), to - from, action);
}

/* Members of a packed record may lie anywhere, hence memcpy. */
#define STORE(type, cell, value) memcpy(cell, &(type){(type)(value)}, sizeof(type))

static void store_integer(void *cell, long width, uint64_t value) {
  if (width == 1)
    STORE(uint8_t, cell, value);
  else if (width == 2)
    STORE(uint16_t, cell, value);
  else if (width == 4)
    STORE(uint32_t, cell, value);
  else
    STORE(uint64_t, cell, value);
}

static void store_real(void *cell, long width, long double value) {
  enum { X87_BYTES = 10 };
  if (width == sizeof(float))
    STORE(float, cell, value);
  else if (width == sizeof(double))
    STORE(double, cell, value);
  else
    memcpy(memset(cell, 0, width), &value, LDBL_MANT_DIG == 64 ? X87_BYTES : width);
}

typedef union {
  float single;
  double usual;
  long double extended;
} Real;

static long double load_real(const void *cell, long width) {
  Real real;
  memcpy(&real, cell, width);
  return width == sizeof(float)    ? real.single
         : width == sizeof(double) ? real.usual
                                   : real.extended;
}

static void fill(Part *owner, Part *part, void *cell) {
  const LoopwrightPart *is = &part->is;
  if (is->lw_kind == LOOPWRIGHT_POINTER) {
    Part *target = part->child;
    STORE(void *, cell, element(target, (long)target->drawn++ * target->pitch));
    return;
  }
  if (is->lw_kind == LOOPWRIGHT_PADDING || (owner->keeps_initial_value && !is->lw_is_given))
    return;
  /* By address, so that the data does not depend on the order in which it is made. */
  uint64_t bits = mix(mix(mix(1, part - run.parts), (char *)cell - owner->origin), 0) >> 11;
  if (is->lw_kind == LOOPWRIGHT_REAL)
    store_real(cell, part->width, is->lw_is_given ? is->lw_real : (double)(bits + 1) * 0x1p-53);
  else if (is->lw_is_given)
    store_integer(cell, part->width, is->lw_integer);
  else
    store_integer(cell, part->width,
                  is->lw_kind == LOOPWRIGHT_BOOL ? bits % 2 : 1 + bits % LARGEST_INTEGER);
}

static Part *target_at(const void *address) {
  for (Part *part = run.parts; part < run.parts + run.count; part++)
    if (part->range && (uintptr_t)address - (uintptr_t)part->range < (uintptr_t)(2 * reach))
      return part;
  return NULL;
}

/* Removes what may differ between two right runs: addresses, padding, and which NaN came out. */
static void normalize(Part *owner, Part *part, void *cell) {
  if (part->is.lw_kind == LOOPWRIGHT_POINTER) {
    char *address;
    memcpy((void *)&address, cell, sizeof address);
    const Part *target = target_at(address);
    owner->leading_elsewhere += address && !target;
    STORE(uintptr_t, cell, target ? mix(target - run.parts, address - target->range) : !!address);
  } else if (part->is.lw_kind == LOOPWRIGHT_REAL) {
    long double value = load_real(cell, part->width);
    owner->not_finite += !isfinite(value);
    store_real(cell, part->width, isnan(value) ? NAN : value);
  } else if (part->is.lw_kind == LOOPWRIGHT_PADDING) {
    memset(cell, 0, part->width);
  }
}

static void protect(const Part *target, long from, long to, int rights) {
  long start = floor_to((long)(target->origin + from), run.page);
  if (from < to && mprotect((void *)start, (long)(target->origin + to) - start, rights) != 0)
    quit("there is not enough memory for `%s`\n", target->is.lw_name);
}

/* Makes a target's elements from `low` to `high` usable, and fills those that are new. */
static void extend(Part *target, long low, long high) {
  static long total;
  long half_of_memory = sysconf(_SC_PHYS_PAGES) / 2 * run.page;
  long limit = half_of_memory < most_bytes ? half_of_memory : most_bytes;
  total += (high - low - (target->high - target->low)) * target->width;
  if (total > limit)
    quit("with `%s`, the data would pass the limit of %.1f GiB\n", target->is.lw_name,
         (double)limit / 0x1p30);
  protect(target, low * target->width, high * target->width, PROT_READ | PROT_WRITE);
  visit_elements(target, low, target->low, fill);
  visit_elements(target, target->high, high, fill);
  target->low = low;
  target->high = high;
}

/* Opens a little more than is asked for, to keep the faults few. */
static void grow(Part *target, long offset) {
  long spare = (target->open_to - target->open_from) / 64, width = target->width;
  if (offset < target->open_from)
    target->open_from = floor_to(offset - spare, run.page);
  if (offset >= target->open_to)
    target->open_to = ceiling_to(offset + 1 + spare, run.page);
  long from = floor_to(target->open_from, width), to = ceiling_to(target->open_to, width);
  extend(target, from / width, to / width);
  /* The outer elements may reach into pages that are not filled yet. */
  protect(target, from, target->open_from, PROT_NONE);
  protect(target, target->open_to, to, PROT_NONE);
}

static void on_fault(int number, siginfo_t *fault, void *context) {
  static atomic_flag is_busy = ATOMIC_FLAG_INIT;
  (void)context;
  Part *target = target_at(fault->si_addr);
  if (!target) {
    signal(number, SIG_DFL);
    raise(number);
    return;
  }
  long offset = (char *)fault->si_addr - target->origin;
  if (!run.is_sizing)
    quit("`%s` was accessed at element %ld, which the run that sized it did not reach\n",
         target->is.lw_name, floor_to(offset, target->width) / target->width);
  while (atomic_flag_test_and_set(&is_busy))
    continue;
  grow(target, offset);
  atomic_flag_clear(&is_busy);
}

static void reserve(Part *target) {
  target->range =
      mmap(NULL, 2 * reach, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (target->range == MAP_FAILED)
    quit("there is not enough address space for `%s`\n", target->is.lw_name);
  target->origin = target->range + reach;
  /* Arrays that all start at a page would compete for the same cache sets. */
  if (!run.is_sizing)
    target->origin += (target - run.parts) * 5 * CACHE_LINE % run.page;
}

static void link_part(Part *part, const LoopwrightPart *description) {
  part->is = *description;
  part->width = (long)description->lw_width;
  if (description->lw_parent >= 0) {
    part->parent = &run.parts[description->lw_parent];
    part->sibling = part->parent->child;
    part->parent->child = part;
    if (part->parent->is.lw_kind == LOOPWRIGHT_POINTER)
      reserve(part);
    return;
  }
  part->high = (long)description->lw_count;
  part->origin =
      description->lw_global ? description->lw_global : allocate(part->high, part->width);
  for (const char *byte = part->origin; byte < element(part, part->high); byte++)
    part->keeps_initial_value |= *byte != 0;
}

static void require_values(void) {
  bool is_missing = false;
  for (const Part *part = run.parts; part < run.parts + run.count; part++) {
    const Part *owner = part;
    while (!owner->origin)
      owner = owner->parent;
    if (!part->is.lw_is_needed || part->is.lw_is_given || owner->keeps_initial_value)
      continue;
    fprintf(stderr, "%s --param %s=VALUE", is_missing ? "" : "the function needs",
            part->is.lw_name);
    is_missing = true;
  }
  if (is_missing)
    quit("\n");
}

/* While sizing, all rows of a table are one; afterwards each gets the elements that it had. */
static void lay_out(FILE *sizes) {
  long(*extents)[2] = allocate(run.count, sizeof *extents);
  if (fread(extents, sizeof *extents, run.count, sizes) != (size_t)run.count)
    quit("cannot read %s\n", run.sizes_path);
  for (int i = 0; i < run.count; i++) {
    Part *part = &run.parts[i];
    if (!part->range || extents[i][1] == extents[i][0])
      continue;
    if (part->is.lw_count)
      extents[i][1] = (long)part->is.lw_count;
    part->pitch = extents[i][1] - extents[i][0] + CACHE_LINE / part->width;
  }
  for (int i = 0; i < run.count; i++) {
    Part *part = &run.parts[i];
    if (!part->parent)
      visit_elements(part, 0, part->high, fill);
    else if (part->pitch && part->drawn)
      extend(part, extents[i][0], extents[i][1] + ((long)part->drawn - 1) * part->pitch);
    if (part->origin)
      part->digest_before = digest(part, part->low, part->high);
  }
  free(extents);
}

void **loopwright_prepare(const LoopwrightPart *lw_parts, int lw_count, char **lw_words) {
  static void **addresses;
  run.sizes_path = lw_words[1];
  run.report_path = lw_words[2];
  run.page = sysconf(_SC_PAGESIZE);
  run.count = lw_count;
  run.parts = allocate(run.count, sizeof *run.parts);
  addresses = (void **)allocate(run.count, sizeof *addresses);
  FILE *sizes = fopen(run.sizes_path, "rb");
  run.is_sizing = !sizes;
  for (int i = 0; i < run.count; i++) {
    link_part(&run.parts[i], &lw_parts[i]);
    addresses[i] = run.parts[i].origin;
  }
  require_values();
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
  if (sizes) {
    lay_out(sizes);
    fclose(sizes);
    return addresses;
  }
  for (Part *part = run.parts; part < run.parts + run.count; part++)
    if (!part->parent)
      visit_elements(part, 0, part->high, fill);
  return addresses;
}

static long now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000L + time.tv_nsec;
}

void loopwright_start(void) { run.nanoseconds = -now(); }
void loopwright_stop(void) { run.nanoseconds += now(); }

static void print_elements(const Part *owner) {
  long step = (owner->high - owner->low + MOST_LINES - 1) / MOST_LINES;
  for (long from = owner->low; from < owner->high; from += step) {
    long to = from + step < owner->high ? from + step : owner->high;
    fputs(owner->is.lw_name, stdout);
    if (owner->high - owner->low > 1)
      printf(step > 1 ? "[%ld..%ld]" : "[%ld]", from, to - 1);
    if (step == 1 && owner->is.lw_kind == LOOPWRIGHT_REAL)
      printf(" = %.*Lg\n", owner->width > (long)sizeof(double) ? LDBL_DECIMAL_DIG : DBL_DECIMAL_DIG,
             load_real(element(owner, from), owner->width));
    else
      printf(" has the digest %016llx\n", (unsigned long long)digest(owner, from, to));
  }
}

static void report_on(Part *owner, FILE *report) {
  bool has_changed = digest(owner, owner->low, owner->high) != owner->digest_before;
  visit_elements(owner, owner->low, owner->high, normalize);
  print_elements(owner);
  if (!has_changed)
    return;
  fprintf(report, "  %s", owner->is.lw_name);
  double bytes = (double)((owner->high - owner->low) * owner->width);
  if (bytes >= 1e5)
    fprintf(report, " (%.1f MB)", bytes / 1e6);
  if (owner->not_finite)
    fprintf(report, ": %ld NaN or infinite, which can hide a difference", owner->not_finite);
  if (owner->leading_elsewhere)
    fputs(": it points to memory that the function found or allocated, which is not compared",
          report);
  fputc('\n', report);
}

static FILE *create(const char *path) {
  FILE *file = fopen(path, "wb");
  if (!file)
    quit("cannot create %s\n", path);
  return file;
}

void loopwright_finish(void) {
  FILE *file = create(run.is_sizing ? run.sizes_path : run.report_path);
  if (!run.is_sizing)
    fprintf(file, "%ld\n", run.nanoseconds);
  for (Part *part = run.parts; part < run.parts + run.count; part++)
    if (run.is_sizing)
      fwrite((long[]){part->low, part->high}, sizeof(long), 2, file);
    else if (part->origin)
      report_on(part, file);
  if (fclose(file) != 0)
    quit("cannot write to the temporary folder\n");
}
