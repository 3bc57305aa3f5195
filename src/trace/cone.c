/* The distance matrix. Distances stream past the faces of the cone found so far; the few that lie
   outside are gathered, and the farthest beyond a face joins the rays until none is left. Distances
   are lexicographically positive, so the cone holds no line and its extreme rays are unique. */
#include "trace/cone.h"

#include <math.h>
#include <string.h>

enum { BATCH_LIMIT = 4096, CONE_BUDGET = 20000000, BOX_SHIFT = 10 };

struct Cone {
  isl_ctx *ctx;
  int width;
  GArray *rays;
  GArray *faces; /* the cone is the d with f . d >= 0 for each; NULL after giving up */
  GArray *outside;
  guint batch;
  Vector last;
  Vector shortest; /* of the distances seen along each axis alone; 0 for none */
  RowIndex index;
  GArray *boxes; /* gint64: the least and the greatest coordinates of each block of iterations */
  guint boxed_row;
  bool is_finished;
};

isl_basic_set *cone_dual(isl_ctx *ctx, const GArray *rays, int width, int least) {
  isl_mat *bounds = isl_mat_add_zero_cols(matrix_to_isl(ctx, rays, width), 1);
  for (guint row = 0; row < rays->len; row++)
    bounds = isl_mat_set_element_si(bounds, (int)row, width, -least);
  return isl_basic_set_from_constraint_matrices(
      isl_space_set_alloc(ctx, 0, width), isl_mat_alloc(ctx, 0, width + 1), bounds, isl_dim_set,
      isl_dim_div, isl_dim_param, isl_dim_cst);
}

/* The linear parts of a set's constraints, with an equality as two inequalities. */
static GArray *normals_of(isl_basic_set *set, int width) {
  isl_mat *equal =
      isl_basic_set_equalities_matrix(set, isl_dim_set, isl_dim_div, isl_dim_param, isl_dim_cst);
  isl_mat *unequal =
      isl_basic_set_inequalities_matrix(set, isl_dim_set, isl_dim_div, isl_dim_param, isl_dim_cst);
  isl_size equalities = isl_mat_rows(equal);
  GArray *normals = matrix_from_isl(isl_mat_drop_cols(isl_mat_concat(equal, unequal), width, 1));
  for (int row = 0; normals && row < equalities; row++) {
    Vector opposite = {{0}};
    for (int i = 0; i < width; i++)
      opposite.at[i] = -matrix_row(normals, row)[i];
    g_array_append_val(normals, opposite);
  }
  return normals;
}

/* Given that both are lexicographically positive: 0 unless parallel, else |a| compared with |b| as
   1 (shorter) or 2. */
static int compare_along_ray(const gint64 *a, const gint64 *b, int width) {
  int lead = 0;
  for (; a[lead] == 0; lead++)
    if (b[lead] != 0)
      return 0;
  for (int i = lead + 1; i < width; i++)
    if ((Wide)a[i] * b[lead] != (Wide)b[i] * a[lead])
      return 0;
  return b[lead] == 0 ? 0 : a[lead] < b[lead] ? 1 : 2;
}

/* Drops the rays that others imply, and finds the faces by Farkas' lemma. */
static void cone_update(Cone *cone) {
  g_autoptr(isl_basic_set) dual =
      isl_basic_set_remove_redundancies(cone_dual(cone->ctx, cone->rays, cone->width, 0));
  g_autoptr(GArray) needed = normals_of(dual, cone->width);
  g_clear_pointer(&cone->faces, g_array_unref);
  if (!needed || needed->len > CONE_MAX_RAYS)
    return;
  for (guint ray = cone->rays->len; ray-- > 0;) {
    bool is_needed = false;
    for (guint i = 0; i < needed->len && !is_needed; i++)
      is_needed =
          compare_along_ray(matrix_row(cone->rays, ray), matrix_row(needed, i), cone->width);
    if (!is_needed)
      g_array_remove_index(cone->rays, ray);
  }
  isl_basic_set *valid = isl_basic_set_flatten(isl_basic_set_coefficients(g_steal_pointer(&dual)));
  valid =
      isl_basic_set_remove_dims(isl_basic_set_fix_si(valid, isl_dim_set, 0, 0), isl_dim_set, 0, 1);
  g_autoptr(isl_basic_set) primal = isl_basic_set_remove_redundancies(valid);
  cone->faces = normals_of(primal, cone->width);
}

