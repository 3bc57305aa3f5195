/* Follows statements. A loop is followed on trial to find the variables that advance evenly, and
   then with those as functions of its iteration. */
#include "body/evaluator.h"

enum { MAX_NESTING = 9, SMALL_STEP = 1024 };

static void follow_list(Evaluator *evaluator, const GPtrArray *list);

static State state_copy(const Evaluator *evaluator, State state) {
  if (state.values)
    state.values = arena_keep(
        evaluator->body->arena,
        g_memdup2(state.values, evaluator->body->locals->len * sizeof(Quantity *)), g_free);
  return state;
}

/* The state after two ways meet. `facts` are those from before they parted. */
static State joined(Evaluator *evaluator, State then, State otherwise, const Fact *facts,
                    const GArray *comparisons) {
  if (!then.values || !otherwise.values)
    return then.values ? then : otherwise;
  for_each (Local, local, evaluator->body->locals) {
    Quantity **a = &then.values[local->index], *b = otherwise.values[local->index];
    if (*a == b)
      continue;
    evaluator->state = then;
    *a = local_quantity(evaluator, local);
    evaluator->state = otherwise;
    b = local_quantity(evaluator, local);
    *a = (*a)->plain == b->plain ? b->plain
                                 : chosen_quantity(evaluator, comparisons, with_bounds(&then, *a),
                                                   with_bounds(&otherwise, b));
  }
  then.facts = facts;
  return then;
}

static void follow_if(Evaluator *evaluator, const Stmt *stmt) {
  evaluate_node(evaluator, stmt->value);
  State before = evaluator->state;
  g_autoptr(GArray) comparisons = g_array_new(FALSE, FALSE, sizeof(Comparison));
  evaluator->state = state_copy(evaluator, before);
  bool is_whole = assume_condition(evaluator, stmt->value, true, comparisons);
  follow_list(evaluator, stmt->body);
  State then = evaluator->state;
  evaluator->state = before;
  assume_condition(evaluator, stmt->value, false, NULL);
  follow_list(evaluator, stmt->other);
  evaluator->state =
      joined(evaluator, then, evaluator->state, before.facts, is_whole ? comparisons : NULL);
}

static void jump(Evaluator *evaluator, const Stmt *destination) {
  if (destination && destination->kind == STMT_BLOCK) {
    State *waiting = g_hash_table_lookup(evaluator->jumps, destination);
    if (!waiting)
      g_hash_table_insert(evaluator->jumps, (void *)destination,
                          waiting = arena_make(evaluator->body->arena, State));
    *waiting = joined(evaluator, state_copy(evaluator, evaluator->state), *waiting, NULL, NULL);
  }
  evaluator->state.values = NULL;
}

static void follow_block(Evaluator *evaluator, const Stmt *block) {
  const Fact *facts = evaluator->state.facts;
  g_hash_table_remove(evaluator->jumps, block);
  follow_list(evaluator, block->body);
  const State *waiting = g_hash_table_lookup(evaluator->jumps, block);
  if (waiting) {
    evaluator->state = joined(evaluator, evaluator->state, *waiting, facts, NULL);
    evaluator->state.facts = facts;
  }
}

/* One loop, while it is being followed. */
typedef struct {
  LoopFacts *facts;
  State before;
  GPtrArray *assigned;  /* Local */
  GHashTable *wrapping; /* those of the steps' Locals that may wrap round */
} Visit;

static Quantity *value_at(Evaluator *evaluator, const Visit *visit, const Local *local,
                          Quantity *iteration) {
  Algebra *algebra = evaluator->algebra;
  Quantity *step = g_hash_table_lookup(visit->facts->steps, local);
  if (!step || !iteration)
    return unknown_quantity(evaluator, local->variable.type);
  Quantity *value = quantity_of(algebra, QUANTITY_SUM, visit->before.values[local->index],
                                quantity_of(algebra, QUANTITY_PRODUCT, step, iteration));
  return g_hash_table_contains(visit->wrapping, local)
             ? quantity_wrapped(algebra, value, local->variable.type)
             : value;
}

