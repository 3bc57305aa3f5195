/* The edges that lead to one iteration, as its accesses find them. */
#include "trace/incoming.h"

enum { FIRST_ROOM = 256 };

static guint64 key_of(const TraceEdge *edge) {
  return (guint64)edge->array << 40 | (guint64)edge->kind << 32 | edge->source;
}

static int compare_edges(const void *a, const void *b) {
  return (key_of(a) > key_of(b)) - (key_of(a) < key_of(b));
}

void incoming_merge(Incoming *incoming) {
  if (incoming->count <= INCOMING_SEARCHED)
    return;
  TraceEdge *edges = incoming->edges;
  qsort(edges, incoming->count, sizeof *edges, compare_edges);
  guint last = 0;
  for (guint i = 1; i < incoming->count; i++)
    if (key_of(&edges[i]) == key_of(&edges[last]))
      edges[last].depth = MAX(edges[last].depth, edges[i].depth);
    else
      edges[++last] = edges[i];
  incoming->count = last + 1;
}

void incoming_make_room(Incoming *incoming) {
  incoming_merge(incoming);
  if (incoming->count < incoming->room / 2)
    return;
  incoming->room = MAX(2 * incoming->room, FIRST_ROOM);
  incoming->edges = g_renew(TraceEdge, incoming->edges, incoming->room);
}
