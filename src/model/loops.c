/* Loops. Every variable that advances by a fixed step is a function of the loop's one dimension;
   the condition then gives the domain. `for`, `while`, counters and pointers are all alike here. */
#include "model/builder.h"

typedef struct {
  Variable *variable;
  VariableState before;
  Value start;
  const Polynomial *step; /* NULL unless it advances by a fixed step */
  VariableState at_top;   /* once the condition has been evaluated */
} Mover;

typedef struct {
  const Node *node;
  GPtrArray *movers, *rotations;
  isl_id *id;
  isl_set *outer;          /* the domain round the loop */
  const Polynomial *first; /* the dimension's first value */
  const Polynomial *count; /* of the iterations done */
  int direction;
  const char *name;
  isl_set *running;    /* the iterations, or more of them in a box */
  isl_pw_aff *exit_at; /* the dimension's value when the condition fails */
  bool is_exact;
  bool is_iterator;
} LoopRun;

static bool changes_in_loop(const Node *loop, const Variable *variable) {
  for (int part = LOOP_CONDITION; part <= LOOP_BODY; part++)
    if (node_find(loop->children[part], node_defines, variable))
      return true;
  return false;
}

static bool varies_in_loop(const Node *node, const void *loop) {
  return node->kind == NODE_ASSIGN || node->kind == NODE_INCREMENT || node->kind == NODE_CALL ||
         (node->kind == NODE_VARIABLE && changes_in_loop(loop, node->variable));
}

/* What `x += e`, `x++` or `x = x + e` adds, as a node and a sign; the node is NULL for one. */
static bool read_increment(const Node *node, const Node **amount, long *sign) {
  *amount = node->kind == NODE_ASSIGN ? node->children[1] : NULL;
  Operator op = node->op;
  if (node->kind == NODE_ASSIGN && op == OP_NONE) {
    const Node *sum = node_without_implicit_casts(*amount);
    if (sum->kind != NODE_BINARY)
      return false;
    op = sum->op;
    bool is_left = node_equal(node_without_implicit_casts(sum->children[0]), node->children[0]);
    if (!is_left && (op != OP_ADD ||
                     !node_equal(node_without_implicit_casts(sum->children[1]), node->children[0])))
      return false;
    *amount = sum->children[is_left];
  }
  *sign = op == OP_ADD ? 1 : -1;
  return node->kind != NODE_DECLARATION && (op == OP_ADD || op == OP_SUBTRACT);
}

typedef struct {
  Builder *builder;
  const Node *loop;
  const Variable *variable;
  const Polynomial *sum;
  bool is_nested; /* an increment is in an inner loop, or its amount must be worked out */
} StepSearch;

/* Stops the search at an assignment that is no increment. */
static bool add_increment(const Node *node, const void *data) {
  StepSearch *search = (StepSearch *)data;
  Builder *builder = search->builder;
  const Node *amount;
  long sign;
  if (!node_defines(node, search->variable))
    return false;
  if (!read_increment(node, &amount, &sign))
    return true;
  for (const Node *above = node->parent; above != search->loop; above = above->parent)
    search->is_nested |= node_is_loop(above) || above->kind == NODE_IF;
  search->is_nested |= node_find(amount, varies_in_loop, search->loop) != NULL;
  if (search->is_nested)
    return false;
  /* Only a guess: the amount is evaluated again where it stands, and the step is checked then. */
  Builder saved = *builder;
  builder->is_dry_run = builder->is_uncertain = true;
  const Polynomial *size =
      amount ? evaluate(builder, amount, true).number : polynomial_constant(builder, 1);
  builder->is_dry_run = saved.is_dry_run;
  builder->is_uncertain = saved.is_uncertain;
  search->is_nested = !size;
  search->sum = polynomial_add(builder, search->sum, size, sign);
  return false;
}

static bool is_declared_in(const Node *node, const Variable *variable) {
  return variable->offset >= node->start && variable->offset < node->end &&
         node_find(node, node_defines, variable) &&
         node_find(node, node_defines, variable)->kind == NODE_DECLARATION;
}

