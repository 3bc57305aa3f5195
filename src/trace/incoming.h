/* The edges that lead to one iteration, as its accesses find them. In a regular loop each is the
   last iteration's, moved by a constant; that is tested first, and spares merging their repeats. */
#pragma once

#include "trace/graph.h"
#include "trace/shadow.h"

enum { INCOMING_PREDICTED = 48 };

/* An edge as it is found: from the top, its array, kind and sink's depth, and its source's Stamp.
 */
typedef guint64 PackedEdge;

static inline PackedEdge packed_label(guint array, EdgeKind kind, Stamp sink) {
  return (PackedEdge)(array << 8 | kind << STAMP_SHIFT | (sink & STAMP_DEPTH_MASK)) << 32;
}

TraceEdge edge_unpacked(PackedEdge found);

typedef struct {
  PackedEdge *found, *next, *end;
  GArray *merged;  /* TraceEdge */
  guint32 horizon; /* for how many more iterations the prediction may be used */
  guint predicted;
  PackedEdge prediction[INCOMING_PREDICTED], strides[INCOMING_PREDICTED];
} Incoming;

void incoming_init(Incoming *incoming);
void incoming_clear(Incoming *incoming);
void incoming_make_room(Incoming *incoming);

/* Gives the last iteration one edge for each source, kind and array, and starts afresh. */
void incoming_store(Incoming *incoming, Trace *trace);

/* Whether the edges up to `next` are those that the run predicts. The prediction moves on. */
static inline bool incoming_is_predicted(Incoming *incoming, const PackedEdge *next) {
  if (!incoming->horizon || next != incoming->found + incoming->predicted)
    return false;
  PackedEdge difference = 0;
  for (guint i = 0; i < incoming->predicted; i++)
    difference |= incoming->found[i] ^ (incoming->prediction[i] += incoming->strides[i]);
  incoming->horizon = difference ? 0 : incoming->horizon - 1;
  return !difference;
}

static inline void incoming_skip(Incoming *incoming, guint32 iterations) {
  for (guint i = 0; i < incoming->predicted; i++)
    incoming->prediction[i] += iterations * incoming->strides[i];
  incoming->horizon -= iterations;
}

static inline void incoming_flush(Incoming *incoming, Trace *trace) {
  if (!incoming_is_predicted(incoming, incoming->next)) {
    incoming_store(incoming, trace);
    return;
  }
  trace_run(trace, trace->runs->len - 1)->count++;
  incoming->next = incoming->found;
}
