/* Each function of runtime/lanes_math*.h over arrays, in vectors of WIDTH lanes and by plain calls.
 */
#pragma once

#include "../../runtime/region_macros.h"

#include "../../runtime/region_state.h"

#include "../../runtime/region_arithmetic.h"

#include "../../runtime/lanes_math.h"

#include "../../runtime/lanes_math_exact.h"
#include "../../runtime/lanes_math_tables.h"

#include "../../runtime/lanes_math_double.h"
#include "../../runtime/lanes_math_float.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifndef WIDTH
#define WIDTH 8
#endif

/* The name, its macro, its form, and the range of its usual arguments. */
#define IN_BOTH_TYPES(X, name, NAME, ...)                                                          \
  X(name##f, NAME##F, float, __VA_ARGS__) X(name, NAME, double, __VA_ARGS__)
#define FUNCTIONS(X)                                                                               \
  IN_BOTH_TYPES(X, fabs, FABS, UNARY, -9, 9)                                                       \
  IN_BOTH_TYPES(X, copysign, COPYSIGN, BINARY, -9, 9)                                              \
  IN_BOTH_TYPES(X, sqrt, SQRT, UNARY, 0, 9)                                                        \
  IN_BOTH_TYPES(X, fmin, FMIN, EXTREME, -9, 9)                                                     \
  IN_BOTH_TYPES(X, fmax, FMAX, EXTREME, -9, 9)                                                     \
  IN_BOTH_TYPES(X, floor, FLOOR, UNARY, -9, 9)                                                     \
  IN_BOTH_TYPES(X, ceil, CEIL, UNARY, -9, 9)                                                       \
  IN_BOTH_TYPES(X, trunc, TRUNC, UNARY, -9, 9)                                                     \
  IN_BOTH_TYPES(X, rint, RINT, UNARY, -9, 9)                                                       \
  IN_BOTH_TYPES(X, round, ROUND, UNARY, -9, 9)                                                     \
  IN_BOTH_TYPES(X, exp, EXP, UNARY, -20, 20)                                                       \
  IN_BOTH_TYPES(X, log, LOG, UNARY, 0, 4)                                                          \
  IN_BOTH_TYPES(X, pow, POW, BINARY, 0, 4)                                                         \
  IN_BOTH_TYPES(X, sin, SIN, UNARY, -7, 7)                                                         \
  IN_BOTH_TYPES(X, cos, COS, UNARY, -7, 7)                                                         \
  IN_BOTH_TYPES(X, sincos, SINCOS, PAIR, -7, 7)                                                    \
  X(tanhf, TANHF, float, UNARY, -4, 4)                                                             \
  X(erff, ERFF, float, UNARY, -3, 3)

typedef enum { UNARY, BINARY, EXTREME = BINARY, PAIR } Form;

#define UNARY_LANES(macro) macro(ready, active, x)
#define BINARY_LANES(macro) macro(ready, active, x, y)
#define EXTREME_LANES(macro) macro(ready, active, x, y)
#define PAIR_LANES(macro) macro(ready, active, x, y)
#define UNARY_PLAIN(name) r[i] = __builtin_##name(x[i])
#define BINARY_PLAIN(name) r[i] = __builtin_##name(x[i], y[i])
#define EXTREME_PLAIN(name) r[i] = LW_LANES_EXTREME(name, lw_library_##name)(x[i], y[i])
#define PAIR_PLAIN(name) lw_library_##name(x[i], &r[i], &y[i])

/* A PAIR leaves its second results in ys. The count is a multiple of WIDTH. */
#define DEFINE(name, NAME, type, form, ...)                                                        \
  static void lanes_##name(long count, unsigned active, void *results, const void *xs, void *ys) { \
    typedef type Vector __attribute__((vector_size(WIDTH * sizeof(type)), aligned(4), may_alias)); \
    bool ready = LW_LANES_ARE_READY;                                                               \
    for (long i = 0; i < count / WIDTH; i++) {                                                     \
      Vector x = ((const Vector *)xs)[i], y = ((Vector *)ys)[i];                                   \
      ((Vector *)results)[i] = form##_LANES(LW_LANES_##NAME);                                      \
      if (form == PAIR)                                                                            \
        ((Vector *)ys)[i] = y;                                                                     \
    }                                                                                              \
  }                                                                                                \
  static void plain_##name(long count, void *results, const void *xs, void *ys) {                  \
    const type *x = xs;                                                                            \
    type *r = results, *y LW_UNUSED = ys;                                                          \
    for (long i = 0; i < count; i++) {                                                             \
      form##_PLAIN(name);                                                                          \
      __asm__ volatile("" : : : "memory");                                                         \
    }                                                                                              \
  }
FUNCTIONS(DEFINE)

typedef struct {
  const char *name;
  long bytes;
  Form form;
  double low, high;
  void (*lanes)(long count, unsigned active, void *results, const void *xs, void *ys);
  void (*plain)(long count, void *results, const void *xs, void *ys);
} Function;

#define ENTRY(name, NAME, type, ...) {#name, sizeof(type), __VA_ARGS__, lanes_##name, plain_##name},
static const Function functions[] = {FUNCTIONS(ENTRY)};
enum { FUNCTION_COUNT = sizeof functions / sizeof *functions };

static inline uint64_t random_bits(void) {
  static uint64_t state = 88172645463325252;
  state ^= state << 13;
  state ^= state >> 7;
  return state ^= state << 17;
}

static inline double random_between(double low, double high) {
  return low + (high - low) * 0x1p-63 * (double)(random_bits() >> 1);
}

static inline void put(const Function *function, void *array, long i, double value) {
  const float narrow = (float)value;
  memcpy((char *)array + i * function->bytes, function->bytes == 4 ? (const void *)&narrow : &value,
         function->bytes);
}
