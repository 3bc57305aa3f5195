/* Goes through a graph's edges in the order of their sinks, a stretch at a time. */
#pragma once

#include "trace/graph.h"

/* The iterations of one run that lie in one row. */
typedef struct {
  guint row;
  guint32 first, count;
  guint32 skipped; /* of the run's, before these */
  const TraceEdge *edges;
  guint edge_count;
} Stretch;

static inline Arrow stretch_arrow(const Stretch *stretch, const TraceEdge *edge, guint32 n) {
  return (Arrow){edge->source + (stretch->skipped + n) * edge->stride, stretch->first + n, edge};
}

/* Starts before a run. `stretch->row` may not be past that of the run's first iteration. */
static inline void stretch_start(Stretch *stretch, const TraceRun *run, const GArray *edges) {
  *stretch =
      (Stretch){.row = stretch->row,
                .first = run->first,
                .edges = run->edge_count ? &g_array_index(edges, TraceEdge, run->first_edge) : NULL,
                .edge_count = run->edge_count};
}

/* False at the end of the run. */
static inline bool stretch_next(Stretch *stretch, const Trace *trace, const TraceRun *run) {
  stretch->skipped += stretch->count;
  stretch->first += stretch->count;
  if (stretch->skipped == run->count)
    return false;
  while (row_end(trace_row(trace, stretch->row)) <= stretch->first)
    stretch->row++;
  stretch->count =
      MIN(run->count - stretch->skipped, row_end(trace_row(trace, stretch->row)) - stretch->first);
  return true;
}

/* Finds the row of an iteration, in a trace that may still grow. */
typedef struct {
  const Trace *trace;
  GArray *rows; /* guint32: for each block of iterations, the row of the first */
} RowIndex;

RowIndex row_index_start(const Trace *trace);
void row_index_clear(RowIndex *index);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RowIndex, row_index_clear)
guint row_index_find(RowIndex *index, guint32 iteration);

typedef void ArrowVisitor(Arrow arrow, const gint64 *distance, void *data);

/* Visits so many of an edge's arrows that the distance of any other lies between those of two
   visited ones. That suffices for every convex question. */
void stretch_each_extreme(RowIndex *index, const Stretch *stretch, const TraceEdge *edge,
                          ArrowVisitor *visit, void *data);
void trace_each_extreme(const Trace *trace, ArrowVisitor *visit, void *data);
