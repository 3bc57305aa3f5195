/* A region at fixed sizes, where its affine functions are plain arithmetic. */
#pragma once

#include "trace/report.h"
#include "transform/plan.h"

enum { NOMINAL_SIZE = 1000, LARGEST_SIZE = 1000000 };

/* For the isl work behind one picture. */
enum { PICTURE_BUDGET = 50000000 };

typedef struct {
  double low, high;
} Interval;

static inline double interval_length(Interval range) { return MAX(range.high - range.low + 1, 0); }

typedef struct {
  Arena *arena;
  const Scop *scop;
  isl_set *point; /* of the parameters */
  double *values;
  Interval (*iterators)[MAX_DEPTH]; /* for each statement */
} Sizes;

/* Each parameter gets the allowed value nearest to the one that `wanted` gives under its name, or
   else to `usual`. With `usual` 0, that is the value in this build, or else NOMINAL_SIZE. */
Sizes *sizes_new(const Scop *scop, const json_t *wanted, int usual);
void sizes_free(Sizes *sizes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sizes, sizes_free)

/* {"n": 1000}, for the parameters that loops or subscripts use. */
json_t *sizes_json(const Sizes *sizes);

/* Takes `set`, fixes its parameters, and drops them. */
isl_set *sizes_apply(const Sizes *sizes, isl_set *set);

/* Empty if the set is, or has no bound there. */
Interval set_interval(isl_set *set, int dimension);

/* A function of a statement's iterators. It belongs to the Sizes. */
typedef struct Linear Linear;
const Linear *linear_new(const Sizes *sizes, isl_aff *function);
double linear_value(const Linear *linear, const double *iterators);
Interval linear_range(const Linear *linear, const Interval *iterators);

/* A Linear for each subscript; NULL if one depends on data or has cases. */
GPtrArray *access_subscripts(const Sizes *sizes, const Access *access);

static inline double element_bytes(const Array *array) {
  return (double)MAX(array->shape->type->bytes, 1);
}