static void start_at(Evaluator *evaluator, const Visit *visit, Quantity *iteration) {
  evaluator->state = state_copy(evaluator, visit->before);
  for_each (Local, local, visit->assigned)
    evaluator->state.values[local->index] = value_at(evaluator, visit, local, iteration);
}

static bool may_trap(const Quantity *quantity) {
  return quantity &&
         (((quantity->kind == QUANTITY_QUOTIENT || quantity->kind == QUANTITY_REMAINDER) &&
           (quantity->b->kind != QUANTITY_CONSTANT || quantity->b->number <= 0)) ||
          may_trap(quantity->a) || may_trap(quantity->b));
}

static void find_steps(Evaluator *evaluator, Visit *visit) {
  Algebra *algebra = evaluator->algebra;
  start_at(evaluator, visit, NULL);
  State start = state_copy(evaluator, evaluator->state);
  follow_list(evaluator, visit->facts->loop->body);
  follow_list(evaluator, visit->facts->loop->other);
  for (guint i = 0; i < visit->assigned->len && evaluator->state.values; i++) {
    Local *local = visit->assigned->pdata[i];
    const Type *type = local->variable.type;
    Quantity *change = quantity_difference(algebra, evaluator->state.values[local->index],
                                           start.values[local->index]);
    Quantity *step = quantity_simplified(algebra, change, type->bytes);
    if (step->loops & visit->facts->bit || may_trap(step) || type->kind == TYPE_BOOL)
      continue;
    g_hash_table_insert(visit->facts->steps, local, step);
    if (type->kind != TYPE_POINTER && step != quantity_simplified(algebra, change, NO_WIDTH))
      g_hash_table_add(visit->wrapping, local);
  }
}

static Quantity *negated(Algebra *algebra, Quantity *quantity) {
  return quantity_simplified(
      algebra, quantity_difference(algebra, quantity_constant(algebra, 0), quantity), NO_WIDTH);
}

/* Whether a side that moves by `step` towards its bound meets it before it can wrap round. */
static bool arrives(const Comparison *test, const Quantity *moving, const Quantity *bound,
                    const Quantity *step, bool rises) {
  bool is_unit = quantity_is(step, 1), is_strict = test->op != OP_LESS_EQUAL;
  if (moving->plain->kind == QUANTITY_WRAPPED && !type_equal(moving->plain->type, test->type) &&
      moving->plain->type->bytes != test->type->bytes)
    return is_unit && test->op == OP_LESS && quantity_fits(bound, moving->plain->type);
  if (test->type->is_signed)
    return moving->plain->kind != QUANTITY_WRAPPED || (is_unit && test->op == OP_LESS);
  if (test->op == OP_NOT_EQUAL || !rises)
    return is_unit && (is_strict || (bound->kind == QUANTITY_CONSTANT && bound->number > 0));
  return test->type->bytes == 8 || (step->kind == QUANTITY_CONSTANT && step->number <= SMALL_STEP);
}

/* Huge if an unsigned counter could step over this bound, and so wrap round and go on; else 0. */
static Quantity *overshoot(Algebra *algebra, const Comparison *test, Quantity *bound,
                           Quantity *step) {
  Quantity *zero = quantity_constant(algebra, 0);
  bool is_wide = test->type->bytes == 8;
  long safe = is_wide ? 1L << 60 : G_MAXUINT32 - step->number + (test->op == OP_LESS);
  if (bound->kind == QUANTITY_CONSTANT && bound->number >= 0 && bound->number <= safe)
    return zero;
  Quantity *excess = quantity_plus(algebra, bound, -safe);
  if (is_wide) /* its upper half may be held as negative numbers */
    excess =
        quantity_of(algebra, QUANTITY_GREATER, excess, quantity_difference(algebra, zero, bound));
  return quantity_of(algebra, QUANTITY_PRODUCT,
                     quantity_of(algebra, QUANTITY_GREATER, excess, zero),
                     quantity_constant(algebra, 1L << 48));
}

