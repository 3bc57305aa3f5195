/* The analyses of an iteration graph, as JSON. */
#include "trace/report.h"

#include "model/verdict.h"
#include "trace/analysis.h"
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

static json_t *counts_json(EdgeCounts counts) {
  json_t *object = json_object();
  for (int kind = 0; kind < EDGE_KINDS; kind++)
    json_object_set_new(object, kind_names[kind], json_integer(counts.of[kind]));
  json_object_set_new(object, "total", json_integer(counts.of[0] + counts.of[1] + counts.of[2]));
  return object;
}

static json_t *edges_json(const Analysis *analysis) {
  const Trace *trace = analysis->trace;
  const EdgeCounts *by_array = analysis->counts;
  EdgeCounts all = {{0}};
  for (guint i = 0; i < trace->arrays->len; i++)
    for (int kind = 0; kind < EDGE_KINDS; kind++)
      all.of[kind] += by_array[i].of[kind];
  json_t *edges = counts_json(all), *arrays = json_object();
  for (guint i = 0; i < trace->arrays->len; i++)
    if (by_array[i].of[0] || by_array[i].of[1] || by_array[i].of[2])
      json_object_set_new(arrays, trace->arrays->pdata[i], counts_json(by_array[i]));
  json_object_set_new(edges, "arrays", arrays);
  return edges;
}

static bool carries_any(const Analysis *analysis, guint loop) {
  return carriers_of_loop(analysis->carriers, loop)->len > 0;
}

static int by_array_and_kind(const void *a, const void *b) {
  const TraceEdge *left = &((const CarriedEdge *)a)->label,
                  *right = &((const CarriedEdge *)b)->label;
  return left->array != right->array ? left->array - right->array : left->kind - right->kind;
}

static json_t *carries_json(const Trace *trace, const GArray *carried) {
  g_autoptr(GArray) sorted = g_array_copy((GArray *)carried);
  g_array_sort(sorted, by_array_and_kind);
  json_t *arrays = json_object();
  for (guint i = 0; i < sorted->len; i++) {
    const TraceEdge *label = &g_array_index(sorted, CarriedEdge, i).label;
    const char *name = trace->arrays->pdata[label->array];
    if (!json_object_get(arrays, name))
      json_object_set_new(arrays, name, json_array());
    json_array_append_new(json_object_get(arrays, name), json_string(kind_names[label->kind]));
  }
  return arrays;
}

/* What the source says of a loop. The loops that a matrix makes have only the outermost's sums. */
static const json_t *fact_of(const Trace *trace, guint loop, const char *key) {
  bool is_remapped = json_object_get(trace->about, "transforms");
  const json_t *facts =
      json_array_get(json_object_get(trace->about, "source"), is_remapped ? 0 : loop);
  return is_remapped && !g_str_equal(key, "accumulators") ? NULL : json_object_get(facts, key);
}

static bool is_listed(const Trace *trace, guint loop, const char *key, const TraceEdge *label) {
  const json_t *names = fact_of(trace, loop, key);
  for (size_t i = 0; i < json_array_size(names); i++)
    if (g_strcmp0(json_string_value(json_array_get(names, i)),
                  trace->arrays->pdata[label->array]) == 0)
      return true;
  return false;
}

/* The example is what most surely forbids threads: not an update, and a flow before the others. A
   sum in a local variable comes last, as its order is kept whatever is asserted. */
static json_t *carrying_json(const Trace *trace, guint loop, const GArray *carried) {
  json_t *reductions = json_array();
  Arrow example = {0};
  int least = G_MAXINT;
  for (guint i = 0; i < carried->len; i++) {
    const CarriedEdge *edge = &g_array_index(carried, CarriedEdge, i);
    int harmlessness = is_listed(trace, loop, "accumulators", &edge->label) +
                       is_listed(trace, loop, "local_accumulators", &edge->label);
    int weight = harmlessness * EDGE_KINDS + edge->label.kind;
    if (weight < least)
      least = weight, example = (Arrow){edge->source, edge->sink, &edge->label};
  }
  json_t *carries = carries_json(trace, carried), *name;
  size_t i;
  json_array_foreach(fact_of(trace, loop, "accumulators"), i, name) {
    if (json_is_string(name) && json_object_get(carries, json_string_value(name)))
      json_array_append(reductions, name);
  }
  LoopKind kind = !carried->len         ? LOOP_PARALLEL
                  : least >= EDGE_KINDS ? LOOP_REDUCTION
                                        : LOOP_SEQUENTIAL;
  return json_pack("{s:s,s:b,s:o,s:o,s:o}", "kind", loop_kind_name(kind), "independent",
                   least >= 2 * EDGE_KINDS, "carries", carries, "reductions", reductions, "example",
                   trace_arrow_json(trace, example));
}

/* Whether it ever ran more than one iteration at a time. */
static bool *find_repeating(const Trace *trace) {
  bool *repeats = g_new0(bool, trace->loops->len);
  for (guint i = 0; i < trace->rows->len; i++) {
    const TraceRow *row = trace_row(trace, i);
    repeats[row->loop] |= row->count > 1;
    if (i == 0)
      continue;
    gint64 last[TRACE_MAX_AXES];
    trace_row_point(trace, i - 1, row->first - 1, last);
    int axis = 0;
    while (last[axis] == trace_origin(trace, i)[axis])
      axis++;
    for (gint64 loop = row->loop; loop >= 0; loop = trace_loop(trace, loop)->parent)
      repeats[loop] |= trace_loop(trace, loop)->axis == axis;
  }
  return repeats;
}

