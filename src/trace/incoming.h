/* The edges that lead to one iteration, as its accesses find them. In a regular loop each is the
   last iteration's, moved by a constant; that is tested first, and spares merging their repeats. */
#pragma once

#include "trace/graph.h"
#include "trace/shadow.h"

enum { INCOMING_FORESEEN = 48 };

/* An edge as it is found: from the top, its array, kind and sink's depth, and its source's Stamp.
 */
typedef guint64 Found;

static inline Found found_label(guint array, EdgeKind kind, Stamp sink) {
  return (Found)(array << 8 | kind << STAMP_SHIFT | (sink & STAMP_DEPTH_MASK)) << 32;
}

TraceEdge found_edge(Found found);

typedef struct {
  Found *found, *next, *end;
  GArray *merged;  /* TraceEdge */
  guint32 horizon; /* for how many more iterations the forecast may be used */
  guint foreseen;
  Found forecast[INCOMING_FORESEEN], strides[INCOMING_FORESEEN];
} Incoming;

void incoming_init(Incoming *incoming);
void incoming_clear(Incoming *incoming);
void incoming_make_room(Incoming *incoming);

/* Gives the last iteration one edge for each source, kind and array, and starts afresh. */
void incoming_store(Incoming *incoming, Trace *trace);

static inline void incoming_flush(Incoming *incoming, Trace *trace) {
  if (incoming->horizon && incoming->next == incoming->found + incoming->foreseen) {
    Found difference = 0;
    for (guint i = 0; i < incoming->foreseen; i++)
      difference |= incoming->found[i] ^ (incoming->forecast[i] += incoming->strides[i]);
    if (!difference) {
      trace_run(trace, trace->runs->len - 1)->count++;
      incoming->horizon--;
      incoming->next = incoming->found;
      return;
    }
  }
  incoming_store(incoming, trace);
}
