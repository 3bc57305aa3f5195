/* The edges that lead to one iteration, as its accesses find them. */
#pragma once

#include "trace/graph.h"

enum { INCOMING_SEARCHED = 12 };

typedef struct {
  TraceEdge *edges;
  guint count, room;
} Incoming;

/* Leaves one edge for each source, kind and array. */
void incoming_merge(Incoming *incoming);
void incoming_make_room(Incoming *incoming);

/* Past the first few, repeats are left for incoming_merge. */
static inline void incoming_add(Incoming *incoming, TraceEdge edge) {
  for (guint i = 0; i < MIN(incoming->count, INCOMING_SEARCHED); i++) {
    TraceEdge *known = &incoming->edges[i];
    if (known->source == edge.source && known->kind == edge.kind && known->array == edge.array) {
      known->depth = MAX(known->depth, edge.depth);
      return;
    }
  }
  if (incoming->count == incoming->room)
    incoming_make_room(incoming);
  incoming->edges[incoming->count++] = edge;
}