/* Returns those whose step only a dry run of the body can tell. */
static GPtrArray *find_movers(Builder *builder, LoopRun *run) {
  const Node *loop = run->node;
  GPtrArray *assigned = variables_assigned_in(builder, loop), *unsure = arena_list(builder->arena);
  for_each (Variable, variable, assigned) {
    if (!is_followed(builder, variable) || !changes_in_loop(loop, variable) ||
        is_declared_in(loop->children[LOOP_BODY], variable))
      continue;
    Mover *mover = arena_make(builder->arena, Mover);
    *mover = (Mover){.variable = variable, .before = state_of(builder, variable)};
    g_ptr_array_add(run->movers, mover);
    StepSearch search = {builder, loop, variable, polynomial_constant(builder, 0), false};
    bool only_increments = !g_hash_table_contains(builder->widenings->irregular, variable);
    for (int part = LOOP_CONDITION; part <= LOOP_BODY && only_increments; part++)
      only_increments = !node_find(loop->children[part], add_increment, &search);
    if (!only_increments || !variable_peek(builder, variable, &mover->start) ||
        !value_is_known(mover->start))
      continue;
    if (!search.is_nested)
      mover->step = search.sum;
    else if (!is_summarising(builder))
      g_ptr_array_add(unsure, mover);
  }
  return unsure;
}

/* The dimension is the iterator itself where that steps by one, and otherwise counts from zero. */
static void choose_dimension(Builder *builder, LoopRun *run) {
  run->direction = 1;
  run->first = polynomial_constant(builder, 0);
  for_each (Mover, mover, run->movers) {
    if (!mover->step ||
        !node_find(run->node->children[LOOP_CONDITION], node_is_variable, mover->variable))
      continue;
    run->name = mover->variable->name;
    long step;
    const Polynomial *start = mover->start.number;
    if (start && polynomial_is_constant(mover->step, &step) && ABS(step) == 1 &&
        (polynomial_is_invariant(builder, start) ||
         (start->count == 1 && !start->terms[0].monomial.count)) &&
        polynomial_affine(builder, start)) {
      run->first = polynomial_of(builder, isl_pw_aff_copy(polynomial_affine(builder, start)));
      run->direction = (int)step;
      run->is_iterator = true;
      mover->start.number = run->first;
    }
    break;
  }
  const Polynomial *here =
      polynomial_of(builder, isl_pw_aff_param_on_domain_id(isl_set_copy(builder->universe),
                                                           isl_id_copy(run->id)));
  const Polynomial *advance = polynomial_add(builder, here, run->first, -1);
  run->count = polynomial_add(builder, polynomial_constant(builder, 0), advance, run->direction);
}

static Value value_after(Builder *builder, const Mover *mover, const Polynomial *count) {
  return value_shifted(builder, mover->start, polynomial_multiply(builder, count, mover->step), 1);
}

static void enter_iteration(Builder *builder, const LoopRun *run) {
  for_each (Mover, mover, run->movers) {
    Value value = mover->step ? value_after(builder, mover, run->count) : (Value){0};
    if (value_is_known(value)) {
      variable_set_state(builder, mover->variable, state_everywhere(builder, value));
      continue;
    }
    mover->step = NULL;
    variable_set_state(builder, mover->variable, mover->before);
    if (is_summarising(builder))
      variable_forget(builder, mover->variable, run->node);
    else
      variable_set_state(
          builder, mover->variable,
          (VariableState){.known = builder->nothing, .lost = builder->nothing, .is_carried = true});
  }
}

/* The first (or last) value of the loop's dimension in `iterations`, where there is one. */
static isl_pw_aff *extreme_iteration(Builder *builder, const LoopRun *run, isl_set *iterations,
                                     bool last) {
  isl_multi_id *tuple = isl_multi_id_from_id_list(isl_space_set_alloc(builder->ctx, 0, 1),
                                                  isl_id_list_from_id(isl_id_copy(run->id)));
  isl_set *line = isl_set_unbind_params(isl_set_copy(iterations), tuple);
  g_autoptr(isl_pw_multi_aff) extreme = last == (run->direction > 0)
                                            ? isl_set_lexmax_pw_multi_aff(line)
                                            : isl_set_lexmin_pw_multi_aff(line);
  return keep_function(builder, isl_pw_aff_coalesce(isl_pw_multi_aff_get_at(extreme, 0)));
}

typedef struct {
  isl_id *id;
  isl_pw_aff *value;
} Substitute;

