/* The data-flow schedule and the slices of an iteration graph. */
#pragma once

#include "trace/graph.h"

/* Each fills `of`, which has an element for every iteration, and returns how many there are. */

/* An iteration's step is one more than the latest of those it depends on, or else 1. */
guint32 trace_steps(const Trace *trace, guint32 *of);

/* Slices are the connected components. Each is named by its first iteration. */
guint32 trace_slices(const Trace *trace, guint32 *of);
