/* The one table of the C library's pure functions. */
#include "frontend/library.h"

#include <glib.h>

enum { INLINE = 1, CALL = 20 };

static const PureFunction FUNCTIONS[] = {
    {"fabs abs labs llabs imaxabs", MEANS_ABSOLUTE, .cost = INLINE},
    {"sqrt", MEANS_SQUARE_ROOT, ERRNO_DOMAIN, .cost = CALL, .is_exact = true},
    {"fmin", MEANS_MINIMUM, .cost = CALL},
    {"fmax", MEANS_MAXIMUM, .cost = CALL},
    {"pow", MEANS_POWER, ERRNO_EITHER, .cost = CALL},
    {"floor ceil trunc round rint nearbyint copysign creal cimag conj isnan isinf", .cost = CALL},
    {"isfinite isinf_sign isnormal signbit isgreater isless isgreaterequal islessequal inf "
     "huge_val expect popcount popcountll parity clz clzll ctz ctzll bswap16 bswap32 bswap64 "
     "complex",
     .cost = CALL, .needs_prefix = true},
    {"fmod remainder", .errors = ERRNO_DOMAIN, .cost = CALL, .is_exact = true},
    {"ldexp scalbn", .errors = ERRNO_RANGE, .cost = CALL, .is_exact = true},
    {"cos acos acosh", .errors = ERRNO_DOMAIN, .cost = CALL},
    {"cbrt exp exp2 expm1 atan atan2 sinh cosh tanh asinh hypot erf erfc fdim nextafter cabs carg",
     .errors = ERRNO_RANGE, .cost = CALL},
    {"sin tan asin log log2 log10 log1p logb atanh tgamma fma lround llround lrint llrint ilogb "
     "cexp clog csqrt cpow csin ccos ctan csinh ccosh ctanh exp10 j0 j1 y0 y1",
     .errors = ERRNO_EITHER, .cost = CALL},
};

static const char *const ROLES[] = {
    [LIBRARY_ALLOCATES] = "malloc calloc",
    [LIBRARY_FREES] = "free",
    [LIBRARY_COPIES] = "memcpy memmove",
    [LIBRARY_FILLS] = "memset",
    [LIBRARY_MEASURES] = "strlen",
    [LIBRARY_COPIES_STRING] = "strcpy",
    [LIBRARY_COMPARES_STRINGS] = "strcmp strncmp",
    [LIBRARY_COMPARES_BYTES] = "memcmp",
    [LIBRARY_SORTS] = "qsort",
    [LIBRARY_DRAWS] = "rand random rand_r",
    [LIBRARY_DRAWS_48] = "drand48 lrand48 mrand48 erand48 nrand48 jrand48",
    [LIBRARY_PRINTS] = "printf fprintf puts fputs putchar fputc putc fflush",
    [LIBRARY_ENDS] = ("exit _exit _Exit quick_exit abort __assert_fail trap unreachable longjmp "
                      "siglongjmp err errx"),
};

static bool is_among(const char *names, const char *name, gsize length) {
  for (const char *word = names; *word; word += *word == ' ') {
    gsize word_length = strcspn(word, " ");
    if (word_length == length && strncmp(word, name, length) == 0)
      return true;
    word += word_length;
  }
  return false;
}

static const PureFunction *find(const char *name, gsize length) {
  for (gsize i = 0; i < G_N_ELEMENTS(FUNCTIONS); i++)
    if (is_among(FUNCTIONS[i].names, name, length))
      return &FUNCTIONS[i];
  return NULL;
}

LibraryRole library_role(const char *name) {
  name += g_str_has_prefix(name, "__builtin_") ? strlen("__builtin_") : 0;
  for (LibraryRole role = LIBRARY_ALLOCATES; role <= LIBRARY_ENDS; role++)
    if (is_among(ROLES[role], name, strlen(name)))
      return role;
  return LIBRARY_OTHER;
}

const PureFunction *pure_function_named(const char *name) {
  bool has_prefix = g_str_has_prefix(name, "__builtin_");
  name += has_prefix ? strlen("__builtin_") : 0;
  const PureFunction *found = find(name, strlen(name));
  if (!found && (g_str_has_suffix(name, "f") || g_str_has_suffix(name, "l")))
    found = find(name, strlen(name) - 1);
  return found && (has_prefix || !found->needs_prefix) ? found : NULL;
}
