#include "trace/walk.h"

enum { BLOCK_SHIFT = 6 };

RowIndex row_index_start(const Trace *trace) {
  return (RowIndex){trace, g_array_new(FALSE, FALSE, sizeof(guint32))};
}

void row_index_clear(RowIndex *index) { g_array_unref(index->rows); }

guint row_index_find(RowIndex *index, guint32 iteration) {
  GArray *rows = index->rows;
  while (rows->len <= iteration >> BLOCK_SHIFT) {
    guint32 row = rows->len ? g_array_index(rows, guint32, rows->len - 1) : 0;
    while (row_end(trace_row(index->trace, row)) <= rows->len << BLOCK_SHIFT)
      row++;
    g_array_append_val(rows, row);
  }
  guint row = g_array_index(rows, guint32, iteration >> BLOCK_SHIFT);
  while (row_end(trace_row(index->trace, row)) <= iteration)
    row++;
  return row;
}

static void visit_arrow(const Trace *trace, Arrow arrow, guint source_row, guint sink_row,
                        ArrowVisitor *visit, void *data) {
  const TraceRow *from = trace_row(trace, source_row), *to = trace_row(trace, sink_row);
  const gint64 *start = trace_origin(trace, source_row), *end = trace_origin(trace, sink_row);
  gint64 distance[TRACE_MAX_AXES];
  for (int axis = 0; axis < trace->axis_count; axis++)
    distance[axis] = end[axis] - start[axis];
  distance[trace_loop(trace, to->loop)->axis] += to->step * (arrow.sink - to->first);
  distance[trace_loop(trace, from->loop)->axis] -= from->step * (arrow.source - from->first);
  visit(arrow, distance, data);
}

/* While both ends stay in their rows, the distance is an affine function of the sink. */
void stretch_each_extreme(RowIndex *index, const Stretch *stretch, const TraceEdge *edge,
                          ArrowVisitor *visit, void *data) {
  const Trace *trace = index->trace;
  gint32 stride = (gint32)edge->stride;
  for (guint32 n = 0; n < stretch->count; n++) {
    Arrow arrow = stretch_arrow(stretch, edge, n);
    guint source_row = row_index_find(index, arrow.source);
    const TraceRow *from = trace_row(trace, source_row);
    visit_arrow(trace, arrow, source_row, stretch->row, visit, data);
    guint32 more = stretch->count - n - 1;
    if (more && stride) {
      guint32 room = stride > 0 ? row_end(from) - 1 - arrow.source : arrow.source - from->first;
      more = MIN(more, room / (guint32)ABS((gint64)stride));
    }
    n += more;
    if (more)
      visit_arrow(trace, stretch_arrow(stretch, edge, n), source_row, stretch->row, visit, data);
  }
}

void trace_each_extreme(const Trace *trace, ArrowVisitor *visit, void *data) {
  g_auto(RowIndex) index = row_index_start(trace);
  Stretch stretch = {0};
  for (guint i = 0; i < trace->runs->len; i++) {
    const TraceRun *run = trace_run(trace, i);
    for (stretch_start(&stretch, run, trace->edges); stretch_next(&stretch, trace, run);)
      for (guint e = 0; e < stretch.edge_count; e++)
        stretch_each_extreme(&index, &stretch, &stretch.edges[e], visit, data);
  }
}
