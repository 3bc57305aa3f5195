/* The default pipeline. Each attempt has a budget, and counts only if the verifier accepts it. */
#include "tactics/scheduler.h"
#include "tactics/strategies.h"
#include "transform/storage.h"
#include "transform/verify.h"

enum { ATTEMPT_BUDGET = 3000000 };

/* Changes a copy of `start`, and returns whether it has. */
typedef bool Attempt(Plan *plan, const Plan *start, Tactics tactics);

static Plan *attempted(Attempt *attempt, const Plan *start, Tactics tactics) {
  g_autoptr(Plan) plan = plan_copy(start);
  budget_start(plan->scop->ctx, ATTEMPT_BUDGET);
  bool is_legal = attempt(plan, start, tactics) && plan_verify(plan, NULL);
  return budget_end(plan->scop->ctx) && is_legal ? g_steal_pointer(&plan) : NULL;
}

static bool schedule(Plan *plan, const Plan *start, Tactics tactics) {
  g_autoptr(Arena) arena = arena_new();
  Scheduler scheduler = {arena, plan, plan->scop, target_here(), tactics};
  if (!schedule_unshaped(&scheduler, start, group_of_scop(&scheduler)))
    return false;
  if (!plan_is_shaped(start))
    plan_drop_idle_threads(plan);
  return true;
}

static bool is_innermost(const Plan *plan, Nest nest) {
  for (guint i = nest.first; i < nest.end; i++)
    if (plan_piece(plan, i)->depth > nest.level + 1 || plan_piece(plan, i)->statement->inner_depth)
      return false;
  return true;
}

static bool thread_as_written(Plan *plan, const Plan *start, Tactics tactics) {
  if (plan_is_shaped(start))
    return false;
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
  return true;
}

/* With all the tactics, then with fewer, and at last with threads alone. */
static Plan *affine_stage(const Plan *start, Tactics tactics) {
  Plan *plan = attempted(schedule, start, tactics);
  tactics.enabled &= ~(TACTIC_FUSE | TACTIC_ACCUMULATE | TACTIC_WAVEFRONT | TACTIC_SPLIT);
  plan = plan ? plan : attempted(schedule, start, tactics);
  return plan ? plan : attempted(thread_as_written, start, tactics);
}

static bool jam(Plan *plan, const Plan *start G_GNUC_UNUSED, Tactics tactics) {
  return tactics.enabled & TACTIC_JAM && jam_loops(plan);
}

static Plan *register_tiling_stage(const Plan *start, Tactics tactics) {
  return attempted(jam, start, tactics);
}

static bool contract(Plan *plan, const Plan *start G_GNUC_UNUSED, Tactics tactics G_GNUC_UNUSED) {
  return plan_contract_scratch(plan);
}

static Plan *contraction_stage(const Plan *start, Tactics tactics) {
  return attempted(contract, start, tactics);
}

static Plan *closure_stage(const Plan *start, Tactics tactics) {
  const char *reason;
  return tactics.enabled & TACTIC_THREAD ? plan_by_strategy(start, STRATEGY_AUTO, 0, &reason)
                                         : NULL;
}

const PipelineStage default_pipeline[] = {{"affine", affine_stage},
                                          {"register-tiling", register_tiling_stage},
                                          {"contraction", contraction_stage},
                                          {"closure", closure_stage},
                                          {0}};

Plan *plan_automatic(const Scop *scop, Tactics tactics) {
  Plan *plan = plan_as_written(scop, tactics.reassociates);
  plan_label(plan);
  for (const PipelineStage *stage = default_pipeline; stage->name; stage++) {
    Plan *next = stage->run(plan, tactics);
    if (next) {
      plan_free(plan);
      plan = next;
    }
  }
  return plan;
}
