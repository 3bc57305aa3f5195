/* Which loops of a traced nest carry dependences. */
#pragma once

#include "trace/walk.h"

/* The first edge of some kind and array that a loop carries. */
typedef struct {
  guint32 source, sink;
  TraceEdge label;
} CarriedEdge;

typedef struct Carriers Carriers;

Carriers *carriers_new(const Trace *trace);
void carriers_free(Carriers *carriers);
void carriers_add_stretch(Carriers *carriers, const Stretch *stretch);

/* CarriedEdge, in the order in which they were met. Empty for a parallel loop. */
const GArray *carriers_of_loop(const Carriers *carriers, guint loop);
