/* The data-flow schedule and the slices of an iteration graph. */
#pragma once

#include "trace/graph.h"

typedef struct {
  guint32 step;  /* one more than the latest of those that it depends on, or else 1 */
  guint32 slice; /* an iteration of the same connected component; only the first names itself */
} Placement;

/* All zero before the first run is added. */
typedef struct {
  Placement *of; /* each iteration */
  gsize mapped_bytes;
  guint32 steps, slices;
} Dataflow;

/* The runs follow those that were added before. */
void dataflow_add(Dataflow *dataflow, const GArray *runs, const GArray *edges);
void dataflow_clear(Dataflow *dataflow);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Dataflow, dataflow_clear)

guint32 trace_steps(const Trace *trace);
