#include "driver/rivalry.h"
#include "model/verdict.h"
#include "parallel/sharing.h"
#include "tactics/costs.h"
#include "tactics/pipeline.h"

static bool piece_has_threads(const Piece *piece) {
  for (int level = 0; level < piece->depth; level++)
    if (piece->loops[level]->is_threaded || piece->loops[level]->is_followed)
      return true;
  return false;
}

bool plan_has_threads(const Plan *plan) {
  for_each (Piece, piece, plan->pieces)
    if (piece_has_threads(piece))
      return true;
  return false;
}

int scop_nest_depth(const Scop *scop) {
  int depth = 0;
  for_each (Statement, statement, scop->statements)
    depth = MAX(depth, statement->depth + statement->inner_depth);
  return depth;
}

bool may_share(Rivalry rivalry, const Node *loop) {
  return loop->kind == NODE_LOOP &&
         sharer_gains(rivalry.sharer, loop, rivalry.may_thread, rivalry.scope);
}

static bool piece_is_threaded(const Piece *piece, const Loop *loop) {
  for (int level = 0; level < piece->depth; level++) {
    const PlanLoop *own = piece->loops[level];
    if (own->is_followed ||
        (own->is_threaded && (level <= loop->depth || own->origin == loop || own->role)))
      return true;
  }
  return false;
}

/* Whether the Plan threads this loop, or one round it, wherever the loop is deepest. */
static bool threads_loop(const Plan *plan, const Loop *loop) {
  int deepest = -1;
  bool is_threaded = false;
  for_each (Piece, piece, plan->pieces) {
    const Statement *statement = piece->statement;
    int depth = statement->depth + statement->inner_depth;
    if (!node_is_within(statement->node, loop->node) || depth < deepest)
      continue;
    is_threaded = piece_is_threaded(piece, loop) && (is_threaded || depth > deepest);
    deepest = depth;
  }
  return is_threaded;
}

/* A call of `exp` or its like costs as much as a whole inner loop in lanes. */
static bool leaves_mathematics(const Plan *plan, const Loop *loop) {
  for_each (Piece, piece, plan->pieces)
    if (node_is_within(piece->statement->node, loop->node) && piece->statement->errors &&
        piece->statement->depth + 1 >= scop_nest_depth(plan->scop) &&
        !piece_is_threaded(piece, loop))
      return true;
  return false;
}

/* Whether the Plan has no threads in a nest that is as deep as any, and could have its own. */
static bool leaves_out(Rivalry rivalry, const Plan *plan, const Node *nest) {
  bool is_deepest = false;
  for_each (Piece, piece, plan->pieces) {
    const Statement *statement = piece->statement;
    if (!node_is_within(statement->node, nest))
      continue;
    is_deepest |= statement->depth + statement->inner_depth == scop_nest_depth(plan->scop);
    if (piece_has_threads(piece))
      return false;
  }
  return is_deepest && sharer_nest_depth(nest) >= DEEP && may_share(rivalry, nest);
}

static bool leaves_out_nest(Rivalry rivalry, const Plan *plan) {
  if (!plan_has_threads(plan))
    return false;
  for_each (Loop, loop, plan->scop->loops)
    if (!loop->depth && node_function(loop->node) == node_function(plan->scop->first) &&
        leaves_out(rivalry, plan, loop->node))
      return true;
  for_each (Statement, statement, plan->scop->statements)
    if (statement->is_box && leaves_out(rivalry, plan, statement->node))
      return true;
  return false;
}

/* A Scop only guesses how long the loops in helpers and boxes are, and so may never start threads
   for a few long iterations. */
static bool underrates(Rivalry rivalry, const Scop *scop, const Loop *loop) {
  int seen = 0;
  bool hides = false;
  for_each (Statement, statement, scop->statements)
    if (node_is_within(statement->node, loop->node)) {
      seen = MAX(seen, statement->depth - loop->depth);
      hides |= statement->inner_depth > 0;
    }
  return hides && sharer_sees_deeper(rivalry.sharer, loop->node, seen);
}

/* Whether lanes would save much more than the Plan: where it has no vectors and no better order, or
   where a call at its deepest sets errno, which keeps the compiler from making any. */
static bool is_outdone_by_lanes(Rivalry rivalry, const Plan *plan, const Loop *loop) {
  bool has_vectors = false;
  for_each (Piece, piece, plan->pieces) {
    const Statement *statement = piece->statement;
    if (!node_is_within(statement->node, loop->node))
      continue;
    if (statement->errors && statement->depth + 1 >= scop_nest_depth(plan->scop))
      return sharer_lanes_saving(rivalry.sharer, loop->node) > 0.5;
    for (int level = 0; level < piece->depth; level++)
      has_vectors |= piece->loops[level]->is_vector;
  }
  return !has_vectors && !plan_improves_locality(plan) &&
         sharer_lanes_saving(rivalry.sharer, loop->node) >= SURE_SAVING;
}

static bool threads_round(const Plan *plan, const Loop *loop) {
  for_each (Loop, outer, plan->scop->loops)
    if (outer != loop && node_is_within(loop->node, outer->node) && threads_loop(plan, outer))
      return true;
  return false;
}

/* Whether the loop passes cells on to its next iterations, each of which has threads for its
   heavy cells. Sharing the loop itself would leave most of that to its tail. */
static bool threads_heavy_rows(const Plan *plan, const Loop *loop) {
  for_each (Piece, piece, plan->pieces) {
    const Statement *statement = piece->statement;
    if (!statement->inner_depth || !node_is_within(statement->node, loop->node) ||
        !piece_has_threads(piece))
      continue;
    for_each (Dependence, dependence, plan->scop->dependences)
      if (dependence->kind == DEPENDENCE_FLOW && dependence->source->statement == statement &&
          dependence->sink->statement == statement && dependence->source->update == UPDATE_NONE &&
          dependence->source->place->step_count && loop_carries(plan->scop, loop, dependence))
        return true;
  }
  return false;
}

static bool falls_short(Rivalry rivalry, const Plan *plan, const Loop *loop) {
  bool is_local = plan_improves_locality(plan);
  bool does_better = is_outdone_by_lanes(rivalry, plan, loop) ||
                     (rivalry.may_thread && !is_local && underrates(rivalry, plan->scop, loop));
  if (does_better && !threads_round(plan, loop))
    return true;
  if (!rivalry.may_thread)
    return false;
  return leaves_mathematics(plan, loop) ||
         (!threads_loop(plan, loop) && !threads_heavy_rows(plan, loop) &&
          !(is_local && (plan_has_threads(plan) || scop_nest_depth(plan->scop) >= DEEP ||
                         plan_is_too_small_for_threads(plan))));
}

bool is_better_shared(Rivalry rivalry, const Scop *scop, const Plan *plan) {
  for_each (Loop, loop, scop->loops)
    if (node_function(loop->node) == node_function(scop->first) &&
        (!plan || falls_short(rivalry, plan, loop) ||
         sharer_outdoes_tiles(rivalry.sharer, loop->node)) &&
        may_share(rivalry, loop->node))
      return true;
  return plan && leaves_out_nest(rivalry, plan);
}
