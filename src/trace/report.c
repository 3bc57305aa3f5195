/* The analyses of an iteration graph, as JSON. */
#include "trace/report.h"

#include "trace/cone.h"
#include "trace/dataflow.h"
#include "trace/doall.h"
#include "trace/planes.h"

/* Past this many loops, the combinations that are listed are none, each alone, and all. */
enum { REPORT_VERSION = 1, MAX_LOOPS_COMBINED = 10 };

static const char *const kind_names[EDGE_KINDS] = {"flow", "anti", "output"};

json_t *names_json(const GPtrArray *names) {
  json_t *list = json_array();
  for (guint i = 0; i < names->len; i++)
    json_array_append_new(list, json_string(names->pdata[i]));
  return list;
}

static json_t *point_json(const Trace *trace, guint32 iteration) {
  gint64 point[TRACE_MAX_AXES];
  trace_point(trace, iteration, point);
  return vector_json(point, trace->axis_count);
}

json_t *trace_arrow_json(const Trace *trace, Arrow arrow) {
  if (!arrow.label)
    return json_null();
  return json_pack("{s:s,s:s,s:o,s:o}", "kind", kind_names[arrow.label->kind], "array",
                   trace->arrays->pdata[arrow.label->array], "source",
                   point_json(trace, arrow.source), "sink", point_json(trace, arrow.sink));
}

typedef struct {
  json_int_t of[EDGE_KINDS];
} EdgeCounts;

static json_t *counts_json(EdgeCounts counts) {
  json_t *object = json_object();
  for (int kind = 0; kind < EDGE_KINDS; kind++)
    json_object_set_new(object, kind_names[kind], json_integer(counts.of[kind]));
  json_object_set_new(object, "total", json_integer(counts.of[0] + counts.of[1] + counts.of[2]));
  return object;
}

static json_t *edges_json(const Trace *trace) {
  g_autofree EdgeCounts *by_array = g_new0(EdgeCounts, trace->arrays->len + 1);
  EdgeCounts all = {{0}};
  for (guint i = 0; i < trace->runs->len; i++) {
    const TraceRun *run = trace_run(trace, i);
    for (guint e = 0; e < run->edge_count; e++) {
      const TraceEdge *edge = trace_edge(trace, run->first_edge + e);
      by_array[edge->array].of[edge->kind] += run->count;
      all.of[edge->kind] += run->count;
    }
  }
  json_t *edges = counts_json(all), *arrays = json_object();
  for (guint i = 0; i < trace->arrays->len; i++)
    if (by_array[i].of[0] || by_array[i].of[1] || by_array[i].of[2])
      json_object_set_new(arrays, trace->arrays->pdata[i], counts_json(by_array[i]));
  json_object_set_new(edges, "arrays", arrays);
  return edges;
}

static json_t *carries_json(const Trace *trace, const Carried *carried) {
  json_t *arrays = json_object();
  for (guint i = 0; i < trace->arrays->len; i++) {
    g_autoptr(json_t) kinds = json_array();
    for (int kind = 0; kind < EDGE_KINDS; kind++)
      if (g_array_index(carried->arrays, guint8, i) >> kind & 1)
        json_array_append_new(kinds, json_string(kind_names[kind]));
    if (json_array_size(kinds))
      json_object_set(arrays, trace->arrays->pdata[i], kinds);
  }
  return arrays;
}

static json_t *loops_json(const Trace *trace, const GArray *all_carried) {
  g_autofree bool *ran = g_new0(bool, trace->loops->len);
  for (guint i = 0; i < trace->rows->len; i++)
    for (gint64 loop = trace_row(trace, i)->loop; loop >= 0 && !ran[loop];
         loop = trace_loop(trace, loop)->parent)
      ran[loop] = true;
  json_t *loops = json_array();
  for (guint i = 0; i < trace->loops->len; i++) {
    const TraceLoop *loop = trace_loop(trace, i);
    const Carried *carried = &g_array_index(all_carried, Carried, i);
    json_array_append_new(loops, json_pack("{s:i,s:s,s:i,s:b,s:b,s:o,s:o}", "line", loop->line,
                                           "name", loop->name, "depth", loop->depth, "parallel",
                                           !carried->example.label, "ran", ran[i], "carries",
                                           carries_json(trace, carried), "example",
                                           trace_arrow_json(trace, carried->example)));
  }
  return loops;
}

