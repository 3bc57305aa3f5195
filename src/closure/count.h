/* Exact numbers of slices and steps at given parameter values, by visiting every instance. */
#pragma once

#include "closure/relation.h"
#include "support/diagnostic.h"

/* The most instances and dependences, together, that are visited. */
enum { COUNT_LIMIT = 2000000 };

typedef struct {
  unsigned instances;
  unsigned slices;
  unsigned largest_slice;
  bool cyclic;    /* then there is no schedule, and `steps` is 0 */
  unsigned steps; /* the length of the free schedule */
} Counts;

typedef struct {
  isl_point *point;
  unsigned slice; /* the same number for the same slice */
  unsigned step;  /* from 0; meaningless if there is a cycle */
} PlacedInstance;

/* The values of the parameters, as a set of them; NULL if one that matters is left out. */
isl_set *counts_parameters(isl_union_set *instances, isl_union_map *dependences,
                           char *const *assignments, GError **error);

/* PlacedInstance, statement by statement, for a few instances without parameters. NULL on failure.
 */
GArray *instances_place(isl_union_set *instances, isl_union_map *dependences, Counts *counts);

/* `assignments` are words such as "n=30" or "n=30,m=4", or NULL. They must give a value to each
   parameter that the instances or dependences involve. */
bool counts_find(isl_union_set *instances, isl_union_map *dependences, char *const *assignments,
                 Counts *counts, GError **error);
