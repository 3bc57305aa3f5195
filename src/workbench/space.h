/* The iteration graph that the static model gives at fixed sizes. It is a Trace like a recorded
   one, so that the same analyses serve both. */
#pragma once

#include "workbench/instances.h"

enum { MAX_DRAWN_ITERATIONS = 20000 };

/* Each level has an axis for its counters. Where parts of a body stand side by side inside `level`
   loops, an axis before it tells them apart. Neighbouring statements are one part. */
typedef struct {
  int level;
  bool is_part;
} Axis;

typedef struct {
  int count;
  Axis list[2 * MAX_LEVELS];
  int (*parts)[MAX_LEVELS + 1]; /* for each piece and level */
} Axes;

Axes axes_of_nest(const Plan *plan, Nest nest);
static inline void axes_clear(Axes *axes) { g_free(axes->parts); }
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Axes, axes_clear)

/* A Trace with the nest's axes, and no iterations. */
Trace *space_frame(const Plan *plan, Nest nest, GError **error);

/* Of one outermost loop. Its `about` has the "roles" of the axes, the arrays that are "inexact"
   (taken as one cell), and the length of the "longest_cuttable" loop that the window applies to. */
Trace *space_of_nest(const Plan *plan, Nest nest, const Sizes *sizes, IterationWindow window,
                     GError **error);

/* Steps and parallelism as all sizes grow together, in the form of trace_sweep. */
json_t *space_sweep(const Plan *plan, Nest nest);