/* Whether the rising unsigned counter of an inner loop could wrap round in a program that ends. */
static bool may_wrap_and_end(const Body *body, const Stmt *loop, const Comparison *test,
                             const Quantity *first, const Quantity *step) {
  bool starts_low =
      first->kind == QUANTITY_CONSTANT && first->number >= 0 && first->number <= SMALL_STEP;
  if (!loop->parent || test->op == OP_NOT_EQUAL || (starts_low && test->type->bytes == 8))
    return false;
  bool has_other_end = !loop->value || !operator_compares(loop->value->op);
  for_each_within (stmt, body, loop)
    has_other_end |= stmt->kind == STMT_BAIL ||
                     (stmt->kind == STMT_LEAVE && stmt->destination->index <= loop->index);
  return !quantity_is(step, 1) || (test->op == OP_LESS_EQUAL && has_other_end);
}

/* For how many iterations a comparison can hold; NULL if it does not tell. */
static Quantity *trips_of(Evaluator *evaluator, Visit *visit, const Comparison *test,
                          bool *is_exact) {
  Algebra *algebra = evaluator->algebra;
  const LoopFacts *facts = visit->facts;
  bool rises = test->a->loops & facts->bit, is_pointer = type_is_indexable(test->type);
  Quantity *moving = (rises ? test->a : test->b)->plain, *bound = rises ? test->b : test->a;
  long width = moving->kind == QUANTITY_WRAPPED ? moving->type->bytes : is_pointer ? 8 : NO_WIDTH;
  bool is_modular = !is_pointer && !test->type->is_signed;
  Linear linear = quantity_linear(algebra, moving->kind == QUANTITY_WRAPPED ? moving->a : moving,
                                  facts->bit, is_modular || is_pointer ? width : NO_WIDTH, false);
  Quantity *step = linear_factor(algebra, &linear, facts->loop);
  if (bound->loops & facts->bit || linear.terms->len != 1 || quantity_is(step, 0) ||
      test->op == OP_EQUAL || (test->op == OP_NOT_EQUAL && step->kind != QUANTITY_CONSTANT))
    return NULL;
  rises = test->op == OP_NOT_EQUAL ? step->number > 0 : rises;
  step = rises ? step : negated(algebra, step);
  if ((step->kind == QUANTITY_CONSTANT && step->number <= 0) ||
      (!is_pointer && !arrives(test, moving, bound, step, rises)) ||
      (test->op == OP_NOT_EQUAL && !is_pointer && !quantity_is(step, 1)))
    return NULL;
  Quantity *first = moving->kind == QUANTITY_WRAPPED
                        ? quantity_wrapped(algebra, linear.start, moving->type)
                        : linear.start;
  Quantity *distance = quantity_simplified(algebra,
                                           rises ? quantity_difference(algebra, bound, first)
                                                 : quantity_difference(algebra, first, bound),
                                           is_modular   ? test->type->bytes
                                           : is_pointer ? 8
                                                        : NO_WIDTH);
  if (is_modular || test->op == OP_NOT_EQUAL)
    distance = quantity_wrapped(algebra, distance, integer_type(test->type->bytes, false));
  if (is_modular && rises && may_wrap_and_end(evaluator->body, facts->loop, test, first, step)) {
    Quantity *beyond = overshoot(algebra, test, bound, step);
    distance = quantity_of(algebra, QUANTITY_SUM, distance, beyond);
    *is_exact &= quantity_is(beyond, 0);
  }
  *is_exact &= !is_modular || test->op == OP_NOT_EQUAL ||
               (quantity_is(rises ? linear.start : bound, 0) && step->kind == QUANTITY_CONSTANT);
  /* A distance of 2 to the 63 or more is miscounted. */
  *is_exact &=
      is_pointer || test->type->bytes < 8 ||
      (step->kind == QUANTITY_CONSTANT && step->number <= SMALL_STEP &&
       (is_modular || first->kind == QUANTITY_CONSTANT || bound->kind == QUANTITY_CONSTANT));
  for_each (Local, local, visit->assigned)
    if (evaluator->state.values[local->index]->plain == moving && test->op == OP_LESS)
      g_hash_table_remove(visit->wrapping, local);
  return quantity_of(algebra, QUANTITY_TRIPS,
                     quantity_plus(algebra, distance, test->op == OP_LESS_EQUAL), step);
}

