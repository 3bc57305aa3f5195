/* Re-maps a recorded graph by a matrix, as if the transformed program had been run. */
#include "trace/transform.h"

#include "support/intern.h"
#include "trace/report.h"
#include "trace/walk.h"

typedef struct {
  const Trace *trace;
  int width;
  Vector columns[TRACE_MAX_AXES];
  Arrow reversed;
  gint64 *points; /* the new point of each iteration */
} Mapping;

static void find_reversed(Arrow arrow, const gint64 *distance, void *data) {
  Mapping *mapping = data;
  Wide lead = 0;
  for (int axis = 0; axis < mapping->width && lead == 0; axis++)
    lead = dot(distance, mapping->columns[axis].at, mapping->width);
  if (lead < 0 && !mapping->reversed.label)
    mapping->reversed = arrow;
}

static gint64 *new_point(const Mapping *mapping, guint32 iteration) {
  return mapping->points + (gsize)iteration * mapping->width;
}

static bool map_points(Mapping *mapping, GError **error) {
  for (guint32 i = 0; i < mapping->trace->count; i++) {
    gint64 point[TRACE_MAX_AXES];
    trace_point(mapping->trace, i, point);
    for (int axis = 0; axis < mapping->width; axis++) {
      Wide coordinate = dot(point, mapping->columns[axis].at, mapping->width);
      if (ABS(coordinate) > TRACE_MAX_COORDINATE)
        return fail(error, ERROR_INPUT, "the matrix makes coordinates larger than 2^50");
      new_point(mapping, i)[axis] = (gint64)coordinate;
    }
  }
  return true;
}

static bool check_order(Mapping *mapping, GError **error) {
  const Trace *trace = mapping->trace;
  trace_each_extreme(trace, find_reversed, mapping);
  Arrow arrow = mapping->reversed;
  if (!arrow.label)
    return true;
  g_autoptr(json_t) edge = trace_arrow_json(trace, arrow);
  g_autofree char *before = trace_arrow_text(edge, NULL);
  g_autofree char *source = vector_text(new_point(mapping, arrow.source), mapping->width);
  g_autofree char *sink = vector_text(new_point(mapping, arrow.sink), mapping->width);
  return fail(error, ERROR_INPUT,
              "the matrix is illegal: it reverses the %s.\n"
              "The source would become %s and run after the sink, %s.",
              before, source, sink);
}

static int compare_points(const void *a, const void *b, void *data) {
  const Mapping *mapping = data;
  const gint64 *left = new_point(mapping, *(const guint32 *)a);
  const gint64 *right = new_point(mapping, *(const guint32 *)b);
  for (int axis = 0; axis < mapping->width; axis++)
    if (left[axis] != right[axis])
      return left[axis] < right[axis] ? -1 : 1;
  return 0;
}

static Trace *empty_like(const Trace *trace, const GArray *matrix) {
  g_autoptr(GArray) loops = g_array_new(FALSE, FALSE, sizeof(TraceLoop));
  for (int axis = 0; axis < trace->axis_count; axis++) {
    g_autofree char *name = g_strdup_printf("c%d", axis + 1);
    TraceLoop loop = {
        .name = intern(name), .line = trace->axes[axis].line, .parent = axis - 1, .direction = 1};
    g_array_append_val(loops, loop);
  }
  Trace *result = trace_new(loops);
  g_ptr_array_extend(result->arrays, trace->arrays, NULL, NULL);
  json_object_update(result->about, trace->about);
  json_t *matrices = json_array();
  json_array_extend(matrices, json_object_get(trace->about, "transforms"));
  json_array_append_new(matrices, matrix_json(matrix, trace->axis_count));
  json_object_set_new(result->about, "transforms", matrices);
  return result;
}

static void copy_in_new_order(const Mapping *mapping, Trace *result) {
  const Trace *trace = mapping->trace;
  g_autoptr(GArray) order = g_array_sized_new(FALSE, FALSE, sizeof(guint32), trace->count);
  for (guint32 i = 0; i < trace->count; i++)
    g_array_append_val(order, i);
  g_array_sort_with_data(order, compare_points, (void *)mapping);
  g_autofree guint32 *position = g_new(guint32, trace->count);
  g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(TraceEdge));
  for (guint32 i = 0; i < trace->count; i++) {
    guint32 old = g_array_index(order, guint32, i);
    position[old] = i;
    const TraceRun *run = trace_run_of(trace, old);
    g_array_set_size(edges, run->edge_count);
    for (guint e = 0; e < run->edge_count; e++) {
      const TraceEdge *edge = trace_edge(trace, run->first_edge + e);
      g_array_index(edges, TraceEdge, e) =
          (TraceEdge){position[edge->source + (old - run->first) * edge->stride], 0, edge->array,
                      edge->kind, mapping->width};
    }
    trace_add_iteration(result, mapping->width - 1, new_point(mapping, old));
    trace_add_edges(result, (const TraceEdge *)edges->data, edges->len);
  }
}

static bool check_size(const Trace *trace, const GArray *matrix, GError **error) {
  g_autoptr(isl_ctx) ctx = budget_context_new();
  g_autoptr(isl_mat) mat = matrix_to_isl(ctx, matrix, trace->axis_count);
  if (isl_mat_rank(mat) < trace->axis_count)
    return fail(error, ERROR_INPUT,
                "the matrix is singular: it would put different iterations on one point");
  if (trace->axis_count > TRACE_MAX_DEPTH)
    return fail(error, ERROR_INPUT, "a matrix can have at most %d rows; use --depth",
                TRACE_MAX_DEPTH);
  return trace->count <= TRANSFORM_MAX_ITERATIONS ||
         fail(error, ERROR_INPUT, "a matrix can re-map at most %d iterations; use --window",
              TRANSFORM_MAX_ITERATIONS);
}

Trace *trace_transform(const Trace *trace, const GArray *matrix, GError **error) {
  if (!check_size(trace, matrix, error))
    return NULL;
  g_autofree gint64 *points = g_new(gint64, (gsize)trace->count * trace->axis_count);
  Mapping mapping = {.trace = trace, .width = trace->axis_count, .points = points};
  for (int row = 0; row < mapping.width; row++)
    for (int column = 0; column < mapping.width; column++)
      mapping.columns[column].at[row] = matrix_row(matrix, row)[column];
  if (!map_points(&mapping, error) || !check_order(&mapping, error))
    return NULL;
  Trace *result = empty_like(trace, matrix);
  copy_in_new_order(&mapping, result);
  return result;
}
