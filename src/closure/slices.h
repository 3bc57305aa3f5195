/* Slices: the sets of instances that dependences connect, in either direction.
   Here and in steps.h, forest.h and count.h, both ends of each dependence are among `instances`. */
#pragma once

#include "closure/closure.h"

typedef struct {
  /* { instance -> [...] }, one value each, all in one space; check_slices holds for it. Loops over
     the label, placed outside the original order, are parallel. */
  isl_union_map *label;
  Accuracy accuracy; /* over: one label may cover several slices */
  const char *method;
  bool several; /* two labels differ, at some value of the parameters */
} Slices;

/* The finest labels that the budget allows. Never NULL. */
Slices *slices_find(isl_union_set *instances, isl_union_map *dependences,
                    const ClosureOptions *options);
/* Only the labels of lattice.h, unexamined and so marked over. They make the simplest loops, and
   their cost is linear in the number of statement pairs with a dependence. */
Slices *slices_by_lattice(isl_union_set *instances, isl_union_map *dependences,
                          const ClosureOptions *options);
void slices_free(Slices *slices);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Slices, slices_free)

/* { instance -> the representative of its label }: the first instance that depends on no other, or
   the first of all if a cycle leaves some label without one. NULL if the budget runs out or a slice
   has no first instance. */
isl_union_map *slices_representatives(const Slices *slices, isl_union_map *dependences,
                                      const ClosureOptions *options);