static json_t *loops_json(const Analysis *analysis) {
  const Trace *trace = analysis->trace;
  g_autofree bool *ran = g_new0(bool, trace->loops->len), *repeats = find_repeating(trace);
  for (guint i = 0; i < trace->rows->len; i++)
    for (gint64 loop = trace_row(trace, i)->loop; loop >= 0 && !ran[loop];
         loop = trace_loop(trace, loop)->parent)
      ran[loop] = true;
  json_t *loops = json_array();
  for (guint i = 0; i < trace->loops->len; i++) {
    const TraceLoop *loop = trace_loop(trace, i);
    json_t *object =
        json_pack("{s:i,s:s,s:i,s:b,s:b,s:b,s:b,s:b}", "line", loop->line, "name", loop->name,
                  "depth", loop->depth, "parallel", !carries_any(analysis, i), "ran", ran[i],
                  "repeated", repeats[i], "proven", json_is_true(fact_of(trace, i, "proven")),
                  "asserted", json_is_true(fact_of(trace, i, "asserted")));
    json_object_update_new(object,
                           carrying_json(trace, i, carriers_of_loop(analysis->carriers, i)));
    json_array_append_new(loops, object);
  }
  return loops;
}

/* A statement outside the innermost loops may need a step of its own, as in the data-flow schedule.
 */
static json_t *combination_json(const Analysis *analysis, const bool *is_doall) {
  const Trace *trace = analysis->trace;
  json_t *kinds = json_array();
  bool is_legal = true;
  for (guint i = 0; i < trace->loops->len; i++) {
    json_array_append_new(kinds, json_string(is_doall[i] ? "DOALL" : "DO"));
    is_legal = is_legal && !(is_doall[i] && carries_any(analysis, i));
  }
  guint32 steps = is_legal ? trace_doall_steps(trace, is_doall) : 0;
  steps = MAX(steps, analysis->dataflow.steps);
  return json_pack("{s:o,s:b,s:o?,s:o?}", "loops", kinds, "legal", is_legal, "steps",
                   is_legal ? json_integer(steps) : NULL, "parallelism",
                   is_legal ? json_real((double)trace->count / steps) : NULL);
}

static json_t *combinations_json(const Analysis *analysis) {
  guint loops = analysis->trace->loops->len;
  bool lists_all = loops <= MAX_LOOPS_COMBINED;
  g_autofree bool *is_doall = g_new(bool, loops);
  json_t *list = json_array();
  for (guint choice = 0; choice < (lists_all ? 1U << loops : loops + 2); choice++) {
    for (guint i = 0; i < loops; i++)
      is_doall[i] = lists_all     ? !(choice >> (loops - 1 - i) & 1)
                    : choice == 0 ? !carries_any(analysis, i)
                                  : choice == i + 1;
    json_array_append_new(list, combination_json(analysis, is_doall));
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

static json_t *geometry_json(const Trace *trace, const GArray *distances) {
  json_t *part = json_pack("{s:o}", "distances", matrix_json(distances, trace->axis_count));
  Vector normal = {{0}};
  bool found = distances && trace_find_partition(trace, distances, &normal);
  add_planes(part, trace, "partition", found ? &normal : NULL);
  found = distances && trace_find_wavefront(trace, distances, &normal);
  add_planes(part, trace, "wavefront", found ? &normal : NULL);
  return part;
}

/* `own` is set if the analysis has to be made now. */
static const Analysis *analysis_of(const Trace *trace, Analysis **own) {
  if (trace->analysis)
    return trace->analysis;
  *own = analysis_new(trace);
  analysis_add(*own, trace->runs, trace->edges);
  return *own;
}

json_t *trace_report(const Trace *trace) {
  g_autoptr(Analysis) own = NULL;
  const Analysis *analysis = analysis_of(trace, &own);
  json_t *axes = json_array();
  for (int axis = 0; axis < trace->axis_count; axis++)
    json_array_append_new(axes, json_string(trace->axes[axis].name));
  json_t *report = json_pack("{s:i}", "version", REPORT_VERSION);
  json_object_update(report, trace->about);
  json_object_del(report, "source");
  json_int_t steps = analysis->dataflow.steps;
  json_object_update_new(report, json_pack("{s:o,s:I,s:I,s:f,s:I,s:o,s:o,s:o}", "axes", axes,
                                           "iterations", (json_int_t)trace->count, "steps", steps,
                                           "parallelism", (double)trace->count / (double)steps,
                                           "slices", (json_int_t)analysis->dataflow.slices, "edges",
                                           edges_json(analysis), "loops", loops_json(analysis),
                                           "combinations", combinations_json(analysis)));
  json_object_update_new(report, geometry_json(trace, cone_finish(analysis->cone)));
  trace_report_add_verdict(report);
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
  g_autoptr(Analysis) own = NULL;
  const Analysis *analysis = analysis_of(trace, &own);
  g_autoptr(json_t) counts = edges_json(analysis);
  if (trace->count + json_integer_value(json_object_get(counts, "total")) > REPORT_MAX_LISTED)
    return fail(error, ERROR_INPUT, "at most %d iterations and edges can be listed; use --window",
                REPORT_MAX_LISTED);
  g_autofree guint32 *numbers = g_new(guint32, trace->count);
  json_t *points = json_array(), *steps = json_array(), *slices = json_array();
  for (guint32 i = 0, found = 0; i < trace->count; i++) {
    Placement placement = analysis->dataflow.of[i];
    numbers[i] = placement.slice == i ? found++ : numbers[placement.slice];
    json_array_append_new(points, point_json(trace, i));
    json_array_append_new(steps, json_integer(placement.step));
    json_array_append_new(slices, json_integer(numbers[i]));
  }
  json_object_set_new(report, "graph",
                      json_pack("{s:o,s:o,s:o,s:o}", "points", points, "steps", steps, "slices",
                                slices, "edges", edge_list_json(trace)));
  return true;
}
