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

/* `assignments` are words such as "n=30" or "n=30,m=4", or NULL. They must give a value to each
   parameter that the instances or dependences involve. */
bool counts_find(isl_union_set *instances, isl_union_map *dependences, char *const *assignments,
                 Counts *counts, GError **error);
