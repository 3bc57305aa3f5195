/* The functions of the C library that only compute a number from numbers. */
#pragma once

#include <stdbool.h>

/* What a call may leave in errno. */
typedef enum { ERRNO_DOMAIN = 1, ERRNO_RANGE = 2, ERRNO_EITHER = 3 } ErrnoValues;

/* The operations that some part treats by their meaning. */
typedef enum {
  MEANS_OTHER,
  MEANS_ABSOLUTE,
  MEANS_SQUARE_ROOT,
  MEANS_MINIMUM,
  MEANS_MAXIMUM,
  MEANS_POWER,
  MEANS_RANDOM,
  MEANS_RANDOM_AT, /* a position in the sequence of rand */
} Meaning;

typedef struct {
  const char *names; /* with a space between them; each also has an `f` and an `l` form */
  Meaning meaning;
  ErrnoValues errors;
  int cost;          /* roughly, in operations */
  bool is_exact;     /* though it may fail, so that a compiler folds it to the same bits */
  bool needs_prefix; /* it is a compiler's own, and known only as __builtin_NAME */
} PureFunction;

/* NULL if a library function of this name is not known to be one. */
const PureFunction *pure_function_named(const char *name);

/* What some other functions of the library are for. */
typedef enum {
  LIBRARY_OTHER,
  LIBRARY_ALLOCATES,
  LIBRARY_FREES,
  LIBRARY_COPIES,
  LIBRARY_FILLS,
  LIBRARY_MEASURES, /* a string */
  LIBRARY_COPIES_STRING,
  LIBRARY_COMPARES_STRINGS,
  LIBRARY_COMPARES_BYTES,
  LIBRARY_SORTS,
  LIBRARY_DRAWS,    /* a random number, from the library's state or a seed that it is lent */
  LIBRARY_DRAWS_48, /* likewise, with a state of three words */
  LIBRARY_PRINTS,
  LIBRARY_ENDS, /* the program, or at least its own caller */
} LibraryRole;

LibraryRole library_role(const char *name);
