/* Tries the scheduler with all its tactics, then with fewer, and at last keeps the loops as they
   are written. Each attempt has a budget, and counts only if the verifier accepts it. */
#include "tactics/scheduler.h"
#include "tactics/strategies.h"
#include "transform/verify.h"

enum { ATTEMPT_BUDGET = 3000000 };

static Plan *scheduled(const Scop *scop, Tactics tactics) {
  g_autoptr(Arena) arena = arena_new();
  g_autoptr(Plan) plan =
      tactics.start ? plan_copy(tactics.start) : plan_new(scop, tactics.reassociates);
  Scheduler scheduler = {arena, plan, scop, machine_here(), tactics};
  if (!(tactics.start ? schedule_unshaped : schedule_group)(&scheduler, group_of_scop(&scheduler)))
    return NULL;
  if (tactics.enabled & TACTIC_JAM && !tactics.only_schedules)
    jam_loops(plan);
  if (!tactics.only_schedules)
    plan_contract_scratch(plan);
  return g_steal_pointer(&plan);
}

static bool is_innermost(const Plan *plan, Nest nest) {
  for (guint i = nest.first; i < nest.end; i++)
    if (plan_piece(plan, i)->depth > nest.level + 1 || plan_piece(plan, i)->statement->inner_depth)
      return false;
  return true;
}

static Plan *threaded_as_written(const Scop *scop, Tactics tactics) {
  if (tactics.start && plan_is_shaped(tactics.start))
    return NULL;
  Plan *plan = plan_as_written(scop, tactics.reassociates);
  for (guint i = 0; i < plan->pieces->len && tactics.enabled & TACTIC_THREAD; i++)
    for (int level = 0; level < plan_piece(plan, i)->depth; level++) {
      Nest nest = plan_nest(plan, i, level);
      PlanLoop *loop = plan_piece(plan, i)->loops[level];
      if (nest.first == i && !(level && is_innermost(plan, nest))) {
        loop->is_threaded = true;
        loop->is_threaded = plan_verify_nest(plan, nest, NULL);
      }
      if (loop->is_threaded)
        break;
    }
  return plan;
}

static Plan *plan_affine(const Scop *scop, Tactics tactics) {
  static const struct {
    Plan *(*make)(const Scop *, Tactics);
    unsigned left_out;
  } attempts[] = {
      {scheduled, 0},
      {scheduled, TACTIC_FUSE | TACTIC_ACCUMULATE | TACTIC_WAVEFRONT | TACTIC_SPLIT},
      {threaded_as_written, 0},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(attempts); i++) {
    tactics.enabled &= ~attempts[i].left_out;
    budget_start(scop->ctx, ATTEMPT_BUDGET);
    g_autoptr(Plan) plan = attempts[i].make(scop, tactics);
    bool is_legal = plan && plan_verify(plan, NULL);
    if (budget_end(scop->ctx) && is_legal)
      return g_steal_pointer(&plan);
  }
  return tactics.start ? plan_copy(tactics.start) : plan_as_written(scop, tactics.reassociates);
}

Plan *plan_automatic(const Scop *scop, Tactics tactics) {
  g_autoptr(Plan) plan = plan_affine(scop, tactics);
  const char *reason;
  Plan *sliced = tactics.enabled & TACTIC_THREAD && !tactics.only_schedules
                     ? plan_by_strategy(plan, STRATEGY_AUTO, 0, &reason)
                     : NULL;
  return sliced ? sliced : g_steal_pointer(&plan);
}
