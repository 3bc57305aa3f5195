/* Searches a Plan, from the outside in, for loops that have slices or a free schedule. */
#include "tactics/strategies.h"
#include "closure/graph.h"
#include "tactics/named.h"

/* In isl operations. A closure's time grows much faster than its count of them. */
enum {
  BODY_BUDGET = 3000000,
  PAYING_BUDGET = 300000,
  CLOSURE_BUDGET = 100000,
  PAYING_CLOSURE_BUDGET = 30000,
};

typedef struct {
  SearchState state;
  Strategy strategy;
  Plan *plan;
} Search;

bool search_fail(SearchState *state, const char *reason) {
  state->reason = state->reason ? state->reason : reason;
  return false;
}

void search_start_budget(const SearchState *state, const Body *body) {
  budget_start(body->plan->scop->ctx, state->must_pay ? PAYING_BUDGET : BODY_BUDGET);
}

static bool is_plain(const Search *search, Nest range) {
  for (guint p = range.first; p < range.end; p++) {
    const Piece *piece = plan_piece(search->plan, p);
    if (piece->depth + 4 > MAX_LEVELS)
      return false;
    for (int level = 0; level < piece->depth; level++) {
      const PlanLoop *loop = piece->loops[level];
      if (loop->is_threaded || loop->is_followed || loop->is_kernel || loop->jam ||
          loop->is_unrolled || (loop->tile && search->state.must_pay))
        return false;
    }
  }
  return true;
}

static bool is_one_loop(const Plan *plan, Nest range) {
  return plan_piece(plan, range.first)->depth > range.level &&
         plan_nest(plan, range.first, range.level).end == range.end;
}

/* The affine scheduler has passed over a loop that carries nothing for reasons of its own. */
static bool carries_something(const Plan *plan, Nest nest) {
  for_each (Dependence, dependence, plan->scop->dependences)
    if (nest_carries(plan, nest, dependence))
      return true;
  return false;
}

/* The pieces that dependences connect, group by group, each with loops of its own. */
static GPtrArray *groups_of(const Body *body) {
  g_autoptr(Graph) graph = graph_new(body->dependences, body->instances);
  g_autoptr(GHashTable) by_number = g_hash_table_new(NULL, NULL);
  GPtrArray *groups = arena_list(body->plan->arena);
  for_each (Piece, piece, body->pieces) {
    unsigned number = graph->groups + piece_index; /* for a piece without instances */
    for_each (GraphNode, node, graph->nodes)
      if (g_str_equal(isl_space_get_tuple_name(node->space, isl_dim_set),
                      body_piece_name(body, piece_index)))
        number = node->group;
    GPtrArray *group = g_hash_table_lookup(by_number, GUINT_TO_POINTER(number));
    if (!group) {
      g_ptr_array_add(groups, group = arena_list(body->plan->arena));
      g_hash_table_insert(by_number, GUINT_TO_POINTER(number), group);
    }
    g_ptr_array_add(group, piece);
  }
  for_each (GPtrArray, group, groups)
    groups->pdata[group_index] = body_detached(body, group, body->range.level);
  return groups;
}

/* With `slice`, that loop goes round the groups and counts them. */
static bool place_groups(const SearchState *state, Body *body, const GPtrArray *groups,
                         PlanLoop *slice) {
  GPtrArray *all = arena_list(body->plan->arena);
  search_start_budget(state, body);
  for_each (GPtrArray, group, groups)
    for_each (Piece, piece, group) {
      if (slice)
        piece_insert_level(
            body->plan, piece, body->range.level, slice,
            isl_aff_add_constant_si(isl_aff_zero_on_domain_space(isl_set_get_space(piece->domain)),
                                    (int)group_index));
      g_ptr_array_add(all, piece);
    }
  bool is_placed = body_replace(body, all);
  budget_end(body->plan->scop->ctx);
  return is_placed;
}

static bool search_in(Search *search, Nest range);

static bool search_groups(Search *search, Body *body, const GPtrArray *groups) {
  Plan *plan = search->plan;
  if (!place_groups(&search->state, body, groups, NULL))
    return false;
  bool is_found = false;
  int with_loops = 0;
  Nest range = {body->range.end, 0, body->range.level};
  for (guint g = groups->len; g-- > 0;) {
    range.end = range.first;
    range.first -= ((GPtrArray *)groups->pdata[g])->len;
    with_loops += plan_piece(plan, range.first)->depth > range.level;
    is_found |= search_in(search, range);
  }
  if (is_found)
    return true;
  body_restore(body);
  return search->strategy == STRATEGY_SLICES && with_loops > 1 &&
         place_groups(&search->state, body, groups,
                      plan_loop_new(plan, loop_of_role(COUNTS_SLICES, true)));
}

