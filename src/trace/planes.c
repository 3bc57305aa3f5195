/* Families of parallel planes c . x = d through the iteration space. */
#include "trace/planes.h"

#include "trace/cone.h"

/* Each cut may lengthen the numbers, so the budget is tight. */
enum { PLANE_BUDGET = 20000, BITS_PER_ITERATION = 64 };

typedef struct {
  const gint64 *normal;
  int width;
  Crossings crossings;
} Cut;

static void note_crossing(Arrow arrow, const gint64 *distance, void *data) {
  Cut *cut = data;
  Wide rise = dot(cut->normal, distance, cut->width);
  Arrow *example = rise < 0   ? &cut->crossings.backward
                   : rise > 0 ? &cut->crossings.forward
                              : &cut->crossings.within;
  if (!example->label)
    *example = arrow;
}

Crossings trace_crossings(const Trace *trace, const gint64 *normal) {
  Cut cut = {.normal = normal, .width = trace->axis_count};
  trace_each_extreme(trace, note_crossing, &cut);
  return cut.crossings;
}

const char *crossings_verdict(const Crossings *crossings) {
  int ways = (crossings->backward.label != NULL) + (crossings->forward.label != NULL);
  return ways == 0 ? "partition" : ways == 1 && !crossings->within.label ? "wavefront" : "neither";
}

/* The values of c . x along a row, in ascending order. */
typedef struct {
  Wide low, step;
  guint32 count;
} Heights;

static Heights row_heights(const Trace *trace, guint index, const gint64 *normal) {
  const TraceRow *row = trace_row(trace, index);
  Wide first = dot(normal, trace_origin(trace, index), trace->axis_count);
  Wide step = (Wide)normal[trace_loop(trace, row->loop)->axis] * row->step;
  return (Heights){step < 0 ? first + step * (row->count - 1) : first, ABS(step),
                   step ? row->count : 1};
}

static Wide height_range(const Trace *trace, const gint64 *normal, Wide *lowest) {
  Wide highest = *lowest = row_heights(trace, 0, normal).low;
  for (guint i = 0; i < trace->rows->len; i++) {
    Heights heights = row_heights(trace, i, normal);
    *lowest = MIN(*lowest, heights.low);
    highest = MAX(highest, heights.low + heights.step * (heights.count - 1));
  }
  return highest - *lowest;
}

static int compare_wide(const void *a, const void *b) {
  return (*(const Wide *)a > *(const Wide *)b) - (*(const Wide *)a < *(const Wide *)b);
}

static guint32 count_by_sorting(const Trace *trace, const gint64 *normal) {
  g_autofree Wide *values = g_new(Wide, trace->count);
  guint32 count = 0, distinct = 0;
  for (guint i = 0; i < trace->rows->len; i++) {
    Heights heights = row_heights(trace, i, normal);
    for (guint32 n = 0; n < heights.count; n++)
      values[count++] = heights.low + heights.step * n;
  }
  qsort(values, count, sizeof *values, compare_wide);
  for (guint32 i = 0; i < count; i++)
    distinct += i == 0 || values[i] != values[i - 1];
  return distinct;
}

guint32 trace_plane_count(const Trace *trace, const gint64 *normal) {
  Wide lowest, range = height_range(trace, normal, &lowest);
  if (range > (Wide)trace->count * BITS_PER_ITERATION)
    return count_by_sorting(trace, normal);
  gsize words = (gsize)range / 64 + 1;
  g_autofree guint64 *seen = g_new0(guint64, words);
  for (guint i = 0; i < trace->rows->len; i++) {
    Heights heights = row_heights(trace, i, normal);
    guint64 bit = heights.low - lowest, end = bit + heights.count;
    if (heights.step == 1)
      for (; bit < end; bit = (bit | 63) + 1)
        seen[bit / 64] |= G_MAXUINT64 >> (64 - MIN(end - bit, 64)) << bit % 64;
    else
      for (guint32 n = 0; n < heights.count; n++, bit += (guint64)heights.step)
        seen[bit / 64] |= (guint64)1 << bit % 64;
  }
  guint32 distinct = 0;
  for (gsize i = 0; i < words; i++)
    distinct += __builtin_popcountll(seen[i]);
  return distinct;
}

