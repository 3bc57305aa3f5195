/* Which loops of a traced nest carry dependences, and what running the others in parallel gives. */
#pragma once

#include "trace/graph.h"

typedef struct {
  Arrow example;  /* an edge that the loop carries, a flow if it has any; no label if parallel */
  GArray *arrays; /* guint8 for each array: the kinds that it carries, as bits */
} Carried;

/* An array with an element for each loop. */
GArray *trace_carried(const Trace *trace);

/* The steps that the nest takes when the iterations of each loop in `is_doall` run at once. */
guint32 trace_doall_steps(const Trace *trace, const bool *is_doall);