static bool uses_temporaries(const Body *body) {
  for_each (Piece, piece, body->pieces)
    for_each (Access, access, piece->statement->accesses)
      if (access->array->is_temporary)
        return true;
  return false;
}

static bool treat(Search *search, Body *body) {
  SearchState *state = &search->state;
  bool is_loop = is_one_loop(search->plan, body->range);
  if (search->strategy == STRATEGY_FREE)
    return is_loop && schedule_freely(state, body);
  if (slice_by_lattice(state, body, is_loop))
    return true;
  if (!is_loop)
    return false;
  /* Closure and steps cut the loop in parts, which turns its temporaries into arrays. */
  bool may_cut = !uses_temporaries(body);
  return (may_cut && slice_by_closure(state, body)) || slice_by_following(state, body) ||
         slice_by_lattice(state, body, false) ||
         (state->must_pay ? may_cut && schedule_freely(state, body)
                          : !may_cut && slice_by_closure(state, body));
}

/* Parts are taken from the last to the first, so that a change moves none that is still to come. */
static bool search_parts(Search *search, Nest range) {
  bool is_found = false;
  range.level += is_one_loop(search->plan, range);
  for (Nest part = {.first = range.end}; part.first > range.first;) {
    part = plan_part(search->plan, part.first - 1, range.level);
    is_found |= search_in(search, part);
  }
  return is_found;
}

static bool search_in(Search *search, Nest range) {
  Plan *plan = search->plan;
  SearchState *state = &search->state;
  bool is_loop = is_one_loop(plan, range);
  if (!is_loop && range.end - range.first == 1)
    return false;
  if (!is_plain(search, range))
    return !is_loop && search_parts(search, range);
  if (!is_loop && search->strategy != STRATEGY_SLICES)
    return search_parts(search, range);
  if (range.end - range.first > MAX_BODY_PIECES) {
    search_fail(state, "a loop has more than 64 statements");
    return search_parts(search, range);
  }
  search_start_budget(state, &(Body){.plan = plan});
  bool is_wanted = !state->must_pay || carries_something(plan, range);
  Body body = is_wanted ? body_new(plan, range) : (Body){0};
  if (!budget_end(plan->scop->ctx))
    return search_fail(state, "its dependences are too complex for the budget");
  if (!is_wanted)
    return false;
  GPtrArray *groups = groups_of(&body);
  if (groups->len > 1)
    return search_groups(search, &body, groups);
  return treat(search, &body) || search_parts(search, range);
}

/* Copies of a loop have its label; all but the first get a new one. */
static void relabel(Plan *plan) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_autoptr(GArray) nests = plan_nests(plan);
  for (guint i = 0; i < nests->len; i++) {
    PlanLoop *loop = nest_loop(plan, g_array_index(nests, Nest, i));
    if (loop->labels && !g_hash_table_add(seen, (char *)loop_label(loop)))
      loop->labels = NULL;
  }
}

Plan *plan_by_strategy(const Plan *start, Strategy strategy, int tile, const char **reason) {
  g_autoptr(Plan) plan = plan_copy(start);
  bool must_pay = strategy == STRATEGY_AUTO;
  Search search = {
      {must_pay, tile, {.operations = must_pay ? PAYING_CLOSURE_BUDGET : CLOSURE_BUDGET}, NULL},
      strategy,
      plan};
  bool is_found = plan->pieces->len && search_in(&search, (Nest){0, plan->pieces->len, 0});
  if (!is_found) {
    *reason = search.state.reason ? search.state.reason : "it has no loop to share out";
    return NULL;
  }
  relabel(plan);
  budget_start(plan->scop->ctx, BODY_BUDGET);
  bool is_legal = plan_verify(plan, NULL);
  if (budget_end(plan->scop->ctx) && is_legal)
    return g_steal_pointer(&plan);
  *reason = "its new order could not be verified within the budget";
  return NULL;
}

static void run_strategy(Trail *trail, Strategy strategy, int tile) {
  const char *reason;
  g_autoptr(Plan) plan = plan_by_strategy(trail->plan, strategy, tile, &reason);
  if (plan)
    trail_reach(trail, plan);
}

void tactic_slices(Trail *trail, const TacticCall *call G_GNUC_UNUSED) {
  run_strategy(trail, STRATEGY_SLICES, 0);
}

void tactic_free(Trail *trail, const TacticCall *call) {
  run_strategy(trail, STRATEGY_FREE, call->number);
}