/* The first face that `distance` lies beyond, or NULL. Inside, it may shorten a ray. */
static const gint64 *cone_place(Cone *cone, const gint64 *distance) {
  bool is_on_face = cone->width == 1;
  for (guint i = 0; i < cone->faces->len; i++) {
    Wide side = dot(matrix_row(cone->faces, i), distance, cone->width);
    if (side < 0)
      return matrix_row(cone->faces, i);
    is_on_face |= side == 0;
  }
  for (guint i = 0; is_on_face && i < cone->rays->len; i++)
    if (compare_along_ray(distance, matrix_row(cone->rays, i), cone->width) == 1)
      memcpy(matrix_row(cone->rays, i), distance, cone->width * sizeof *distance);
  return NULL;
}

static void cone_absorb(Cone *cone) {
  GArray *outside = cone->outside;
  while (cone->faces && outside->len > 0) {
    const gint64 *face = NULL;
    guint farthest = 0, kept = 0;
    double lowest = 0;
    for (guint i = 0; i < outside->len; i++) {
      const gint64 *distance = matrix_row(outside, i), *beyond = cone_place(cone, distance);
      if (!beyond)
        continue;
      face = face ? face : beyond;
      double height = (double)dot(face, distance, cone->width) /
                      sqrt((double)dot(distance, distance, cone->width));
      if (height < lowest)
        lowest = height, farthest = kept;
      g_array_index(outside, Vector, kept++) = g_array_index(outside, Vector, i);
    }
    g_array_set_size(outside, kept);
    if (kept > 0) {
      matrix_add_row(cone->rays, matrix_row(outside, farthest), cone->width);
      cone_update(cone);
    }
  }
}

static void cone_add(Arrow arrow G_GNUC_UNUSED, const gint64 *distance, void *data) {
  Cone *cone = data;
  bool is_new = false;
  for (int i = 0; i < cone->width; i++) {
    is_new |= distance[i] != cone->last.at[i];
    cone->last.at[i] = distance[i];
  }
  if (!is_new || !cone->faces || !cone_place(cone, distance))
    return;
  matrix_add_row(cone->outside, distance, cone->width);
  if (cone->outside->len < cone->batch)
    return;
  cone_absorb(cone);
  cone->batch = MIN(2 * cone->batch, BATCH_LIMIT);
}

static int compare_descending(const void *a, const void *b) {
  const Vector *left = a, *right = b;
  for (int i = 0; i < TRACE_MAX_AXES; i++)
    if (left->at[i] != right->at[i])
      return left->at[i] < right->at[i] ? 1 : -1;
  return 0;
}

Cone *cone_new(const Trace *trace) {
  Cone *cone = g_new(Cone, 1);
  *cone = (Cone){.ctx = budget_context_new(),
                 .width = trace->axis_count,
                 .rays = matrix_new(),
                 .outside = matrix_new(),
                 .batch = 16,
                 .index = row_index_start(trace),
                 .boxes = g_array_new(FALSE, FALSE, (gsize)trace->axis_count * 2 * sizeof(gint64))};
  budget_start(cone->ctx, CONE_BUDGET);
  cone_update(cone);
  return cone;
}

void cone_free(Cone *cone) {
  g_array_unref(cone->rays);
  g_array_unref(cone->outside);
  g_array_unref(cone->boxes);
  g_clear_pointer(&cone->faces, g_array_unref);
  row_index_clear(&cone->index);
  isl_ctx_free(cone->ctx);
  g_free(cone);
}

