/* Re-maps a recorded graph by a matrix, as if the transformed program had been run. */
#pragma once

#include "trace/matrix.h"

enum { TRANSFORM_MAX_ITERATIONS = 20000000 };

/* The perfect nest whose points are x T. Fails if T is singular or would reverse an edge. */
Trace *trace_transform(const Trace *trace, const GArray *matrix, GError **error);
