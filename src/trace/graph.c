/* Builds the iteration graph and walks its progressions. */
#include "trace/graph.h"

#include "support/intern.h"

#include <string.h>

static void place_loops(Trace *trace, bool *has_parts) {
  g_autofree int *children = g_new0(int, trace->loops->len);
  for (guint i = 0; i < trace->loops->len; i++) {
    TraceLoop *loop = trace_loop(trace, i);
    loop->is_innermost = true;
    loop->depth = loop->part = 0;
    if (loop->parent < 0)
      continue;
    trace_loop(trace, loop->parent)->is_innermost = false;
    loop->depth = trace_loop(trace, loop->parent)->depth + 1;
    loop->part = children[loop->parent]++;
    has_parts[loop->depth] |= loop->part > 0;
  }
}

static void name_axis(TraceAxis *axis, const TraceLoop *loop) {
  g_autofree char *name = g_strconcat(loop->direction < 0 ? "-" : "", loop->name, NULL);
  g_auto(GStrv) names = g_strsplit(axis->name ? axis->name : "", "/", 0);
  if (g_strv_contains((const char *const *)names, name))
    return;
  g_autofree char *joined = axis->name ? g_strjoin("/", axis->name, name, NULL) : NULL;
  *axis = (TraceAxis){intern(joined ? joined : name), joined ? axis->line : loop->line, false};
}

static void make_axes(Trace *trace) {
  bool has_parts[TRACE_MAX_DEPTH] = {false};
  place_loops(trace, has_parts);
  for (guint i = 0; i < trace->loops->len; i++) {
    TraceLoop *loop = trace_loop(trace, i);
    const TraceLoop *parent = loop->parent < 0 ? NULL : trace_loop(trace, loop->parent);
    loop->axis = parent ? parent->axis + 1 + has_parts[loop->depth] : 0;
    if (parent && has_parts[loop->depth])
      trace->axes[loop->axis - 1] = (TraceAxis){"part", parent->line, true};
    name_axis(&trace->axes[loop->axis], loop);
    trace->axis_count = MAX(trace->axis_count, loop->axis + 1);
  }
}

Trace *trace_new(const GArray *loops) {
  Trace *trace = g_new0(Trace, 1);
  trace->about = json_object();
  trace->loops = g_array_copy((GArray *)loops);
  trace->arrays = g_ptr_array_new();
  trace->rows = g_array_new(FALSE, FALSE, sizeof(TraceRow));
  trace->origins = g_array_new(FALSE, FALSE, sizeof(gint64));
  trace->runs = g_array_new(FALSE, FALSE, sizeof(TraceRun));
  trace->edges = g_array_new(FALSE, FALSE, sizeof(TraceEdge));
  make_axes(trace);
  return trace;
}

void trace_free(Trace *trace) {
  if (!trace)
    return;
  json_decref(trace->about);
  g_array_unref(trace->loops);
  g_ptr_array_unref(trace->arrays);
  g_array_unref(trace->rows);
  g_array_unref(trace->origins);
  g_array_unref(trace->runs);
  g_array_unref(trace->edges);
  g_free(trace);
}

guint16 trace_array(Trace *trace, const char *name) {
  guint index = trace->arrays->len;
  name = intern(name);
  if (!g_ptr_array_find(trace->arrays, name, &index))
    g_ptr_array_add(trace->arrays, (char *)name);
  return index;
}

gsize trace_bytes(const Trace *trace) {
  return trace->rows->len * sizeof(TraceRow) + trace->origins->len * sizeof(gint64) +
         trace->runs->len * sizeof(TraceRun) + trace->edges->len * sizeof(TraceEdge);
}

static void row_point(const Trace *trace, guint index, guint32 iteration, gint64 *point) {
  const TraceRow *row = trace_row(trace, index);
  const gint64 *origin = trace_origin(trace, index);
  for (int axis = 0; axis < trace->axis_count; axis++)
    point[axis] = origin[axis];
  point[trace_loop(trace, row->loop)->axis] += row->step * (iteration - row->first);
}

