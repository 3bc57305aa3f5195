/* Runs a nest's instances on cells that hold only who last wrote and read them. */
#include "workbench/space.h"

#include "support/intern.h"
#include "trace/dataflow.h"
#include "transform/formula.h"
#include "transform/parts.h"

enum { MAX_INSTANCES = 3 * MAX_DRAWN_ITERATIONS, SMALLEST_SWEPT = 3, LARGEST_SWEPT = 10 };

typedef struct {
  gint64 writer;   /* an iteration, or -1 */
  GArray *readers; /* guint32: since then */
} Cell;

typedef struct {
  const Plan *plan;
  Axes axes;
  Trace *trace;
  GHashTable *cells;   /* by array and subscripts */
  GHashTable *inexact; /* Array */
  GArray *edges;       /* into the last iteration */
} Builder;

static void cell_free(Cell *cell) {
  g_array_unref(cell->readers);
  g_free(cell);
}

Axes axes_of_nest(const Plan *plan, Nest nest) {
  Axes axes = {.parts = g_malloc0_n(plan->pieces->len, sizeof *axes.parts)};
  bool has_parts[MAX_LEVELS + 1] = {0};
  int depth = plan_piece(plan, nest.first)->depth;
  for (guint p = nest.first + 1; p < nest.end; p++) {
    const Piece *previous = plan_piece(plan, p - 1), *piece = plan_piece(plan, p);
    depth = MAX(depth, piece->depth);
    int common = pieces_common_depth(previous, piece);
    memcpy(axes.parts[p], axes.parts[p - 1], (common + 1) * sizeof(int));
    if (previous->depth > common || piece->depth > common) {
      axes.parts[p][common]++;
      has_parts[common] = true;
    }
  }
  for (int level = 0; level < depth; level++) {
    if (has_parts[level])
      axes.list[axes.count++] = (Axis){level, true};
    axes.list[axes.count++] = (Axis){level, false};
  }
  return axes;
}

static void add_axis(GArray *loops, json_t *roles, const char *name, const char *role) {
  g_autofree char *valid = g_utf8_make_valid(name, -1);
  TraceLoop loop = {.name = intern(valid), .parent = (int)loops->len - 1, .direction = 1};
  g_array_append_val(loops, loop);
  json_array_append_new(roles, json_string(role));
}

Trace *space_frame(const Plan *plan, Nest nest, GError **error) {
  g_auto(Axes) axes = axes_of_nest(plan, nest);
  if (axes.count > TRACE_MAX_DEPTH) {
    fail(error, ERROR_INPUT, "at most %d axes can be shown", TRACE_MAX_DEPTH);
    return NULL;
  }
  g_autoptr(GArray) loops = g_array_new(FALSE, FALSE, sizeof(TraceLoop));
  json_t *roles = json_array();
  guint deepest = nest.first;
  while (plan_piece(plan, deepest)->depth <= axes.list[axes.count - 1].level)
    deepest++;
  for (const Axis *axis = axes.list; axis < axes.list + axes.count; axis++) {
    if (axis->is_part) {
      add_axis(loops, roles, "part", "part");
      continue;
    }
    const PlanLoop *loop = plan_piece(plan, deepest)->loops[axis->level];
    g_autofree char *formula = formula_of_loop(plan, plan_nest(plan, deepest, axis->level));
    g_autofree char *term = g_strdup_printf(strchr(formula, ' ') ? "(%s)" : "%s", formula);
    add_axis(loops, roles, loop->tile || loop->is_wavefront ? loop_label(loop) : term,
             loop->is_wavefront ? "wave"
             : loop->tile       ? "tile"
                                : "loop");
  }
  Trace *trace = trace_new(loops);
  json_object_set_new(trace->about, "roles", roles);
  return trace;
}

static void add_edge(Builder *builder, gint64 source, const Array *array, EdgeKind kind) {
  if (source < 0 || source == builder->trace->count - 1)
    return;
  TraceEdge edge = {source, 0, trace_array(builder->trace, array->name), kind,
                    builder->trace->axis_count};
  for (guint i = builder->edges->len; i-- > 0;) {
    const TraceEdge *known = &g_array_index(builder->edges, TraceEdge, i);
    if (known->source == edge.source && edge_same_label(known, &edge))
      return;
  }
  g_array_append_val(builder->edges, edge);
}

