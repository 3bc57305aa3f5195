/* The iteration graph that the static model gives at fixed sizes. It is a Trace like a recorded
   one, so that the same analyses serve both. */
#pragma once

#include "workbench/instances.h"

enum { MAX_DRAWN_ITERATIONS = 20000 };

/* Of one outermost loop, with at most `span` iterations of each source loop. Its `about` has the
   "roles" of the axes, and the arrays that are "inexact": taken as one cell. */
Trace *space_of_nest(const Plan *plan, Nest nest, const Sizes *sizes, int span, GError **error);

/* Steps and parallelism as all sizes grow together, in the form of trace_sweep. */
json_t *space_sweep(const Plan *plan, Nest nest);
