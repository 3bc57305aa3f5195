/* Builds the iteration graph. */
#include "trace/graph.h"

#include "support/intern.h"
#include "trace/analysis.h"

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
  analysis_free(trace->analysis);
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

void trace_row_point(const Trace *trace, guint index, guint32 iteration, gint64 *point) {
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
    trace_row_point(trace, trace->rows->len - 1, trace->count - 1, last);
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
  g_clear_pointer(&trace->analysis, analysis_free);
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
  trace_row_point(trace, stretch_of(trace->rows, iteration), iteration, point);
}

const TraceRun *trace_run_of(const Trace *trace, guint32 iteration) {
  return trace_run(trace, stretch_of(trace->runs, iteration));
}