static void run_touch(Builder *builder, const Touch *touch, const Instance *instance) {
  const Array *array = touch->access->array;
  g_autofree char *subscripts =
      g_hash_table_contains(builder->inexact, array) ? NULL : touch_cell_text(touch, instance, 0);
  g_autofree char *key = g_strdup_printf("%p%s", (void *)array, subscripts ? subscripts : "");
  Cell *cell = g_hash_table_lookup(builder->cells, key);
  if (!cell) {
    cell = g_memdup2(&(Cell){-1, g_array_new(FALSE, FALSE, sizeof(guint32))}, sizeof(Cell));
    g_hash_table_insert(builder->cells, g_steal_pointer(&key), cell);
  }
  guint32 now = builder->trace->count - 1;
  add_edge(builder, cell->writer, array, touch->access->is_write ? EDGE_OUTPUT : EDGE_FLOW);
  if (!touch->access->is_write) {
    g_array_append_val(cell->readers, now);
    return;
  }
  for (guint i = 0; i < cell->readers->len; i++)
    add_edge(builder, g_array_index(cell->readers, guint32, i), array, EDGE_ANTI);
  g_array_set_size(cell->readers, 0);
  cell->writer = now;
}

static void place(const Builder *builder, const Instance *instance, gint64 *point) {
  for (int i = 0; i < builder->axes.count; i++) {
    Axis axis = builder->axes.list[i];
    point[i] = axis.is_part ? builder->axes.parts[instance->of->index][axis.level]
                            : (gint64)CLAMP(instance->counters[axis.level], -TRACE_MAX_COORDINATE,
                                            TRACE_MAX_COORDINATE);
  }
}

static void run_all(Builder *builder, const GArray *instances) {
  const Instance *all = (Instance *)instances->data;
  Trace *trace = builder->trace;
  for (guint i = 0; i < instances->len; i++)
    for_each (Touch, touch, all[i].of->touches)
      if (!touch->subscripts && touch->access->array->is_written)
        g_hash_table_add(builder->inexact, touch->access->array);
  for (guint i = 0; i < instances->len;) {
    gint64 point[TRACE_MAX_AXES] = {0}, next[TRACE_MAX_AXES] = {0};
    place(builder, &all[i], point);
    trace_add_iteration(trace, trace->axis_count - 1, point);
    g_array_set_size(builder->edges, 0);
    do {
      for_each (Touch, touch, all[i].of->touches)
        if (touch->access->array->is_written)
          run_touch(builder, touch, &all[i]);
      if (++i < instances->len)
        place(builder, &all[i], next);
    } while (i < instances->len && !memcmp(point, next, sizeof point));
    trace_add_edges(trace, (TraceEdge *)builder->edges->data, builder->edges->len);
  }
  json_t *inexact = json_array();
  for_each (Array, array, builder->plan->scop->arrays)
    if (g_hash_table_contains(builder->inexact, array))
      json_array_append_new(inexact, json_from_text(array->name));
  json_object_set_new(trace->about, "inexact", inexact);
}

static double longest_cuttable(const Plan *plan, Nest nest, const Sizes *sizes,
                               IterationWindow window) {
  double longest = 0;
  for (guint p = nest.first; p < nest.end; p++) {
    const Statement *statement = plan_piece(plan, p)->statement;
    for (int d = 0; d < statement->depth; d++)
      if (window_cuts(window, statement, d))
        longest = MAX(longest, interval_length(sizes->iterators[statement->index][d]));
  }
  return longest;
}

Trace *space_of_nest(const Plan *plan, Nest nest, const Sizes *sizes, IterationWindow window,
                     GError **error) {
  g_autoptr(GArray) instances = instances_list(plan, nest, sizes, window, MAX_INSTANCES, error);
  if (!instances ||
      (!instances->len && !fail(error, ERROR_INPUT, "no iteration runs at these sizes")))
    return NULL;
  g_autoptr(GHashTable) inexact = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) cells =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)cell_free);
  g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(TraceEdge));
  g_autoptr(Trace) trace = space_frame(plan, nest, error);
  if (!trace)
    return NULL;
  g_auto(Axes) axes = axes_of_nest(plan, nest);
  run_all(&(Builder){plan, axes, trace, cells, inexact, edges}, instances);
  json_object_set_new(trace->about, "longest_cuttable",
                      json_real(longest_cuttable(plan, nest, sizes, window)));
  if (trace->count <= MAX_DRAWN_ITERATIONS)
    return g_steal_pointer(&trace);
  fail(error, ERROR_INPUT, "at most %d iterations can be drawn, and these sizes give %u",
       MAX_DRAWN_ITERATIONS, trace->count);
  return NULL;
}

json_t *space_sweep(const Plan *plan, Nest nest) {
  json_t *rows = json_array();
  for (int size = SMALLEST_SWEPT; size <= LARGEST_SWEPT; size++) {
    g_autoptr(Sizes) sizes = sizes_new(plan->scop, NULL, size);
    g_autoptr(Trace) trace =
        space_of_nest(plan, nest, sizes, (IterationWindow){0, size, true}, NULL);
    if (!trace && json_array_size(rows))
      break;
    if (!trace)
      continue;
    guint32 steps = trace_steps(trace);
    json_array_append_new(rows,
                          json_pack("{si si si sf}", "value", size, "iterations", trace->count,
                                    "steps", steps, "parallelism", (double)trace->count / steps));
  }
  return json_pack("{ss so}", "parameter", "size", "sweep", rows);
}