/* A statement outside the innermost loops may need a step of its own, which `fewest` includes. */
static json_t *combination_json(const Trace *trace, const GArray *carried, const bool *is_doall,
                                guint32 fewest) {
  json_t *kinds = json_array();
  bool is_legal = true;
  for (guint i = 0; i < carried->len; i++) {
    json_array_append_new(kinds, json_string(is_doall[i] ? "DOALL" : "DO"));
    is_legal = is_legal && !(is_doall[i] && g_array_index(carried, Carried, i).example.label);
  }
  guint32 steps = is_legal ? trace_doall_steps(trace, is_doall) : 0;
  steps = MAX(steps, fewest);
  return json_pack("{s:o,s:b,s:o?,s:o?}", "loops", kinds, "legal", is_legal, "steps",
                   is_legal ? json_integer(steps) : NULL, "parallelism",
                   is_legal ? json_real((double)trace->count / steps) : NULL);
}

static json_t *combinations_json(const Trace *trace, const GArray *carried, guint32 fewest) {
  guint loops = carried->len;
  bool lists_all = loops <= MAX_LOOPS_COMBINED;
  g_autofree bool *is_doall = g_new(bool, loops);
  json_t *list = json_array();
  for (guint choice = 0; choice < (lists_all ? 1U << loops : loops + 2); choice++) {
    for (guint i = 0; i < loops; i++)
      is_doall[i] = lists_all     ? !(choice >> (loops - 1 - i) & 1)
                    : choice == 0 ? !g_array_index(carried, Carried, i).example.label
                                  : choice == i + 1;
    json_array_append_new(list, combination_json(trace, carried, is_doall, fewest));
  }
  return list;
}

static json_t *completion_json(const Trace *trace, const gint64 *normal) {
  g_autoptr(GArray) matrix = plane_complete(normal, trace->axis_count);
  return matrix_json(matrix, trace->axis_count);
}

static void add_planes(json_t *report, const Trace *trace, const char *name, const Vector *normal) {
  g_autofree char *count = g_strconcat(name, "_planes", NULL);
  g_autofree char *matrix = g_strconcat(name, "_matrix", NULL);
  json_object_update_new(
      report, json_pack("{s:o?,s:o?,s:o?}", name,
                        normal ? vector_json(normal->at, trace->axis_count) : NULL, count,
                        normal ? json_integer(trace_plane_count(trace, normal->at)) : NULL, matrix,
                        normal ? completion_json(trace, normal->at) : NULL));
}

static gpointer geometry_json(gpointer data) {
  const Trace *trace = data;
  g_autoptr(GArray) distances = trace_distances(trace);
  json_t *part = json_pack("{s:o}", "distances", matrix_json(distances, trace->axis_count));
  Vector normal = {{0}};
  bool found = distances && trace_find_partition(trace, distances, &normal);
  add_planes(part, trace, "partition", found ? &normal : NULL);
  found = distances && trace_find_wavefront(trace, distances, &normal);
  add_planes(part, trace, "wavefront", found ? &normal : NULL);
  return part;
}

static gpointer slices_json(gpointer data) {
  const Trace *trace = data;
  g_autofree guint32 *room = g_new(guint32, trace->count);
  return json_integer(trace_slices(trace, room));
}

static gpointer dataflow_json(gpointer data) {
  const Trace *trace = data;
  GThread *slices = g_thread_new("slices", slices_json, data);
  g_autofree guint32 *room = g_new(guint32, trace->count);
  json_int_t steps = trace_steps(trace, room);
  return json_pack("{s:I,s:I,s:f,s:o}", "iterations", (json_int_t)trace->count, "steps", steps,
                   "parallelism", (double)trace->count / (double)steps, "slices",
                   g_thread_join(slices));
}