static isl_pw_aff *substituted(isl_pw_aff *function, void *data) {
  const Substitute *substitute = data;
  isl_ctx *ctx = isl_id_get_ctx(substitute->id);
  isl_multi_id *tuple = isl_multi_id_from_id_list(isl_space_set_alloc(ctx, 0, 1),
                                                  isl_id_list_from_id(isl_id_copy(substitute->id)));
  g_autoptr(isl_multi_pw_aff) lifted =
      isl_multi_pw_aff_unbind_params_insert_domain(isl_multi_pw_aff_from_pw_aff(function), tuple);
  isl_pw_aff *value = isl_pw_aff_drop_unused_params(isl_pw_aff_copy(substitute->value));
  return isl_pw_aff_pullback_pw_multi_aff(isl_multi_pw_aff_get_at(lifted, 0),
                                          isl_pw_multi_aff_from_pw_aff(value));
}

static isl_set *at_iteration(Builder *builder, isl_set *set, Substitute *at) {
  if (set == builder->nothing)
    return set;
  isl_pw_aff *indicator = isl_set_indicator_function(isl_set_copy(set));
  return keep_set(builder, isl_set_coalesce(isl_pw_aff_pos_set(substituted(indicator, at))));
}

static isl_set *not_negative(Builder *builder, const Polynomial *number) {
  return keep_set(builder,
                  isl_pw_aff_nonneg_set(isl_pw_aff_copy(polynomial_affine(builder, number))));
}

/* `i < n` where i moves by a step known only at run time: the number of iterations is a parameter.
 */
static Truth count_iterations(Builder *builder, const LoopRun *run) {
  const Node *condition = run->node->children[LOOP_CONDITION];
  Truth unknown = {builder->universe, builder->universe, false};
  if (condition->kind != NODE_BINARY || condition->op < OP_LESS ||
      condition->op > OP_GREATER_EQUAL || node_has_side_effects(condition) ||
      condition->children[0]->type->kind != TYPE_INTEGER)
    return unknown;
  const Type *type = condition->children[0]->type;
  long sign = condition->op == OP_LESS || condition->op == OP_LESS_EQUAL ? 1 : -1;
  const Polynomial *zero = polynomial_constant(builder, 0);
  const Polynomial *left = evaluate(builder, condition->children[0], true).number;
  const Polynomial *right = evaluate(builder, condition->children[1], true).number;
  const Polynomial *gap =
      polynomial_add(builder, zero, polynomial_add(builder, right, left, -1), sign);
  if (!gap || !type->is_signed || builder->scop->source->dialect.signed_overflow_wraps)
    return unknown;
  for_each (Mover, mover, run->movers) {
    const Polynomial *step = polynomial_add(builder, zero, mover->step, sign);
    const Polynomial *room =
        polynomial_add(builder, gap, polynomial_multiply(builder, run->count, step), 1);
    if (condition->op >= OP_LESS_EQUAL)
      room = polynomial_add(builder, room, polynomial_constant(builder, 1), 1);
    const char *room_text = invariant_text(builder, room),
               *step_text = invariant_text(builder, step);
    if (!room_text || !step_text ||
        !assume(builder,
                not_negative(builder,
                             polynomial_add(builder, step, polynomial_constant(builder, 1), -1))))
      continue;
    test_assumptions(builder);
    const char *text =
        arena_printf(builder->arena, "(%s + %s - 1) / %s", room_text, step_text, step_text);
    isl_pw_aff *trips = parameter(builder, "trips", text, text, NULL);
    isl_set *ended =
        not_negative(builder, polynomial_add(builder, run->count,
                                             polynomial_of(builder, isl_pw_aff_copy(trips)), -1));
    return (Truth){without(builder, builder->universe, ended), ended, true};
  }
  return unknown;
}

static isl_set *before_exit(Builder *builder, const LoopRun *run, isl_set *reached) {
  isl_pw_aff *here =
      isl_pw_aff_param_on_domain_id(isl_set_copy(builder->universe), isl_id_copy(run->id));
  isl_pw_aff *end = isl_pw_aff_copy(run->exit_at);
  isl_set *past = run->direction > 0 ? isl_pw_aff_ge_set(here, end) : isl_pw_aff_le_set(here, end);
  return without(builder, reached, keep_set(builder, past));
}

