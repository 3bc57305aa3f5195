/* The distance matrix: the fewest distance vectors whose cone holds all the others. */
#pragma once

#include "trace/matrix.h"

enum { CONE_MAX_RAYS = 200 };

/* A row for each extreme ray, which is the shortest distance along it, in descending order. NULL if
   the cone has too many rays or faces to compute. */
GArray *trace_distances(const Trace *trace);

/* The vectors c with c . d >= `least` for every row d. */
isl_basic_set *cone_dual(isl_ctx *ctx, const GArray *rays, int width, int least);