/* `j < min(a, b)` is two comparisons, of which one may not depend on where the loop starts. */
static void bound_by(Evaluator *evaluator, Visit *visit, Comparison test, long extra) {
  Algebra *algebra = evaluator->algebra;
  LoopFacts *facts = visit->facts;
  const Quantity *limit = test.b->plain;
  if (limit->kind == QUANTITY_LESSER && test.op != OP_NOT_EQUAL && test.op != OP_EQUAL) {
    bound_by(evaluator, visit, (Comparison){test.a, limit->a, test.op, test.type}, extra);
    bound_by(evaluator, visit, (Comparison){test.a, limit->b, test.op, test.type}, extra);
    return;
  }
  Quantity *trips = trips_of(evaluator, visit, &test, &facts->is_exact),
           **known = &facts->iteration->trips;
  facts->is_counted &= trips != NULL;
  if (trips)
    trips = quantity_plus(algebra, trips, extra);
  if (trips)
    *known = *known ? quantity_of(algebra, QUANTITY_LESSER, *known, trips) : trips;
}

static void bound_by_condition(Evaluator *evaluator, Visit *visit, Node *condition, bool holds,
                               long extra) {
  g_autoptr(GArray) comparisons = g_array_new(FALSE, FALSE, sizeof(Comparison));
  visit->facts->is_counted &= assume_condition(evaluator, condition, holds, comparisons);
  for (guint i = 0; i < comparisons->len; i++)
    bound_by(evaluator, visit, g_array_index(comparisons, Comparison, i), extra);
}

static void follow(Evaluator *evaluator, Stmt *stmt);

static void find_trips(Evaluator *evaluator, Visit *visit) {
  LoopFacts *facts = visit->facts;
  const Stmt *loop = facts->loop;
  start_at(evaluator, visit, facts->iteration);
  facts->is_exact = facts->is_counted = loop->value;
  if (loop->value)
    bound_by_condition(evaluator, visit, loop->value, true, 0);
  for (guint i = 0; i < loop->body->len && !facts->iteration->trips && evaluator->state.values;
       i++) {
    Stmt *stmt = loop->body->pdata[i];
    const Stmt *first = stmt->kind == STMT_IF && stmt->body->len ? stmt->body->pdata[0] : NULL;
    facts->is_counted = false;
    if (first && first->destination == loop) {
      Visit aside = *visit;
      aside.wrapping = arena_table(evaluator->body->arena);
      bound_by_condition(evaluator, &aside, stmt->value, false, 1);
    } else {
      follow(evaluator, stmt);
    }
  }
  for (int i = loop->index; i < loop->end; i++) {
    const Stmt *stmt = evaluator->body->statements->pdata[i];
    facts->is_exact &= stmt->kind != STMT_LEAVE || stmt->destination->index > loop->index;
  }
  facts->is_exact &= facts->is_counted;
}

static bool follows_outer_loops(const Quantity *trips) {
  return trips->kind == QUANTITY_LESSER
             ? follows_outer_loops(trips->a) && follows_outer_loops(trips->b)
             : quantity_has(trips, QUANTITY_ITERATION);
}

/* A counter that runs from i to n is better known by those bounds than as i plus a count. */
static void loosen_counters(Evaluator *evaluator, const Visit *visit) {
  Quantity *trips = visit->facts->iteration->trips;
  if (!trips || !follows_outer_loops(trips))
    return;
  for_each (Local, local, visit->assigned) {
    Quantity **value = &evaluator->state.values[local->index];
    if (visit->before.values[local->index]->loops && local->variable.type->kind != TYPE_POINTER)
      *value =
          quantity_new(evaluator->algebra, (Quantity){QUANTITY_EITHER, .a = *value, .b = *value});
  }
}

