/* The distance matrix: the fewest distance vectors whose cone holds all the others. */
#pragma once

#include "trace/matrix.h"
#include "trace/walk.h"

enum { CONE_MAX_RAYS = 200 };

typedef struct Cone Cone;

Cone *cone_new(const Trace *trace);
void cone_free(Cone *cone);
void cone_add_stretch(Cone *cone, const Stretch *stretch);

/* A row for each extreme ray, which is the shortest distance along it, in descending order. NULL if
   the cone has too many rays or faces to compute. It ends the adding, and is the cone's. */
const GArray *cone_finish(Cone *cone);

/* The vectors c with c . d >= `least` for every row d. */
isl_basic_set *cone_dual(isl_ctx *ctx, const GArray *rays, int width, int least);