static void add_box(Cone *cone) {
  const Trace *trace = cone->index.trace;
  guint32 first = cone->boxes->len << BOX_SHIFT, last = first + (1 << BOX_SHIFT) - 1;
  gint64 box[2 * TRACE_MAX_AXES], *low = box, *high = box + cone->width, point[TRACE_MAX_AXES];
  for (int axis = 0; axis < cone->width; axis++)
    low[axis] = G_MAXINT64, high[axis] = G_MININT64;
  for (;; cone->boxed_row++) {
    const TraceRow *row = trace_row(trace, cone->boxed_row);
    for (int end = 0; end < 2 && row_end(row) > first; end++) {
      trace_row_point(trace, cone->boxed_row,
                      end ? MIN(last, row_end(row) - 1) : MAX(first, row->first), point);
      for (int axis = 0; axis < cone->width; axis++)
        low[axis] = MIN(low[axis], point[axis]), high[axis] = MAX(high[axis], point[axis]);
    }
    if (row_end(row) > last)
      break;
  }
  g_array_append_vals(cone->boxes, box, 1);
}

/* Finding the point of a far source waits for memory, and its block's box mostly shows that the
   distance lies well inside. */
static bool is_well_inside(Cone *cone, guint row, Arrow arrow) {
  guint32 source = arrow.source;
  if (cone->width == 1 || source >> BOX_SHIFT == arrow.sink >> BOX_SHIFT)
    return false;
  gint64 sink[TRACE_MAX_AXES];
  trace_row_point(cone->index.trace, row, arrow.sink, sink);
  while (cone->boxes->len <= source >> BOX_SHIFT)
    add_box(cone);
  const gint64 *low = (gint64 *)cone->boxes->data + (gsize)(source >> BOX_SHIFT) * 2 * cone->width;
  const gint64 *high = low + cone->width;
  for (guint i = 0; i < cone->faces->len; i++) {
    const gint64 *face = matrix_row(cone->faces, i);
    Wide side = 0;
    for (int axis = 0; axis < cone->width; axis++)
      side += (Wide)face[axis] * (sink[axis] - (face[axis] > 0 ? high : low)[axis]);
    if (side <= 0)
      return false;
  }
  return true;
}

/* Within a row all distances point one way, so only a new shortest one matters. */
static bool is_longer_in_row(Cone *cone, const TraceRow *row, Arrow first, Arrow last) {
  if (MIN(first.source, last.source) < row->first)
    return false;
  gint64 *shortest = &cone->shortest.at[trace_loop(cone->index.trace, row->loop)->axis];
  gint64 length = row->step * MIN(first.sink - first.source, last.sink - last.source);
  if (*shortest && length >= *shortest)
    return true;
  *shortest = length;
  return false;
}

void cone_add_stretch(Cone *cone, const Stretch *stretch) {
  const TraceRow *row = trace_row(cone->index.trace, stretch->row);
  for (guint e = 0; e < stretch->edge_count && cone->faces; e++) {
    const TraceEdge *edge = &stretch->edges[e];
    Arrow first = stretch_arrow(stretch, edge, 0),
          last = stretch_arrow(stretch, edge, stretch->count - 1);
    if (is_longer_in_row(cone, row, first, last))
      continue;
    /* Any two edges make a progression, so irregular ones come in twos. */
    if (stretch->count <= 2 && is_well_inside(cone, stretch->row, first) &&
        (stretch->count == 1 || is_well_inside(cone, stretch->row, last)))
      continue;
    stretch_each_extreme(&cone->index, stretch, edge, cone_add, cone);
  }
}

const GArray *cone_finish(Cone *cone) {
  if (!cone->is_finished) {
    cone_absorb(cone);
    g_array_sort(cone->rays, compare_descending);
    if (!budget_end(cone->ctx))
      g_clear_pointer(&cone->faces, g_array_unref);
  }
  cone->is_finished = true;
  return cone->faces ? cone->rays : NULL;
}
