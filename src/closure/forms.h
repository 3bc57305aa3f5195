/* Closed forms that contain the closure of a relation, built from its distances y - x.
   Each result T holds R and T followed by R. They run under the caller's budget. */
#pragma once

#include "closure/graph.h"

/* For a union of translations by d1, d2, ...: all sums of one or more of them.
   NULL if some distance is not constant. */
isl_union_map *form_uniform(const Graph *graph, isl_union_map *relation);

/* For any relation, widened to d-form: if each distance has L <= d <= U and d = r modulo M, then
   after k steps kL <= d <= kU and d = kr modulo M. */
isl_union_map *form_box(const Graph *graph, isl_union_map *relation);