static bool passes_range_checks(Builder *builder, const LoopRun *run, const GPtrArray *checks) {
  if (!checks->len)
    return true;
  isl_pw_aff *here =
      isl_pw_aff_param_on_domain_id(isl_set_copy(builder->universe), isl_id_copy(run->id));
  isl_set *last = keep_set(builder, isl_pw_aff_eq_set(here, isl_pw_aff_copy(run->exit_at)));
  isl_set *evaluated = either(builder, run->running, last);
  for_each (RangeCheck, check, checks) {
    check->domain = both(builder, check->domain, evaluated);
    if (!check_range(builder, check))
      return false;
  }
  return true;
}

static void read_condition(Builder *builder, LoopRun *run) {
  const Node *condition = run->node->children[LOOP_CONDITION];
  isl_set *reached = both(builder, run->outer, not_negative(builder, run->count));
  GPtrArray *outer_checks = builder->deferred, *checks = arena_list(builder->arena);
  Truth truth = {builder->universe, builder->nothing, true};
  builder->domain = reached;
  builder->running[builder->depth - 1] = NULL;
  builder->deferred = checks;
  bool has_effects = false;
  if (condition)
    truth = evaluate_header(builder, condition, &has_effects);
  Truth counted = truth.is_exact ? truth : count_iterations(builder, run);
  if (counted.is_exact)
    truth = counted;
  builder->deferred = outer_checks;

  run->exit_at = extreme_iteration(builder, run, without(builder, reached, truth.may_hold), false);
  run->running = before_exit(builder, run, reached);
  isl_set *simple = both(builder, reached, truth.may_hold);
  if (proven(isl_set_is_equal(simple, run->running)))
    run->running = simple;
  isl_set *ending = keep_set(builder, isl_pw_aff_domain(isl_pw_aff_copy(run->exit_at)));
  isl_set *endless = without(builder, run->outer, ending);
  run->is_exact = truth.is_exact && !has_effects && assume_never(builder, endless);
  if (!passes_range_checks(builder, run, checks)) {
    /* The accesses in the condition were recorded as if nothing wrapped. */
    if (is_summarising(builder))
      widen(builder, builder->widenings->wrapping, run->node);
    run->running = reached;
    run->is_exact = false;
  }
  if (run->is_exact)
    run->running = both(builder, run->running, ending);
  builder->domain = builder->running[builder->depth - 1] = run->running;
}

/* A loop that does not run leaves nothing to gain, and assuming that it does simplifies the rest.
 */
static void assume_it_runs(Builder *builder, const LoopRun *run) {
  if (builder->branches || is_summarising(builder))
    return;
  g_autoptr(isl_set) runs = isl_set_gist(isl_set_copy(without_iterators(builder, run->running)),
                                         isl_set_copy(builder->scop->context));
  g_autoptr(isl_set) plain = isl_set_remove_divs(isl_set_copy(runs));
  if (isl_set_n_basic_set(runs) == 1 && proven(isl_set_is_equal(runs, plain)))
    assume(builder, plain);
}

static void walk_iteration(Builder *builder, const LoopRun *run) {
  const Node *body = run->node->children[LOOP_BODY], *step = run->node->children[LOOP_STEP];
  bool was_uncertain = builder->is_uncertain;
  builder->is_conditional = false;
  bool may_skip = is_summarising(builder) && jump_out_of(body, NODE_CONTINUE);
  Branch skippable;
  if (may_skip)
    skippable = branch_enter(builder, builder->universe, false);
  walk(builder, body);
  if (may_skip) {
    branch_leave(builder, &skippable);
    GPtrArray *assigned = variables_assigned_in(builder, body);
    for_each (Variable, variable, assigned)
      variable_forget(builder, variable, body);
  }
  builder->domain = run->running;
  builder->is_uncertain = was_uncertain;
  builder->is_conditional = false;
  if (step)
    walk(builder, step);
}

