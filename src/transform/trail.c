/* Records steps, and writes any Plan as steps. */
#include "transform/trail.h"
#include "transform/formula.h"
#include "transform/parts.h"
#include "transform/storage.h"

Trail trail_start(Plan *plan) {
  plan_label(plan);
  return (Trail){plan, g_string_new(NULL)};
}

void trail_clear(Trail *trail) {
  g_clear_pointer(&trail->plan, plan_free);
  if (trail->steps)
    g_string_free(g_steal_pointer(&trail->steps), TRUE);
}

bool trail_step(Trail *trail, const char *step, Refusal *refusal) {
  Plan *next = step_apply(trail->plan, step, refusal);
  if (!next)
    return false;
  plan_free(trail->plan);
  trail->plan = next;
  g_string_append_printf(trail->steps, "%s\n", step);
  return true;
}

void trail_follow(Trail *trail, Trail *branch) {
  plan_free(trail->plan);
  trail->plan = g_steal_pointer(&branch->plan);
  g_string_append(trail->steps, branch->steps->str);
}

bool trail_try(Trail *trail, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_auto(GStrv) steps = g_strsplit(text, ";", 0);
  g_auto(Trail) branch = trail_start(plan_copy(trail->plan));
  for (char **step = steps; *step; step++)
    if (*g_strstrip(*step) && !trail_step(&branch, *step, NULL))
      return false;
  trail_follow(trail, &branch);
  return true;
}

static bool have_same_marks(const PlanLoop *a, const PlanLoop *b) {
  return a->jam == b->jam && a->is_threaded == b->is_threaded && a->is_vector == b->is_vector &&
         a->is_unrolled == b->is_unrolled && a->is_kernel == b->is_kernel &&
         a->is_followed == b->is_followed;
}

static bool have_same_loops(const Plan *a, const Plan *b, bool with_marks) {
  if (a->pieces->len != b->pieces->len)
    return false;
  for_each (Piece, ours, a->pieces) {
    const Piece *theirs = plan_piece(b, ours_index);
    if (ours->statement != theirs->statement || ours->depth != theirs->depth ||
        !proven(isl_set_is_equal(ours->domain, theirs->domain)))
      return false;
    for (int level = 0; level < ours->depth; level++)
      if (loop_label(ours->loops[level]) != loop_label(theirs->loops[level]) ||
          (with_marks && !have_same_marks(ours->loops[level], theirs->loops[level])) ||
          !values_are_equal(ours->values[level], theirs->values[level]))
        return false;
  }
  return true;
}

static void append_piece(GString *text, const Plan *plan, guint index) {
  const Piece *piece = plan_piece(plan, index);
  g_autofree char *condition = formula_of_domain(plan->scop, piece);
  g_autofree char *exceptions = formula_of_exceptions(plan, index);
  g_string_append_printf(text, "%s%s%s%s%s\n", statement_label(plan->scop, piece->statement),
                         condition ? " where " : "", condition ? condition : "",
                         *exceptions ? ": " : "", exceptions);
}

static void append_header(GString *text, const Plan *plan, Nest nest, bool with_marks) {
  const PlanLoop *loop = nest_loop(plan, nest);
  g_autofree char *value = formula_of_loop(plan, nest);
  if (with_marks)
    g_string_append_printf(text, "%s%s%s%s%s", loop->is_threaded ? "parallel " : "",
                           loop->is_followed ? "followed " : "", loop->is_vector ? "vector " : "",
                           loop->is_unrolled ? "unrolled " : "", loop->is_kernel ? "packed " : "");
  if (with_marks && loop->jam)
    g_string_append_printf(text, "jammed %d ", loop->jam);
  g_string_append_printf(text, "%s = %s", loop_label(loop), value);
}

/* Perfectly nested loops share their braces. */
static void append_block(GString *text, const Plan *plan, Nest body, int indent, bool with_marks) {
  enum { LONG_LINE = 60 };
  g_string_append(text, " {\n");
  for (Nest part = {.end = body.first}; part.end < body.end;) {
    part = plan_part(plan, part.end, body.level);
    gsize line = text->len;
    g_string_append_printf(text, "%*s", indent + 2, "");
    if (plan_piece(plan, part.first)->depth == part.level) {
      append_piece(text, plan, part.first);
      continue;
    }
    Nest inner = part;
    for (; inner.level < part.level + band_depth(plan, part); inner.level++) {
      if (text->len - line > LONG_LINE && inner.level > part.level) {
        line = text->len;
        g_string_append_printf(text, ",\n%*s", indent + 2, "");
      } else if (inner.level > part.level) {
        g_string_append(text, ", ");
      }
      append_header(text, plan, inner, with_marks);
    }
    append_block(text, plan, inner, indent + 2, with_marks);
    g_string_append_c(text, '\n');
  }
  g_string_append_printf(text, "%*s}", indent, "");
}

char *plan_schedule_step(const Plan *plan, bool with_marks) {
  GString *step = g_string_new("schedule");
  append_block(step, plan, (Nest){0, plan->pieces->len, 0}, 0, with_marks);
  return g_string_free(step, FALSE);
}

static bool state_schedule(Trail *trail, const Plan *target, bool with_marks) {
  g_autofree char *step = plan_schedule_step(target, with_marks);
  return trail_step(trail, step, NULL);
}

static void add_marks(Trail *trail, const Plan *target, Nest nest) {
  const PlanLoop *wanted = nest_loop(target, nest);
  const char *label = loop_label(wanted);
  PlanLoop now = *nest_loop(trail->plan, nest);
  if (wanted->is_unrolled && !now.is_unrolled)
    trail_try(trail, "unroll %s", label);
  if (wanted->is_vector && !now.is_vector)
    trail_try(trail, "vectorize %s", label);
  if (wanted->is_kernel && !now.is_kernel)
    trail_try(trail, "pack %s", label);
  if (wanted->jam && wanted->jam != now.jam)
    trail_try(trail, "unroll-and-jam %s %d", label, wanted->jam);
  if (wanted->is_followed && !now.is_followed)
    trail_try(trail, "follow %s", label);
  if (wanted->is_threaded && !now.is_threaded)
    trail_try(trail, "parallel %s", label);
}

/* Marks are steps of their own, innermost first, unless the order is legal only together with
   them, as when threads have accumulators. */
static bool reach_loops(Trail *trail, const Plan *target) {
  g_auto(Trail) branch = trail_start(plan_copy(trail->plan));
  g_autoptr(GArray) nests = plan_nests(target);
  if (have_same_loops(branch.plan, target, false) ||
      (state_schedule(&branch, target, false) && have_same_loops(branch.plan, target, false)))
    for (guint i = nests->len; i-- > 0;)
      add_marks(&branch, target, g_array_index(nests, Nest, i));
  if (!have_same_loops(branch.plan, target, true) ||
      branch.plan->reorders_updates > target->reorders_updates)
    return state_schedule(trail, target, true);
  trail_follow(trail, &branch);
  return true;
}

bool trail_reach(Trail *trail, const Plan *target) {
  g_autoptr(Plan) labelled = plan_labelled_copy(target);
  if (!reach_loops(trail, labelled))
    return false;
  for_each (Array, array, labelled->scop->arrays)
    if (plan_storage_depth(trail->plan, array) < 0 && plan_storage_depth(labelled, array) >= 0)
      trail_try(trail, "contract %s", array->name);
  return true;
}
