/* After hand steps, the scheduler takes only the nests that are still as written. */
#include "tactics/scheduler.h"
#include "transform/parts.h"

static bool is_as_written(const Piece *piece, const Piece *written) {
  if (piece->statement != written->statement || piece->domain != written->domain ||
      piece->depth != written->depth)
    return false;
  for (int level = 0; level < piece->depth; level++) {
    const PlanLoop *loop = piece->loops[level];
    if (loop->jam || loop->is_threaded || loop->is_vector || loop->is_unrolled || loop->is_kernel ||
        loop->is_followed || !g_str_has_suffix(loop->labels, written->loops[level]->labels) ||
        !values_are_equal(piece->values[level], written->values[level]))
      return false;
  }
  return true;
}

bool nest_is_shaped(const Plan *plan, Nest nest) {
  g_autoptr(Plan) written = plan_as_written(plan->scop, false);
  plan_label(written);
  Nest original = plan_part(written, plan_piece(plan, nest.first)->statement->index, 0);
  if (original.end - original.first != nest.end - nest.first)
    return true;
  for (guint i = 0; i < nest.end - nest.first; i++)
    if (!is_as_written(plan_piece(plan, nest.first + i), plan_piece(written, original.first + i)))
      return true;
  return false;
}

bool plan_is_shaped(const Plan *plan) {
  for (Nest nest = {0}; nest.end < plan->pieces->len;)
    if (nest_is_shaped(plan, nest = plan_part(plan, nest.end, 0)))
      return true;
  return false;
}

bool schedule_unshaped(Scheduler *scheduler, const Plan *start, const Group *all) {
  Plan *plan = scheduler->plan;
  g_autoptr(GPtrArray) pieces = g_ptr_array_copy(plan->pieces, NULL, NULL);
  g_ptr_array_set_size(plan->pieces, 0);
  for (guint next = 0; next < pieces->len;) {
    g_autofree bool *is_member = g_new0(bool, all->parts->len);
    Nest nest = {0};
    /* A nest that was moved up stays ahead of those that it passed. */
    for (int last = -1; next < pieces->len && plan_piece(start, next)->statement->index > last &&
                        !nest_is_shaped(start, nest = plan_part(start, next, 0));)
      for (; next < nest.end; next++)
        is_member[last = plan_piece(start, next)->statement->index] = true;
    const Group *run = group_subset(scheduler, all, is_member);
    if (run->parts->len && !schedule_group(scheduler, run))
      return false;
    for (; next < nest.end; next++)
      g_ptr_array_add(plan->pieces, pieces->pdata[next]);
  }
  return true;
}