static void run_dry(Builder *builder, LoopRun *run, const GPtrArray *unsure) {
  bool was_dry_run = builder->is_dry_run;
  builder->is_dry_run = true;
  enter_iteration(builder, run);
  for_each (Mover, mover, unsure)
    variable_set_state(builder, mover->variable, state_everywhere(builder, mover->start));
  read_condition(builder, run);
  if (run->is_exact) {
    assume_it_runs(builder, run);
    walk_iteration(builder, run);
  }
  for_each (Mover, mover, unsure) {
    Value end;
    if (!run->is_exact || !variable_peek(builder, mover->variable, &end))
      continue;
    const Polynomial *step =
        polynomial_simplify(builder, value_difference(builder, end, mover->start));
    mover->step = polynomial_is_invariant(builder, step) ? step : NULL;
  }
  builder->is_dry_run = was_dry_run;
  builder->domain = run->outer;
}

static void check_steps(Builder *builder, const LoopRun *run) {
  for_each (Mover, mover, run->movers) {
    if (!mover->step)
      continue;
    Value top = value_after(builder, mover, run->count);
    if (!variable_holds(builder, mover->variable, value_shifted(builder, top, mover->step, 1)))
      widen(builder, builder->widenings->irregular, mover->variable);
  }
}

static void walk_phases(Builder *builder, const LoopRun *run) {
  int period = rotations_period(run->rotations), branches = builder->branches;
  for (int phase = 0; phase < period; phase++) {
    LoopRun part = *run;
    if (period > 1)
      part.running = both(builder, run->running,
                          in_phase(builder, polynomial_affine(builder, run->count), period, phase));
    builder->domain = part.running;
    builder->branches = branches + (phase > 0); /* nothing may assume that this phase comes */
    for_each (Mover, mover, run->movers)
      variable_set_state(builder, mover->variable, mover->at_top);
    rotations_enter(builder, run->rotations, phase);
    walk_iteration(builder, &part);
    check_steps(builder, &part);
    rotations_check(builder, run->rotations, phase + 1);
  }
  builder->branches = branches;
}

static VariableState state_on_exit(Builder *builder, const LoopRun *run, const Mover *mover) {
  isl_set *entered = builder->is_conditional ? run->outer : builder->universe;
  VariableState after = {.known = builder->nothing, .lost = entered};
  const Node *start = run->node->children[LOOP_INIT];
  if ((start && is_declared_in(start, mover->variable)) ||
      !variable_is_live_after(mover->variable, run->node))
    return after;
  if (mover->step) {
    Value value =
        value_map(builder, mover->at_top.value, substituted, &(Substitute){run->id, run->exit_at});
    return (VariableState){value, entered, builder->nothing, false};
  }
  if (run->rotations->len ||
      node_find(run->node->children[LOOP_CONDITION], node_defines, mover->variable))
    return after;
  VariableState end = state_of(builder, mover->variable);
  isl_set *touched = both(builder, run->running, either(builder, end.known, end.lost));
  Substitute last = {run->id, extreme_iteration(builder, run, touched, true)};
  return (VariableState){value_map(builder, end.value, substituted, &last),
                         at_iteration(builder, end.known, &last),
                         at_iteration(builder, end.lost, &last), false};
}

static void enter_summary(Builder *builder) {
  if (builder->statement)
    builder->statement->inner_depth =
        MAX(builder->statement->inner_depth, builder->depth + 1 - builder->statement->depth);
}

/* A loop in a box of which nothing is known but what it assigns. */
void walk_unseen_loop(Builder *builder, const Node *node) {
  GPtrArray *assigned = variables_assigned_in(builder, node);
  enter_summary(builder);
  for (int i = node->kind == NODE_LOOP; i <= node->child_count; i++) {
    for_each (Variable, variable, assigned)
      variable_forget(builder, variable, node);
    if (i == node->child_count || !node->children[i])
      continue;
    Branch branch = branch_enter(builder, builder->universe, false);
    if (node->kind == NODE_DO ? i == 1 : i == LOOP_CONDITION)
      evaluate(builder, node->children[i], false);
    else
      walk(builder, node->children[i]);
    branch_leave(builder, &branch);
  }
  builder->is_uncertain |= may_leave(node);
}

static void walk_summarised(Builder *builder, LoopRun *run) {
  enter_summary(builder);
  Branch branch = branch_enter(builder, builder->universe, true);
  builder->depth++;
  enter_iteration(builder, run);
  read_condition(builder, run);
  builder->is_uncertain |= !run->is_exact || may_leave(run->node->children[LOOP_BODY]);
  walk_iteration(builder, run);
  check_steps(builder, run);
  builder->depth--;
  branch_leave(builder, &branch);
  for_each (Mover, mover, run->movers)
    variable_forget(builder, mover->variable, run->node);
  builder->is_uncertain |= may_leave(run->node);
}

