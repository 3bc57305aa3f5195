/* Finds whether an object is only scratch: whether each iteration writes what it reads of it. */
#include "body/evaluation.h"

typedef struct {
  const Evaluation *evaluation;
  Algebra *algebra;
  const Object *object;
  GPtrArray *covers;
  bool has_failed;
} Coverage;

static Quantity *canonical(Coverage *coverage, Quantity *quantity) {
  return quantity_simplified(coverage->algebra, quantity, 8);
}

static bool is_at_most(Coverage *coverage, Quantity *a, Quantity *b) {
  return quantity_is_natural(coverage->algebra, quantity_difference(coverage->algebra, b, a));
}

static Stretch stretch_of(Coverage *coverage, const Footprint *footprint) {
  return (Stretch){canonical(coverage, footprint->address),
                   canonical(coverage, quantity_of(coverage->algebra, QUANTITY_SUM,
                                                   footprint->address, footprint->size))};
}

static void add(Coverage *coverage, GPtrArray *written, Stretch stretch) {
  for_each (Stretch, other, written)
    if (other->start == stretch.start && other->end == stretch.end)
      return;
  for_each (Stretch, other, written)
    if (other->end == stretch.start || stretch.end == other->start) {
      Stretch both = other->end == stretch.start ? (Stretch){other->start, stretch.end}
                                                 : (Stretch){stretch.start, other->end};
      g_ptr_array_remove(written, other);
      add(coverage, written, both);
      return;
    }
  Stretch *kept = arena_make(coverage->algebra->body->arena, Stretch);
  *kept = stretch;
  g_ptr_array_add(written, kept);
}

static void require(Coverage *coverage, const GPtrArray *written, const Footprint *footprint) {
  Arena *arena = coverage->algebra->body->arena;
  Stretch needed = stretch_of(coverage, footprint);
  Cover *cover = arena_make(arena, Cover);
  *cover = (Cover){footprint, arena_list(arena)};
  for_each (Stretch, stretch, written) {
    if (is_at_most(coverage, stretch->start, needed.start) &&
        is_at_most(coverage, needed.end, stretch->end))
      return;
    if (!stretch->start->loops && !stretch->end->loops)
      g_ptr_array_add(cover->stretches, stretch);
  }
  coverage->has_failed |= !cover->stretches->len;
  g_ptr_array_add(coverage->covers, cover);
}

static GPtrArray *copy_of(Coverage *coverage, const GPtrArray *list) {
  GPtrArray *copy = arena_list(coverage->algebra->body->arena);
  g_ptr_array_extend(copy, (GPtrArray *)list, NULL, NULL);
  return copy;
}

static void follow_list(Coverage *coverage, const GPtrArray *list, GPtrArray *written, bool checks);

/* Adds what the first `count` iterations write, given what each of them does. */
static void add_iterations(Coverage *coverage, const LoopFacts *facts, const GPtrArray *each,
                           Quantity *count, GPtrArray *written) {
  Algebra *algebra = coverage->algebra;
  for_each (Stretch, stretch, each) {
    Linear linear = quantity_linear(algebra, stretch->start, facts->bit, 8, false);
    Quantity *step = linear_factor(algebra, &linear, facts->loop);
    Quantity *length =
        canonical(coverage, quantity_difference(algebra, stretch->end, stretch->start));
    Quantity *whole = quantity_of(algebra, QUANTITY_PRODUCT, length, count);
    if (linear.terms->len > 1 || length->loops & facts->bit)
      continue;
    Quantity *start = linear.start;
    if (!linear.terms->len)
      whole =
          quantity_of(algebra, QUANTITY_PRODUCT, length,
                      quantity_of(algebra, QUANTITY_LESSER, count, quantity_constant(algebra, 1)));
    else if (quantity_is(canonical(coverage, quantity_of(algebra, QUANTITY_SUM, step, length)), 0))
      start =
          quantity_difference(algebra, quantity_of(algebra, QUANTITY_SUM, start, length), whole);
    else if (canonical(coverage, step) != length)
      continue;
    add(coverage, written,
        (Stretch){canonical(coverage, start),
                  canonical(coverage, quantity_of(algebra, QUANTITY_SUM, start, whole))});
  }
}