bool trace_add_iteration(Trace *trace, int loop, const gint64 *point) {
  if (trace->count > 0) {
    TraceRow *row = trace_row(trace, trace->rows->len - 1);
    gint64 last[TRACE_MAX_AXES];
    row_point(trace, trace->rows->len - 1, trace->count - 1, last);
    int axis = 0;
    while (axis < trace->axis_count && point[axis] == last[axis])
      axis++;
    if (axis == trace->axis_count || point[axis] < last[axis])
      return false;
    gint64 step = point[axis] - last[axis];
    if (loop == row->loop && axis == trace_loop(trace, loop)->axis &&
        (row->count == 1 || step == row->step)) {
      row->step = step;
      row->count++;
      trace->count++;
      return true;
    }
  }
  TraceRow row = {trace->count++, 1, 0, loop};
  g_array_append_val(trace->rows, row);
  g_array_append_vals(trace->origins, point, trace->axis_count);
  return true;
}

bool edge_same_label(const TraceEdge *a, const TraceEdge *b) {
  return a->array == b->array && a->kind == b->kind && a->depth == b->depth;
}

/* Whether these are the edges that a run's pattern gives the iteration after it. */
static bool trace_run_predicts(const Trace *trace, const TraceRun *run, const TraceEdge *edges,
                               guint count) {
  if (count != run->edge_count)
    return false;
  for (guint i = 0; i < count; i++) {
    const TraceEdge *pattern = trace_edge(trace, run->first_edge + i);
    if (edges[i].source != pattern->source + run->count * pattern->stride ||
        !edge_same_label(&edges[i], pattern))
      return false;
  }
  return true;
}

void trace_add_edges(Trace *trace, const TraceEdge *edges, guint count) {
  TraceRun *run = trace->runs->len ? trace_run(trace, trace->runs->len - 1) : NULL;
  if (run && run->count == 1 && run->edge_count == count)
    for (guint i = 0; i < count; i++) {
      TraceEdge *pattern = trace_edge(trace, run->first_edge + i);
      pattern->stride = edges[i].source - pattern->source;
    }
  if (run && trace_run_predicts(trace, run, edges, count)) {
    run->count++;
    return;
  }
  TraceRun next = {trace->count - 1, 1, trace->edges->len, count};
  g_array_append_val(trace->runs, next);
  g_array_append_vals(trace->edges, edges, count);
}

bool trace_privatize(Trace *trace, const char *name, GError **error) {
  guint array, kept = 0;
  if (!g_ptr_array_find(trace->arrays, intern(name), &array))
    return fail(error, ERROR_USAGE, "--private: the nest touches nothing called '%s'", name);
  json_t *names = json_array();
  json_array_extend(names, json_object_get(trace->about, "private"));
  json_array_append_new(names, json_string(name));
  json_object_set_new(trace->about, "private", names);
  for (guint i = 0; i < trace->runs->len; i++) {
    TraceRun *run = trace_run(trace, i);
    guint first = kept;
    for (guint e = run->first_edge; e < run->first_edge + run->edge_count; e++)
      if (trace_edge(trace, e)->array != array || trace_edge(trace, e)->kind == EDGE_FLOW)
        *trace_edge(trace, kept++) = *trace_edge(trace, e);
    run->first_edge = first;
    run->edge_count = kept - first;
  }
  g_array_set_size(trace->edges, kept);
  return true;
}

/* Rows and runs both begin with their first iteration. */
static guint stretch_of(const GArray *stretches, guint32 iteration) {
  gsize size = g_array_get_element_size((GArray *)stretches);
  guint low = 0, high = stretches->len;
  while (high - low > 1) {
    guint middle = low + (high - low) / 2;
    if (*(const guint32 *)(stretches->data + middle * size) <= iteration)
      low = middle;
    else
      high = middle;
  }
  return low;
}

void trace_point(const Trace *trace, guint32 iteration, gint64 *point) {
  row_point(trace, stretch_of(trace->rows, iteration), iteration, point);
}

