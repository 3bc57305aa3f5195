/* What one access does to a cell of the shadow, and the edges that it finds there. */
#pragma once

#include "trace/incoming.h"
#include "trace/recorder.h"

static inline Stamp stamp_of(guint32 node, int depth) { return (node + 1) << STAMP_SHIFT | depth; }

/* The value in a private temporary. If a leading statement set it, then within that iteration its
   readers depend on what the statement depended on. */
typedef struct {
  Stamp writer;
  guint64 serial; /* of that iteration, or 0 */
  guint first_source, source_count;
} Temporary;

/* The iteration that makes the accesses. The loop over events keeps it in registers. */
typedef struct {
  Stamp stamp;
  PackedEdge *next;
  Incoming *incoming;
  Shadow *shadow;
  bool *has_alias;
} Sink;

static inline void sink_close(const Sink *sink) { sink->incoming->next = sink->next; }

/* Stamps below the first iteration's wrap round, and so are not earlier. */
static inline bool is_earlier(Stamp source, Stamp sink) {
  return source - stamp_of(0, 0) < (sink & ~STAMP_DEPTH_MASK) - stamp_of(0, 0);
}

G_ALWAYS_INLINE static inline void add_edge(Sink *sink, Stamp source, EdgeKind kind, guint array) {
  *sink->next = packed_label(array, kind, sink->stamp) | source;
  sink->next += is_earlier(source, sink->stamp);
  if (G_UNLIKELY(sink->next == sink->incoming->end)) {
    sink_close(sink);
    incoming_make_room(sink->incoming);
    sink->next = sink->incoming->next;
  }
}

G_ALWAYS_INLINE static inline void touch_cell(Sink *sink, Cell *cell, Site site) {
  if (G_UNLIKELY(cell->name != site.subject + 1U)) {
    if (cell->name)
      sink->has_alias[cell->name - 1] = sink->has_alias[site.subject] = true;
    cell->name = site.subject + 1U;
  }
  if (site.kind != SITE_WRITE && cell->reader != sink->stamp)
    add_edge(sink, cell->writer, EDGE_FLOW, site.subject);
  if (site.kind == SITE_READ) {
    if (cell->reader != sink->stamp)
      shadow_add_reader(sink->shadow, cell, sink->stamp);
    return;
  }
  add_edge(sink, cell->writer, EDGE_OUTPUT, site.subject);
  add_edge(sink, cell->reader, EDGE_ANTI, site.subject);
  while (cell->older) {
    Readers readers = shadow_pop_readers(sink->shadow, cell);
    for (guint32 n = 0; n < readers.count; n++)
      add_edge(sink, readers.last - n * readers.stride, EDGE_ANTI, site.subject);
  }
  cell->writer = sink->stamp;
  cell->reader = 0;
}
