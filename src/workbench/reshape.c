/* A perfect nest has the step `matrix`. For any other, the new loops are stated as a `schedule`: an
   axis that depends only on the parts orders them, and each other axis is a loop. */
#include "workbench/reshape.h"

#include "trace/matrix.h"
#include "transform/parts.h"
#include "transform/trail.h"

typedef struct {
  const Plan *plan;
  const Axes *axes;
  const GArray *matrix;
  Plan *target;
} Reshaping;

/* A script's matrix multiplies a column of counters, so it is the transpose. */
static char *matrix_step(const char *label, const GArray *matrix) {
  GString *step = g_string_new(NULL);
  g_string_printf(step, "matrix %s", label);
  for (guint column = 0; column < matrix->len; column++)
    for (guint row = 0; row < matrix->len; row++)
      g_string_append_printf(step, "%s%" G_GINT64_FORMAT "%s", row ? " " : " [",
                             matrix_row(matrix, row)[column], row + 1 == matrix->len ? "]" : "");
  return g_string_free(step, FALSE);
}

/* The piece's place on a new axis. */
static isl_aff *new_value(const Reshaping *reshaping, guint index, int column) {
  const Piece *piece = plan_piece(reshaping->plan, index);
  isl_aff *sum = affine_times(isl_aff_copy(piece->values[0]), 0);
  for (int row = 0; row < reshaping->axes->count; row++) {
    Axis axis = reshaping->axes->list[row];
    int factor = (int)matrix_row(reshaping->matrix, row)[column];
    if (axis.is_part)
      sum = isl_aff_add_constant_si(sum, factor * reshaping->axes->parts[index][axis.level]);
    else if (axis.level < piece->depth)
      sum = isl_aff_add(sum, affine_times(isl_aff_copy(piece->values[axis.level]), factor));
  }
  return sum;
}

/* The loop whose counter has the largest share in a new axis, or the innermost of equals. */
static const PlanLoop *main_loop(const Reshaping *reshaping, const GArray *members, int column) {
  const PlanLoop *found = NULL;
  gint64 largest = 1;
  for (int row = 0; row < reshaping->axes->count; row++) {
    Axis axis = reshaping->axes->list[row];
    gint64 share = ABS(matrix_row(reshaping->matrix, row)[column]);
    for (guint i = members->len; !axis.is_part && share >= largest && i-- > 0;) {
      const Piece *piece = plan_piece(reshaping->plan, g_array_index(members, guint, i));
      found = axis.level < piece->depth ? piece->loops[axis.level] : found;
      largest = axis.level < piece->depth ? share : largest;
    }
  }
  return found;
}

static long constant_place(const Reshaping *reshaping, guint index, int column) {
  g_autoptr(isl_aff) value = new_value(reshaping, index, column);
  long place = 0;
  value_to_long(isl_aff_get_constant_val(value), &place);
  return place;
}

/* Appends `members`, which agree on the axes before `column`, to the target. `built` has each
   piece's loops so far, by its index. */
static void arrange(const Reshaping *reshaping, Piece **built, GArray *members, int column) {
  if (column == reshaping->axes->count) {
    for (guint i = 0; i < members->len; i++)
      g_ptr_array_add(reshaping->target->pieces, built[g_array_index(members, guint, i)]);
    return;
  }
  const PlanLoop *model = main_loop(reshaping, members, column);
  if (model) {
    PlanLoop *loop =
        plan_loop_new(reshaping->target, (PlanLoop){.name = model->name, .origin = model->origin});
    for (guint i = 0; i < members->len; i++) {
      guint index = g_array_index(members, guint, i);
      piece_enter(reshaping->target, built[index], loop, new_value(reshaping, index, column));
    }
    arrange(reshaping, built, members, column + 1);
    return;
  }
  while (members->len) {
    long least = G_MAXLONG;
    for (guint i = 0; i < members->len; i++)
      least = MIN(least, constant_place(reshaping, g_array_index(members, guint, i), column));
    g_autoptr(GArray) first = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = members->len; i-- > 0;)
      if (constant_place(reshaping, g_array_index(members, guint, i), column) == least) {
        g_array_prepend_val(first, g_array_index(members, guint, i));
        g_array_remove_index(members, i);
      }
    arrange(reshaping, built, first, column + 1);
  }
}

static Plan *reshaped_plan(const Plan *plan, Nest nest, const Axes *axes, const GArray *matrix) {
  Plan *target = plan_copy(plan);
  g_autofree Piece **built = g_memdup2(target->pieces->pdata, plan->pieces->len * sizeof(Piece *));
  g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(guint));
  for (guint index = nest.first; index < nest.end; index++) {
    built[index]->depth = 0;
    g_array_append_val(members, index);
  }
  g_ptr_array_set_size(target->pieces, (int)nest.first);
  arrange(&(Reshaping){plan, axes, matrix, target}, built, members, 0);
  for (guint index = nest.end; index < plan->pieces->len; index++)
    g_ptr_array_add(target->pieces, built[index]);
  plan_label(target);
  return target;
}

static bool has_small_entries(const GArray *matrix) {
  enum { LARGEST_ENTRY = 1000 };
  for (guint row = 0; row < matrix->len; row++)
    for (guint column = 0; column < matrix->len; column++)
      if (ABS(matrix_row(matrix, row)[column]) > LARGEST_ENTRY)
        return false;
  return true;
}

char *reshape_command(const Plan *plan, Nest nest, const GArray *matrix, GError **error) {
  g_auto(Axes) axes = axes_of_nest(plan, nest);
  if (band_depth(plan, nest) == axes.count)
    return matrix_step(nest_label(plan, nest), matrix);
  if (axes.count > MAX_LEVELS || !has_small_entries(matrix)) {
    fail(error, ERROR_INPUT, "this matrix is too large to take as a step");
    return NULL;
  }
  g_autoptr(Plan) target = reshaped_plan(plan, nest, &axes, matrix);
  return plan_schedule_step(target, true);
}