json_t *trace_report(const Trace *trace) {
  GThread *dataflow = g_thread_new("dataflow", dataflow_json, (gpointer)trace);
  GThread *geometry = g_thread_new("geometry", geometry_json, (gpointer)trace);
  g_autoptr(GArray) carried = trace_carried(trace);
  json_t *axes = json_array();
  for (int axis = 0; axis < trace->axis_count; axis++)
    json_array_append_new(axes, json_string(trace->axes[axis].name));
  json_t *report = json_pack("{s:i}", "version", REPORT_VERSION);
  json_object_update(report, trace->about);
  json_object_set_new(report, "axes", axes);
  json_object_update_new(report, g_thread_join(dataflow));
  guint32 steps = json_integer_value(json_object_get(report, "steps"));
  json_object_set_new(report, "edges", edges_json(trace));
  json_object_set_new(report, "loops", loops_json(trace, carried));
  json_object_set_new(report, "combinations", combinations_json(trace, carried, steps));
  json_object_update_new(report, g_thread_join(geometry));
  return report;
}

bool trace_report_add_plane(json_t *report, const Trace *trace, const char *text, GError **error) {
  g_autoptr(GArray) given = matrix_parse(trace, "--plane", text, 1, error);
  if (!given)
    return false;
  gint64 *normal = matrix_row(given, 0);
  if (dot(normal, normal, trace->axis_count) == 0)
    return fail(error, ERROR_USAGE, "--plane needs a number that is not 0");
  Crossings crossings = trace_crossings(trace, normal);
  const char *verdict = crossings_verdict(&crossings);
  json_t *plane =
      json_pack("{s:o,s:s,s:I,s:o,s:o,s:o}", "normal", vector_json(normal, trace->axis_count),
                "verdict", verdict, "planes", (json_int_t)trace_plane_count(trace, normal),
                "within", trace_arrow_json(trace, crossings.within), "forward",
                trace_arrow_json(trace, crossings.forward), "backward",
                trace_arrow_json(trace, crossings.backward));
  for (int axis = 0; crossings.backward.label && axis < trace->axis_count; axis++)
    normal[axis] = -normal[axis];
  json_object_set_new(plane, "matrix",
                      g_str_equal(verdict, "neither") ? json_null()
                                                      : completion_json(trace, normal));
  json_object_set_new(report, "plane", plane);
  return true;
}

static json_t *numbers_json(const guint32 *numbers, guint32 count) {
  json_t *list = json_array();
  for (guint32 i = 0; i < count; i++)
    json_array_append_new(list, json_integer(numbers[i]));
  return list;
}

static json_t *edge_list_json(const Trace *trace) {
  json_t *list = json_array();
  for (guint i = 0; i < trace->runs->len; i++) {
    const TraceRun *run = trace_run(trace, i);
    for (guint32 n = 0; n < run->count; n++)
      for (guint e = 0; e < run->edge_count; e++) {
        const TraceEdge *edge = trace_edge(trace, run->first_edge + e);
        json_array_append_new(list, json_pack("[i,i,s,s]", edge->source + n * edge->stride,
                                              run->first + n, kind_names[edge->kind],
                                              trace->arrays->pdata[edge->array]));
      }
  }
  return list;
}

bool trace_report_add_graph(json_t *report, const Trace *trace, GError **error) {
  g_autoptr(json_t) counts = edges_json(trace);
  if (trace->count + json_integer_value(json_object_get(counts, "total")) > REPORT_MAX_LISTED)
    return fail(error, ERROR_INPUT, "at most %d iterations and edges can be listed; use --window",
                REPORT_MAX_LISTED);
  g_autofree guint32 *steps = g_new(guint32, trace->count), *slices = g_new(guint32, trace->count);
  trace_steps(trace, steps);
  trace_slices(trace, slices);
  json_t *points = json_array();
  for (guint32 i = 0, found = 0; i < trace->count; i++) {
    json_array_append_new(points, point_json(trace, i));
    slices[i] = slices[i] == i ? found++ : slices[slices[i]];
  }
  json_object_set_new(
      report, "graph",
      json_pack("{s:o,s:o,s:o,s:o}", "points", points, "steps", numbers_json(steps, trace->count),
                "slices", numbers_json(slices, trace->count), "edges", edge_list_json(trace)));
  return true;
}
