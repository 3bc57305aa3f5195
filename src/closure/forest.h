/* Slices that are chains or trees of instances. transform/chains.h finds those of one loop's
   iterations, in the form that generated code follows. */
#pragma once

#include "closure/closure.h"

typedef enum {
  FOREST_CHAINS,    /* i -> 2i: run the root, then each child */
  FOREST_SPREADING, /* i -> 2i, 2i + 1: run a parent before its children */
  FOREST_GATHERING, /* i -> floor(i / 2): run a parent after its children */
} ForestShape;

typedef struct {
  ForestShape shape;
  isl_union_set *roots; /* one for each slice, instances without a dependence included */
  isl_union_map *parent;
} Forest;

/* NULL unless the instances are proven finite and each slice a tree. Dependences that two or three
   others imply are ignored. */
Forest *forest_find(isl_union_set *instances, isl_union_map *dependences,
                    const ClosureOptions *options);
const char *forest_shape_name(ForestShape shape);
void forest_free(Forest *forest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Forest, forest_free)
