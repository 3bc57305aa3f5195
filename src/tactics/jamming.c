/* Unroll and jam. Several iterations of the loop round an innermost loop run together, if they then
   share loads and stores, or if they are independent chains that hide each other's latency. */
#include "tactics/scheduler.h"
#include "transform/verify.h"

enum { CHAIN_JAM = 8, REUSE_JAM = 4, LARGEST_BODY = 200, LARGEST_NEST = 500 };

static bool is_innermost(const Plan *plan, Nest nest) {
  for (guint i = nest.first; i < nest.end; i++) {
    const Piece *piece = plan_piece(plan, i);
    for (int level = 0; level < piece->depth; level++)
      if (piece->loops[level]->is_kernel ||
          (level >= nest.level && piece->loops[level]->is_unrolled != (level > nest.level)))
        return false;
  }
  return true;
}

static long nest_cost(const Plan *plan, Nest nest) {
  long cost = 0;
  for (guint i = nest.first; i < nest.end; i++) {
    const Piece *piece = plan_piece(plan, i);
    long copies = 1;
    for (int level = nest.level; level < piece->depth; level++)
      copies *= piece->loops[level]->is_unrolled ? 3 : 1;
    cost += copies * statement_cost(piece->statement) * (piece->statement->inner_depth ? 100 : 1);
  }
  return cost;
}

static int iterator_at(const Piece *piece, int level) {
  for (int d = piece->statement->depth - 1; d >= 0; d--)
    if (affine_coefficient(piece->values[level], d))
      return d;
  return -1;
}

static bool has_reuse(const Plan *plan, Nest inner) {
  bool has_shared_access = false;
  for (guint i = inner.first; i < inner.end; i++) {
    const Piece *piece = plan_piece(plan, i);
    int along = iterator_at(piece, inner.level), across = iterator_at(piece, inner.level - 1);
    for_each (Access, access, piece->statement->accesses) {
      if (access_is_transposable(access, across, along))
        return false;
      has_shared_access |= along >= 0 && across >= 0 && access->index &&
                           access_stride(access, along) != STRIDE_NONE &&
                           access_stride(access, across) == STRIDE_NONE;
    }
  }
  return has_shared_access;
}

/* Integer chains are too quick to be worth hiding. */
static bool has_slow_chain(const Plan *plan, Nest inner) {
  for_each (Dependence, dependence, plan->scop->dependences)
    if (dependence->kind == DEPENDENCE_FLOW &&
        dependence->source->place->type->kind != TYPE_INTEGER &&
        nest_carries(plan, inner, dependence))
      return true;
  return false;
}

static bool has_jam_within(const Plan *plan, Nest nest) {
  for (guint i = nest.first; i < nest.end; i++)
    for (int level = 0; level < plan_piece(plan, i)->depth; level++) {
      const PlanLoop *loop = plan_piece(plan, i)->loops[level];
      if (loop->jam || loop->is_kernel || (level > nest.level && loop->is_threaded))
        return true;
    }
  return false;
}

static bool jam_at(Plan *plan, Nest inner, int level, int jam) {
  PlanLoop *loop = plan_piece(plan, inner.first)->loops[level];
  Nest outer = plan_nest(plan, inner.first, level);
  if (loop->tile || loop->is_wavefront || loop->is_vector || has_jam_within(plan, outer))
    return false;
  while (jam * nest_cost(plan, inner) > LARGEST_BODY || jam * nest_cost(plan, outer) > LARGEST_NEST)
    jam /= 2;
  if (jam < 2)
    return false;
  loop->jam = jam;
  if (!plan_verify_nest(plan, outer, NULL))
    loop->jam = 0;
  return loop->jam;
}

/* Whether the Plan has moved it out, from within the loop that it now holds. Its iterations then
   no longer overlap in the processor, as they did. */
static bool is_moved_out(const Piece *piece, int level) {
  return iterator_at(piece, level) > iterator_at(piece, level + 1);
}

static bool jam_round(Plan *plan, Nest inner) {
  const Piece *piece = plan_piece(plan, inner.first);
  int level = inner.level - 1;
  if (piece->loops[inner.level]->is_vector)
    return has_reuse(plan, inner) && jam_at(plan, inner, level, REUSE_JAM);
  return has_slow_chain(plan, inner) &&
         (jam_at(plan, inner, level, CHAIN_JAM) ||
          (level && is_moved_out(piece, level - 1) && jam_at(plan, inner, level - 1, CHAIN_JAM)));
}

bool jam_loops(Plan *plan) {
  bool has_jammed = false;
  for_each (Piece, piece, plan->pieces)
    for (int level = 1; level < piece->depth; level++) {
      Nest inner = plan_nest(plan, piece_index, level);
      if (inner.first == piece_index && is_innermost(plan, inner))
        has_jammed |= jam_round(plan, inner);
    }
  return has_jammed;
}
