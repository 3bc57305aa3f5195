/* The affine functions and remainders that no dependence changes. */
#pragma once

#include "closure/closure.h"
#include "closure/graph.h"

/* { S[i, j] -> [group, i - j, j mod 3, ...] }, defined on the whole of each statement's space.
   It is the finest such label; a group that exceeds the budget gets a constant one. */
isl_union_map *lattice_label(const Graph *graph, const ClosureOptions *options);