static guint64 bit_of(Evaluator *evaluator, const Stmt *loop) {
  if (!g_hash_table_contains(evaluator->bits, loop))
    g_hash_table_insert(evaluator->bits, (void *)loop,
                        GUINT_TO_POINTER(g_hash_table_size(evaluator->bits)));
  return 1UL << MIN(GPOINTER_TO_UINT(g_hash_table_lookup(evaluator->bits, loop)), 63);
}

static void follow_loop(Evaluator *evaluator, Stmt *loop) {
  Arena *arena = evaluator->body->arena;
  LoopFacts *facts = arena_make(arena, LoopFacts);
  *facts = (LoopFacts){loop, bit_of(evaluator, loop), .steps = arena_table(arena)};
  facts->iteration =
      quantity_new(evaluator->algebra, (Quantity){QUANTITY_ITERATION, .identity = facts,
                                                  .loop = loop, .loops = facts->bit});
  Visit visit = {facts, evaluator->state, arena_list(arena), arena_table(arena)};
  for_each (Local, local, evaluator->body->locals)
    if (!local->in_memory && has_quantity(local->variable.type) && local_varies_in(local, loop)) {
      local_quantity(evaluator, local);
      g_ptr_array_add(visit.assigned, local);
    }
  Evaluator outer = *evaluator;
  evaluator->loops |= facts->bit;
  evaluator->is_trial = true;
  if (__builtin_popcountl(evaluator->loops) <= MAX_NESTING && !(outer.loops & facts->bit)) {
    find_steps(evaluator, &visit);
    find_trips(evaluator, &visit);
  }
  evaluator->is_trial = outer.is_trial;
  if (!outer.is_trial || loop->is_left || !facts->is_exact) {
    start_at(evaluator, &visit, facts->iteration);
    loosen_counters(evaluator, &visit);
    evaluator->stmt = loop;
    Quantity *inside = facts->iteration;
    if (loop->value) {
      /* The condition is evaluated once more than the body. */
      State state = evaluator->state;
      Quantity *again = quantity_new(evaluator->algebra,
                                     (Quantity){QUANTITY_ITERATION, .number = 1, .identity = facts,
                                                .loop = loop, .loops = facts->bit});
      again->trips = inside->trips ? quantity_plus(evaluator->algebra, inside->trips, 1) : NULL;
      start_at(evaluator, &visit, again);
      evaluate_node(evaluator, loop->value);
      evaluator->state = state;
      assume_condition(evaluator, loop->value, true, NULL);
    }
    follow_list(evaluator, loop->body);
    follow_list(evaluator, loop->other);
  }
  if (!outer.is_trial)
    g_hash_table_insert(evaluator->evaluation->loops, loop, facts);
  evaluator->loops = outer.loops;
  for_each (Local, local, visit.assigned)
    if (local->variable.type->kind == TYPE_INTEGER && !local->variable.type->is_signed)
      g_hash_table_add(visit.wrapping, local);
  start_at(evaluator, &visit, facts->is_exact ? facts->iteration->trips : NULL);
}

/* A product of constants is left unfolded only if it wraps. */
static Quantity *size_allocated(Evaluator *evaluator, Node *size) {
  gint64 factor;
  bool wraps = size->op == OP_MULTIPLY && node_integer(size->children[0], &factor) &&
               node_integer(size->children[1], &factor);
  return wraps ? unknown_quantity(evaluator, NULL) : evaluate_node(evaluator, size);
}