const TraceRun *trace_run_of(const Trace *trace, guint32 iteration) {
  return trace_run(trace, stretch_of(trace->runs, iteration));
}

typedef struct {
  const Trace *trace;
  guint32 *hints; /* for each block of iterations, the row of the first */
  int shift;      /* log2 of a block's size */
  ArrowVisitor *visit;
  void *data;
} Walk;

static guint32 row_end(const TraceRow *row) { return row->first + row->count; }

static guint walk_row_of(const Walk *walk, guint32 iteration) {
  guint index = walk->hints[iteration >> walk->shift];
  while (row_end(trace_row(walk->trace, index)) <= iteration)
    index++;
  return index;
}

static void walk_visit(const Walk *walk, Arrow arrow, guint source_row, guint sink_row) {
  const Trace *trace = walk->trace;
  const TraceRow *from = trace_row(trace, source_row), *to = trace_row(trace, sink_row);
  const gint64 *start = trace_origin(trace, source_row), *end = trace_origin(trace, sink_row);
  gint64 distance[TRACE_MAX_AXES];
  for (int axis = 0; axis < trace->axis_count; axis++)
    distance[axis] = end[axis] - start[axis];
  distance[trace_loop(trace, to->loop)->axis] += to->step * (arrow.sink - to->first);
  distance[trace_loop(trace, from->loop)->axis] -= from->step * (arrow.source - from->first);
  walk->visit(arrow, distance, (int)to->loop, walk->data);
}

/* While both ends stay in their rows, the distance is an affine function of the sink. */
static void walk_edge(const Walk *walk, const TraceRun *run, const TraceEdge *edge) {
  gint32 stride = (gint32)edge->stride;
  for (guint32 n = 0; n < run->count; n++) {
    Arrow arrow = {edge->source + n * edge->stride, run->first + n, edge};
    guint source_row = walk_row_of(walk, arrow.source), sink_row = walk_row_of(walk, arrow.sink);
    const TraceRow *from = trace_row(walk->trace, source_row);
    walk_visit(walk, arrow, source_row, sink_row);
    guint32 more = MIN(run->count - n, row_end(trace_row(walk->trace, sink_row)) - arrow.sink) - 1;
    if (more && stride) {
      guint32 room = stride > 0 ? row_end(from) - 1 - arrow.source : arrow.source - from->first;
      more = MIN(more, room / (guint32)ABS(stride));
    }
    if (more)
      walk_visit(walk, (Arrow){arrow.source + more * edge->stride, arrow.sink + more, edge},
                 source_row, sink_row);
    n += more;
  }
}

/* An irregular edge costs three cache misses, which are started in two stages. */
static void walk_prefetch(const Walk *walk, guint edge) {
  enum { NEAR = 12, FAR = 24 };
  const Trace *trace = walk->trace;
  if (edge + FAR >= trace->edges->len)
    return;
  __builtin_prefetch(&walk->hints[trace_edge(trace, edge + FAR)->source >> walk->shift]);
  guint row = walk->hints[trace_edge(trace, edge + NEAR)->source >> walk->shift];
  __builtin_prefetch(trace_row(trace, row));
  __builtin_prefetch(trace_origin(trace, row));
}

void trace_each_extreme(const Trace *trace, ArrowVisitor *visit, void *data) {
  int shift = (int)g_bit_storage(trace->count / MAX(trace->rows->len, 1)) - 1;
  g_autofree guint32 *hints = g_new(guint32, (trace->count >> shift) + 1);
  for (guint32 block = 0, row = 0; block << shift < trace->count; block++) {
    while (row_end(trace_row(trace, row)) <= block << shift)
      row++;
    hints[block] = row;
  }
  const Walk walk = {trace, hints, shift, visit, data};
  for (guint i = 0; i < trace->runs->len; i++) {
    const TraceRun *run = trace_run(trace, i);
    for (guint e = 0; e < run->edge_count; e++) {
      walk_prefetch(&walk, run->first_edge + e);
      walk_edge(&walk, run, trace_edge(trace, run->first_edge + e));
    }
  }
}