bool trace_find_partition(const Trace *trace, const GArray *distances, Vector *normal) {
  g_autoptr(isl_ctx) ctx = budget_context_new();
  /* In echelon form the basis holds the axes themselves wherever they will do. */
  isl_mat *kernel = isl_mat_right_kernel(matrix_to_isl(ctx, distances, trace->axis_count));
  g_autoptr(GArray) basis =
      matrix_from_isl(isl_mat_transpose(isl_mat_left_hermite(kernel, 1, NULL, NULL)));
  guint32 most = 1;
  for (guint i = 0; basis && i < basis->len; i++) {
    guint32 planes = trace_plane_count(trace, matrix_row(basis, i));
    if (planes > most)
      most = planes, *normal = g_array_index(basis, Vector, i);
  }
  return most > 1;
}

/* [cost, size, c, b] with b >= |c|. The cost, b times the extents, is the number of planes that
   cross the bounding box, less one; the size, the sum of b, settles ties. */
static isl_basic_set *with_costs(const Trace *trace, isl_basic_set *normals) {
  int width = trace->axis_count;
  normals = isl_basic_set_insert_dims(normals, isl_dim_set, 0, 2);
  normals = isl_basic_set_add_dims(normals, isl_dim_set, width);
  isl_local_space *space = isl_basic_set_get_local_space(normals);
  isl_constraint *cost = isl_constraint_alloc_equality(isl_local_space_copy(space));
  isl_constraint *size = isl_constraint_alloc_equality(isl_local_space_copy(space));
  cost = isl_constraint_set_coefficient_si(cost, isl_dim_set, 0, -1);
  size = isl_constraint_set_coefficient_si(size, isl_dim_set, 1, -1);
  for (int axis = 0; axis < width; axis++) {
    Vector unit = {{0}};
    unit.at[axis] = 1;
    Wide lowest, extent = height_range(trace, unit.at, &lowest);
    int bound = 2 + width + axis;
    cost = isl_constraint_set_coefficient_si(cost, isl_dim_set, bound, (int)MIN(extent, G_MAXINT));
    size = isl_constraint_set_coefficient_si(size, isl_dim_set, bound, 1);
    for (int sign = -1; sign <= 1; sign += 2) {
      isl_constraint *above = isl_constraint_alloc_inequality(isl_local_space_copy(space));
      above = isl_constraint_set_coefficient_si(above, isl_dim_set, bound, 1);
      normals = isl_basic_set_add_constraint(
          normals, isl_constraint_set_coefficient_si(above, isl_dim_set, 2 + axis, sign));
    }
  }
  isl_local_space_free(space);
  return isl_basic_set_add_constraint(isl_basic_set_add_constraint(normals, cost), size);
}

bool trace_find_wavefront(const Trace *trace, const GArray *distances, Vector *normal) {
  if (distances->len == 0)
    return false;
  g_autoptr(isl_ctx) ctx = budget_context_new();
  budget_start(ctx, PLANE_BUDGET);
  isl_basic_set *normals = with_costs(trace, cone_dual(ctx, distances, trace->axis_count, 1));
  g_autoptr(isl_point) best = isl_set_sample_point(isl_basic_set_lexmin(normals));
  for (int axis = 0; axis < trace->axis_count; axis++) {
    g_autoptr(isl_val) entry = isl_point_get_coordinate_val(best, isl_dim_set, 2 + axis);
    if (!entry || ABS(isl_val_get_d(entry)) > (double)MATRIX_MAX_ENTRY)
      return false;
    normal->at[axis] = isl_val_get_num_si(entry);
  }
  return budget_end(ctx) && trace_plane_count(trace, normal->at) < trace->count;
}

/* The Hermite form [c; I] U puts in U a vector that steps to the next plane, then an echelon basis
   of the plane itself. Coordinates in that basis are ordered as the points are. */
GArray *plane_complete(const gint64 *normal, int width) {
  g_autoptr(isl_ctx) ctx = budget_context_new();
  g_autoptr(GArray) rows = matrix_new();
  matrix_add_row(rows, normal, width);
  g_array_set_size(rows, width + 1);
  for (int axis = 0; axis < width; axis++)
    matrix_row(rows, axis + 1)[axis] = 1;
  isl_mat *inverse = NULL;
  isl_mat_free(isl_mat_left_hermite(matrix_to_isl(ctx, rows, width), 0, NULL, &inverse));
  return matrix_from_isl(isl_mat_transpose(inverse));
}