static void follow(Evaluator *evaluator, Stmt *stmt) {
  const Local *local = stmt_defined(stmt);
  evaluator->stmt = stmt;
  if (stmt->kind == STMT_IF) {
    follow_if(evaluator, stmt);
  } else if (stmt->kind == STMT_LOOP) {
    follow_loop(evaluator, stmt);
  } else if (stmt->kind == STMT_BLOCK) {
    follow_block(evaluator, stmt);
  } else if (stmt->kind == STMT_LEAVE || stmt->kind == STMT_BAIL) {
    jump(evaluator, stmt->destination);
  } else if (stmt->kind == STMT_ALLOCATE) {
    g_hash_table_insert(evaluator->evaluation->sizes, stmt, size_allocated(evaluator, stmt->size));
    evaluator->state.values[node_local(stmt->target)->index] = unknown_quantity(evaluator, NULL);
  } else {
    Quantity *value = stmt->kind == STMT_COPY
                          ? evaluate_cell(evaluator, stmt->value, stmt->size, false)->loaded
                          : evaluate_node(evaluator, stmt->value);
    if (local)
      evaluator->state.values[local->index] = value;
    else if (stmt->target)
      evaluate_cell(evaluator, stmt->target, stmt->size, true);
  }
}

static void follow_list(Evaluator *evaluator, const GPtrArray *list) {
  for (guint i = 0; i < list->len && evaluator->state.values; i++)
    follow(evaluator, list->pdata[i]);
}

static Evaluator evaluator_new(Evaluation *evaluation) {
  Body *body = evaluation->algebra->body;
  Arena *arena = body->arena;
  return (Evaluator){evaluation,
                     evaluation->algebra,
                     body,
                     {arena_keep(arena, g_new0(Quantity *, body->locals->len + 1), g_free), NULL},
                     .written = arena_table(arena),
                     .jumps = arena_table(arena),
                     .bits = arena_table(arena)};
}

Evaluation *evaluation_new(Body *body, const Stmt *root) {
  Arena *arena = body->arena;
  Evaluation *evaluation = arena_make(arena, Evaluation);
  *evaluation = (Evaluation){algebra_new(body), root, arena_list(arena), arena_table(arena),
                             arena_table(arena)};
  Evaluator evaluator = evaluator_new(evaluation);
  for (int i = root->index; i < root->end; i++) {
    GPtrArray *references = stmt_references(body, body->statements->pdata[i]);
    for_each (Reference, reference, references) {
      Object *object = cell_object(body, reference->cell);
      if (reference->is_write && !g_hash_table_contains(evaluator.written, object))
        g_hash_table_insert(evaluator.written, object, arena_list(arena));
      if (reference->is_write)
        g_ptr_array_add(g_hash_table_lookup(evaluator.written, object), reference);
    }
  }
  const Stmt *before = root->parent ? body->statements->pdata[root->index - 1] : NULL;
  gint64 start;
  if (before && before->list == root->list && before->kind == STMT_ASSIGN && stmt_defined(before) &&
      node_integer(before->value, &start))
    follow(&evaluator, (Stmt *)before);
  follow_loop(&evaluator, (Stmt *)root);
  return evaluation;
}

Footprint *evaluation_of_fixed(Evaluation *evaluation, Reference reference) {
  Evaluator evaluator = evaluator_new(evaluation);
  evaluator.is_trial = true;
  evaluator.stmt = reference.stmt;
  Footprint *footprint = evaluate_cell(&evaluator, reference.cell, NULL, reference.is_write);
  /* The address is printed, so a choice or a truth value in it must stay as it is written. */
  if (quantity_has(footprint->address, QUANTITY_EITHER) ||
      quantity_has(footprint->address, QUANTITY_UNKNOWN))
    footprint->address = input_quantity(&evaluator, make_address(evaluator.body, reference.cell),
                                        reference.cell, true);
  return footprint;
}

const LoopFacts *evaluation_loop(const Evaluation *evaluation, const Stmt *loop) {
  return g_hash_table_lookup(evaluation->loops, loop);
}

Footprint *evaluation_find(const Evaluation *evaluation, const Reference *reference) {
  Footprint *found = NULL;
  for_each (Footprint, footprint, evaluation->footprints)
    if (footprint->reference.stmt == reference->stmt &&
        footprint->reference.cell == reference->cell &&
        footprint->reference.is_write == reference->is_write)
      found = footprint;
  return found;
}