static void follow_loop(Coverage *coverage, const Stmt *loop, GPtrArray *written, bool checks) {
  const LoopFacts *facts = evaluation_loop(coverage->evaluation, loop);
  if (!facts)
    return;
  GPtrArray *each = arena_list(coverage->algebra->body->arena),
            *inside = copy_of(coverage, written);
  follow_list(coverage, loop->body, each, false);
  if (checks) {
    add_iterations(coverage, facts, each, facts->iteration, inside);
    follow_list(coverage, loop->body, inside, true);
    follow_list(coverage, loop->other, inside, true);
  }
  if (facts->is_exact)
    add_iterations(coverage, facts, each, facts->iteration->trips, written);
}

static void follow_if(Coverage *coverage, const Stmt *stmt, GPtrArray *written, bool checks) {
  GPtrArray *then = copy_of(coverage, written), *otherwise = copy_of(coverage, written);
  follow_list(coverage, stmt->body, then, checks);
  follow_list(coverage, stmt->other, otherwise, checks);
  for_each (Stretch, a, then)
    for_each (Stretch, b, otherwise)
      if (a != b && a->start == b->start && a->end == b->end)
        add(coverage, written, *a);
}

static void follow_list(Coverage *coverage, const GPtrArray *list, GPtrArray *written,
                        bool checks) {
  for_each (Stmt, stmt, list) {
    for_each (Footprint, footprint, coverage->evaluation->footprints)
      if (footprint->object != coverage->object || footprint->reference.stmt != stmt)
        continue;
      else if (footprint->reference.is_write)
        add(coverage, written, stretch_of(coverage, footprint));
      else if (checks)
        require(coverage, written, footprint);
    if (stmt->kind == STMT_LOOP)
      follow_loop(coverage, stmt, written, checks);
    else if (stmt->kind == STMT_IF)
      follow_if(coverage, stmt, written, checks);
    else if (checks)
      follow_list(coverage, stmt->body, copy_of(coverage, written), true);
  }
}

static void require_rewritten(Coverage *coverage, const GPtrArray *list, const GPtrArray *written);

/* Every iteration takes the same way at a steady test, so each way answers only for itself. */
static void require_branch_rewritten(Coverage *coverage, const GPtrArray *branch,
                                     const GPtrArray *outer) {
  GPtrArray *written = copy_of(coverage, outer);
  follow_list(coverage, branch, written, false);
  require_rewritten(coverage, branch, written);
}

/* What an iteration stores in the list must lie in the steady stretches that all of them write. */
static void require_rewritten(Coverage *coverage, const GPtrArray *list, const GPtrArray *written) {
  Body *body = coverage->algebra->body;
  GPtrArray *steady = arena_list(body->arena);
  for_each (Stretch, stretch, written)
    if (!stretch->start->loops && !stretch->end->loops)
      g_ptr_array_add(steady, stretch);
  for_each (Stmt, stmt, list) {
    if (stmt->kind == STMT_IF && value_is_steady(body, stmt->value)) {
      require_branch_rewritten(coverage, stmt->body, steady);
      require_branch_rewritten(coverage, stmt->other, steady);
      continue;
    }
    for_each (Footprint, footprint, coverage->evaluation->footprints)
      if (footprint->object == coverage->object && footprint->reference.is_write &&
          stmt_holds(stmt, footprint->reference.stmt))
        require(coverage, steady, footprint);
  }
}

GPtrArray *evaluation_covers(const Evaluation *evaluation, const Object *object, bool is_live) {
  Arena *arena = evaluation->algebra->body->arena;
  Coverage coverage = {evaluation, evaluation->algebra, object, arena_list(arena), false};
  GPtrArray *written = arena_list(arena);
  follow_list(&coverage, evaluation->root->body, written, true);
  follow_list(&coverage, evaluation->root->other, written, true);
  for_each (Footprint, footprint, evaluation->footprints)
    coverage.has_failed |=
        footprint->object == object && footprint->reference.stmt == evaluation->root;
  if (is_live) {
    require_rewritten(&coverage, evaluation->root->body, written);
    require_rewritten(&coverage, evaluation->root->other, written);
  }
  return coverage.has_failed ? NULL : coverage.covers;
}
