/* Compares the functions in lanes with plain calls, and exits 1 at the first difference.
 *
 *   compare sample COUNT [NAME]...   bits on so many seeded arguments; errno and flags on hard ones
 *   compare every [NAME]...          bits on all 2^32 arguments, for floats of one argument
 *   compare trust                    prints the approximations that run in lanes here */
#include "functions.h"

#include <errno.h>
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { BLOCK = 4096 };
typedef union {
  uint32_t narrow[BLOCK];
  uint64_t wide[BLOCK];
} Block;
static Block xs, ys, ours, theirs, our_ys, their_ys;

static uint64_t bits_at(const Function *function, const Block *block, long i) {
  return function->bytes == 4 ? block->narrow[i] : block->wide[i];
}

static void put_bits(const Function *function, Block *block, long i, uint64_t bits) {
  if (function->bytes == 4)
    block->narrow[i] = (uint32_t)bits;
  else
    block->wide[i] = bits;
}

static void fail(const Function *function, const char *what, long i) {
  printf("%s(%#lx, %#lx): %s; ours %#lx, the library's %#lx\n", function->name,
         bits_at(function, &xs, i), bits_at(function, &ys, i), what, bits_at(function, &ours, i),
         bits_at(function, &theirs, i));
  exit(1);
}

static void compare_lane(const Function *function, long i) {
  if (bits_at(function, &ours, i) != bits_at(function, &theirs, i))
    fail(function, "other bits", i);
  if (function->form == PAIR && bits_at(function, &our_ys, i) != bits_at(function, &their_ys, i))
    fail(function, "another second result", i);
}

static void compare_block(const Function *function) {
  const bool is_pair = function->form == PAIR;
  const size_t size = BLOCK * function->bytes;
  function->lanes(BLOCK, ~0u, &ours, &xs, is_pair ? &our_ys : &ys);
  function->plain(BLOCK, &theirs, &xs, is_pair ? &their_ys : &ys);
  if (memcmp(&ours, &theirs, size) != 0 || (is_pair && memcmp(&our_ys, &their_ys, size) != 0))
    for (long i = 0; i < BLOCK; i++)
      compare_lane(function, i);
}

/* Within a few units of a number at which some function changes its ways. */
static void put_hard(const Function *function, Block *block, long i) {
  static const double edges[] = {0,
                                 0.5,
                                 1,
                                 1.5,
                                 2,
                                 2.5,
                                 3,
                                 4,
                                 6,
                                 10,
                                 22,
                                 87,
                                 88.7228391,
                                 103.972,
                                 120,
                                 512,
                                 700,
                                 708.396418532264,
                                 709.782712893384,
                                 745.133219101941,
                                 0.125,
                                 0.84375,
                                 1.25,
                                 1 / 0.35,
                                 M_LN2 / 4,
                                 3 * M_LN2 / 4,
                                 M_SQRT1_2,
                                 M_PI_4,
                                 M_PI_2,
                                 M_PI,
                                 29 * M_PI_2,
                                 0x1p-149,
                                 0x1p-100,
                                 0x1p-60,
                                 0x1p-27,
                                 0x1p17,
                                 0x1p20,
                                 0x1p23,
                                 0x1p52,
                                 0x1p60,
                                 FLT_MIN,
                                 FLT_MAX,
                                 DBL_MIN,
                                 DBL_MAX,
                                 INFINITY,
                                 NAN};
  const double edge = edges[random_bits() % (sizeof edges / sizeof *edges)];
  put(function, block, i, random_bits() % 3 ? edge : -edge);
  if (random_bits() % 2)
    put_bits(function, block, i, bits_at(function, block, i) + random_bits() % 7 - 3);
}

enum { USUAL, SCALED, NEAR_ONE, WIDE, HARD, ANY_BITS, KINDS };

static void put_random(const Function *function, Block *block, long i, uint64_t kind) {
  if (kind == USUAL)
    put(function, block, i, random_between(function->low, function->high));
  else if (kind == SCALED)
    put(function, block, i, ldexp(random_between(-1, 1), (int)(random_bits() % 54) - 32));
  else if (kind == NEAR_ONE)
    put(function, block, i, 1 + ldexp(random_between(-1, 1), -(int)(random_bits() % 12)));
  else if (kind == WIDE)
    put(function, block, i, random_between(-1, 1) * (function->bytes == 4 ? 110 : 760));
  else if (kind == HARD)
    put_hard(function, block, i);
  else
    put_bits(function, block, i, random_bits());
}

