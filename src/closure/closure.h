/* Transitive closure, powers and reachability of a parametric relation.
   Each function always returns a result, and says how it stands to the true one. */
#pragma once

#include "closure/relation.h"

/* OVER and UNDER mean that equality is not proven; it may still hold. */
typedef enum { ACCURACY_EXACT, ACCURACY_OVER, ACCURACY_UNDER } Accuracy;
const char *accuracy_name(Accuracy accuracy);

enum { CLOSURE_OPERATIONS = 300000, CLOSURE_TERMS = 8 };

typedef enum {
  METHOD_ISL = 1 << 0,
  METHOD_SPLIT = 1 << 1,
  METHOD_UNIFORM = 1 << 2,
  METHOD_BOX = 1 << 3,
  METHOD_ITERATION = 1 << 4,
} ClosureMethod;

/* All zeros are the defaults. */
typedef struct {
  bool under;               /* when not exact, err by leaving pairs out */
  unsigned terms;           /* how many powers an iteration sums */
  unsigned long operations; /* the budget of each attempt */
  unsigned skipped;         /* a set of ClosureMethod */
} ClosureOptions;

/* Starts the budget of one attempt. */
void closure_attempt(isl_ctx *ctx, const ClosureOptions *options);

typedef struct {
  isl_union_map *map;
  Accuracy accuracy;
  const char *method;
} Closure;

/* Takes `map`. */
Closure *closure_new(isl_union_map *map, Accuracy accuracy, const char *method);
void closure_free(Closure *closure);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Closure, closure_free)

/* R+, the union of the powers R, R^2, ... */
Closure *closure_of(isl_union_map *relation, const ClosureOptions *options);

/* { [x -> y] -> [k] : k >= 1 and x -> y in R^k } */
Closure *closure_lengths(isl_union_map *relation, const ClosureOptions *options);
/* R^k, where k >= 1 is a parameter called `name`. */
Closure *closure_power_symbolic(isl_union_map *relation, const char *name,
                                const ClosureOptions *options);
/* R^exponent, for an exponent of 1 or more. */
Closure *closure_power(isl_union_map *relation, long exponent, const ClosureOptions *options);

/* R+(start), as the range of the map: what one or more steps lead to. */
Closure *closure_reach(isl_union_map *relation, isl_union_set *start,
                       const ClosureOptions *options);

/* Whether it is proven that no path returns to its start. */
bool closure_acyclic(isl_union_map *relation, const ClosureOptions *options);

/* For power.c: the closure of a relation in which each step adds one to a counter. */
Closure *closure_of_counted(isl_union_map *relation, const ClosureOptions *options);
/* The union of `first` followed by 0, 1, 2, ... steps: exact once a step adds nothing, and under if
   the terms or the budget run out before. */
Closure *closure_iterate(isl_union_map *first, isl_union_map *relation,
                         const ClosureOptions *options);