static void walk_modelled(Builder *builder, LoopRun *run, const GPtrArray *unsure) {
  bool was_conditional = builder->is_conditional;
  run->rotations = rotations_guess(builder, run->node);
  Loop *loop = arena_make(builder->arena, Loop);
  *loop = (Loop){run->node,         run->name ? run->name : "step",
                 builder->depth,    run->direction,
                 run->name != NULL, run->is_iterator};
  builder->loops[builder->depth++] = loop;
  builder->is_conditional = false;
  if (unsure->len)
    run_dry(builder, run, unsure);
  enter_iteration(builder, run);
  read_condition(builder, run);
  if (run->is_exact) {
    for_each (Mover, mover, run->movers)
      mover->at_top = state_of(builder, mover->variable);
    if (!builder->is_dry_run)
      g_ptr_array_add(builder->scop->loops, loop);
    assume_it_runs(builder, run);
    walk_phases(builder, run);
  } else {
    widen_to_box(builder, run->node, "its number of iterations is not known when it starts");
  }
  builder->depth--;
  builder->domain = run->outer;
  builder->is_conditional = was_conditional;
  for_each (Mover, mover, run->movers) {
    VariableState after = run->is_exact ? state_on_exit(builder, run, mover) : mover->before;
    variable_set_state(builder, mover->variable, state_overlay(builder, after, mover->before));
  }
  if (run->is_exact && run->rotations->len && run->node == builder->scop->last) {
    isl_pw_aff *trips = substituted(isl_pw_aff_copy(polynomial_affine(builder, run->count)),
                                    &(Substitute){run->id, run->exit_at});
    rotations_finish(builder, run->rotations, keep_function(builder, trips));
  }
}

/* One that the region assigns, other than the counter of a `for` round this use. */
static bool is_moved_variable(const Node *node, const void *assigned) {
  if (node->kind != NODE_VARIABLE || !g_hash_table_contains((GHashTable *)assigned, node->variable))
    return false;
  for (const Node *loop = node->parent; loop; loop = loop->parent)
    if (loop->kind == NODE_LOOP &&
        node_find(loop->children[LOOP_INIT], node_defines, node->variable) &&
        !node_find(loop->children[LOOP_BODY], node_defines, node->variable))
      return false;
  return true;
}

static bool header_uses_moved_variable(const Builder *builder, const Node *loop) {
  return node_find(loop->children[LOOP_INIT], is_moved_variable, builder->assigned) ||
         node_find(loop->children[LOOP_CONDITION], is_moved_variable, builder->assigned);
}

void walk_loop(Builder *builder, const Node *node) {
  bool is_summary = is_summarising(builder);
  if (!is_summary && jump_out_of(node->children[LOOP_BODY], NODE_BREAK)) {
    widen_to_box(builder, node, "`break` may end it early");
    return;
  }
  if (builder->depth >= (is_summary ? MAX_INNER_DEPTH : MAX_DEPTH)) {
    obstruct(builder, node, "loops are nested more than %d deep", builder->depth);
    return;
  }
  if (node->children[LOOP_INIT])
    walk(builder, node->children[LOOP_INIT]);
  if (is_summary && g_hash_table_contains(builder->widenings->wrapping, node)) {
    walk_unseen_loop(builder, node);
    return;
  }
  LoopRun state = {.node = node,
                   .movers = arena_list(builder->arena),
                   .id = builder->iterators[builder->depth],
                   .outer = builder->domain};
  GPtrArray *unsure = find_movers(builder, &state);
  choose_dimension(builder, &state);
  /* In a dry run such a loop may only seem to be entered. */
  bool is_doubtful = builder->is_dry_run && header_uses_moved_variable(builder, node);
  builder->branches += is_doubtful;
  if (!state.count)
    obstruct(builder, node, "its start is too complex");
  else if (is_summary)
    walk_summarised(builder, &state);
  else
    walk_modelled(builder, &state, unsure);
  builder->branches -= is_doubtful;
  note_loop_end(builder);
}