/* One vector with some lanes off, from a fresh errno and flags, in one of the modes. */
static void compare_effects(const Function *function) {
  static const int directions[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  const unsigned active = random_bits() % 2 ? (unsigned)random_bits() : 1u << random_bits() % 20;
  const uint64_t mode = random_bits() % 12;
  for (long i = 0; i < WIDTH; i++) {
    put_random(function, &xs, i, random_bits() % 2 ? HARD : random_bits() % KINDS);
    put_random(function, &ys, i, random_bits() % 2 ? HARD : random_bits() % KINDS);
    our_ys.wide[i] = their_ys.wide[i] = 0;
  }
  memcpy(&our_ys, &ys, WIDTH * function->bytes);
  memcpy(&their_ys, &ys, WIDTH * function->bytes);
  int flags[2], errors[2];
  for (int is_ours = 0; is_ours < 2; is_ours++) {
    fesetenv(FE_DFL_ENV);
    if (mode < 3)
      fesetround(directions[mode]);
    if (mode % 4 != 1)
      lw_load_environment(lw_environment() | lw_inexact);
#ifdef __x86_64__
    if (mode == 3)
      lw_load_environment(lw_environment() | 0x8040); /* subnormals are zero */
#endif
    errno = 0;
    if (is_ours)
      function->lanes(WIDTH, active, &ours, &xs, &our_ys);
    else
      for (long i = 0, at = 0; i < WIDTH; i++, at += function->bytes)
        if (active >> i & 1)
          function->plain(1, (char *)&theirs + at, (char *)&xs + at, (char *)&their_ys + at);
    errors[is_ours] = errno;
    flags[is_ours] = fetestexcept(FE_ALL_EXCEPT);
  }
  fesetenv(FE_DFL_ENV);
  for (long i = 0; i < WIDTH; i++)
    if (active >> i & 1)
      compare_lane(function, i);
  if (errors[0] != errors[1] || flags[0] != flags[1]) {
    printf("lanes %#x, mode %lu: errno %d for %d, flags %#x for %#x\n", active, mode, errors[1],
           errors[0], flags[1], flags[0]);
    fail(function, "other effects", active ? __builtin_ctz(active) : 0);
  }
}

static void sample(const Function *function, long count) {
  for (long block = 0; block < count / BLOCK; block++) {
    for (long i = 0; i < BLOCK; i++) {
      put_random(function, &xs, i, block % KINDS);
      if (function->form == BINARY)
        put_random(function, &ys, i, block / KINDS % KINDS);
    }
    compare_block(function);
    for (int i = 0; i < 100; i++)
      compare_effects(function);
  }
}

static void try_every_float(const Function *function) {
  for (uint64_t first = 0; first >> 32 == 0; first += BLOCK) {
    for (uint32_t i = 0; i < BLOCK; i++)
      xs.narrow[i] = (uint32_t)first + i;
    compare_block(function);
  }
}

static void print_trusted(void) {
  for (const Function *function = functions; function < functions + FUNCTION_COUNT; function++)
    sample(function, BLOCK);
#define SAY(name) printf("%s", lw_trusts_##name > 0 ? #name "\n" : "")
  SAY(expf), SAY(logf), SAY(powf), SAY(sinf), SAY(cosf), SAY(sincosf), SAY(tanhf), SAY(erff);
  SAY(exp), SAY(log), SAY(pow), SAY(sin), SAY(cos), SAY(sincos);
}

static bool masks_become_bits(void) {
  int __attribute__((vector_size(4 * WIDTH))) narrow = {0, -1, -1};
  long __attribute__((vector_size(8 * WIDTH))) wide = {-1};
  narrow[WIDTH - 1] = -1;
  wide[WIDTH - 2] = -1;
  return LW_LANES_BITS(narrow) == (6 | 1u << (WIDTH - 1)) &&
         LW_LANES_BITS(wide) == (1 | 1u << (WIDTH - 2));
}

int main(int argc, char **argv) {
  const bool is_sample = argc > 2 && strcmp(argv[1], "sample") == 0;
  if (argc == 2 && strcmp(argv[1], "trust") == 0) {
    print_trusted();
    return 0;
  }
  if (!is_sample && (argc < 2 || strcmp(argv[1], "every") != 0)) {
    fputs("usage: compare sample COUNT [NAME]... | every [NAME]... | trust\n", stderr);
    return 2;
  }
  if (!masks_become_bits()) {
    puts("LW_LANES_BITS is wrong");
    return 1;
  }
  for (const Function *function = functions; function < functions + FUNCTION_COUNT; function++) {
    bool is_named = argc == 2 + is_sample;
    for (int i = 2 + is_sample; i < argc; i++)
      is_named |= strcmp(argv[i], function->name) == 0;
    if (!is_named || (!is_sample && (function->bytes != 4 || function->form == BINARY)))
      continue;
    if (is_sample)
      sample(function, strtol(argv[2], NULL, 10));
    else
      try_every_float(function);
    printf("%s: equal\n", function->name);
    fflush(stdout);
  }
  return 0;
}
