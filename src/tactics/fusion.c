/* Fusion and fission of the loops as they stand, by hand steps. */
#include "tactics/named.h"
#include "tactics/weights.h"
#include "transform/parts.h"

static GPtrArray *pieces_of(const Plan *plan, guint first, guint end) {
  GPtrArray *pieces = g_ptr_array_new();
  for (guint p = first; p < end; p++)
    g_ptr_array_add(pieces, plan_piece(plan, p));
  return pieces;
}

static bool have_reuse(const GPtrArray *first, const GPtrArray *second) {
  g_autoptr(GHashTable) arrays = g_hash_table_new(NULL, NULL);
  for_each (Piece, piece, first)
    for_each (Access, access, piece->statement->accesses)
      if (isl_map_dim(access->relation, isl_dim_out) > 0)
        g_hash_table_add(arrays, access->array);
  for_each (Piece, piece, second)
    for_each (Access, access, piece->statement->accesses)
      if (g_hash_table_contains(arrays, access->array))
        return true;
  return false;
}

static bool is_parallel(const Plan *plan, const char *label) {
  g_autofree char *step = g_strconcat("parallel ", label, NULL);
  g_autoptr(Plan) threaded = step_apply(plan, step, NULL);
  return threaded;
}

/* What the loop's statements give up if it is no longer parallel. */
static int stake(const Plan *plan, Nest nest) {
  g_autoptr(GPtrArray) pieces = pieces_of(plan, nest.first, nest.end);
  if (!is_parallel(plan, nest_label(plan, nest)))
    return 0;
  int cost = heaviest_weight(plan, WEIGHT_EXECUTION, pieces);
  return nest_is_innermost(plan, nest) ? MAX(cost, heaviest_weight(plan, WEIGHT_SIMD, pieces))
                                       : cost;
}

static bool fuse(Trail *trail, Nest first, Nest second, bool is_selective) {
  const Plan *plan = trail->plan;
  g_autoptr(GPtrArray) ours = pieces_of(plan, first.first, first.end);
  g_autoptr(GPtrArray) theirs = pieces_of(plan, second.first, second.end);
  int score = fusion_score(plan, ours, theirs), gain = score + have_reuse(ours, theirs);
  const char *label = nest_label(plan, first);
  g_autofree char *step = g_strdup_printf("fuse %s %s", label, nest_label(plan, second));
  g_auto(Trail) trial = trail_start(plan_copy(plan));
  if ((is_selective ? gain <= 0 : score < 0) || !trail_try_with_remedy(&trial, step))
    return false;
  if (is_selective && !is_parallel(trial.plan, label) &&
      gain <= stake(plan, first) + stake(plan, second))
    return false;
  trail_follow(trail, &trial);
  return true;
}

/* Fusing keeps the pieces of `body` within it, so its bounds hold throughout. */
static void fuse_within(Trail *trail, Nest body, bool is_selective) {
  Nest previous = {0};
  for (guint next = body.first; next < body.end;) {
    Nest part = plan_part(trail->plan, next, body.level);
    next = part.end;
    if (plan_piece(trail->plan, part.first)->depth == body.level)
      continue;
    const char *label = nest_label(trail->plan, part);
    if (previous.end)
      fuse(trail, previous, part, is_selective);
    plan_find_loop(trail->plan, label, &previous);
  }
  for (Nest part = {.end = body.first}; part.end < body.end;) {
    part = plan_part(trail->plan, part.end, body.level);
    if (plan_piece(trail->plan, part.first)->depth > body.level)
      fuse_within(trail, (Nest){part.first, part.end, body.level + 1}, is_selective);
  }
}

/* Parts each piece from the one before it, in as many of their loops as is legal. */
static void distribute(Trail *trail, bool is_everywhere) {
  for (guint p = 1; p < trail->plan->pieces->len; p++) {
    const Plan *plan = trail->plan;
    int shared = pieces_common_depth(plan_piece(plan, p - 1), plan_piece(plan, p));
    for (int level = 0; level < shared; level++) {
      Nest nest = plan_nest(plan, p, level);
      g_autoptr(GPtrArray) before = pieces_of(plan, nest.first, p),
                           after = pieces_of(plan, p, nest.end);
      if ((is_everywhere || fusion_score(plan, before, after) < 0) &&
          trail_try(trail, "fission %s before %s", nest_label(plan, nest),
                    part_label(plan, plan_part(plan, p, shared))))
        break;
    }
  }
}

void tactic_fusion(Trail *trail, const TacticCall *call) {
  bool is_unwanted = g_strv_contains(call->words, "none");
  distribute(trail, is_unwanted);
  if (!is_unwanted)
    fuse_within(trail, (Nest){0, trail->plan->pieces->len, 0},
                !g_strv_contains(call->words, "maximal"));
}
