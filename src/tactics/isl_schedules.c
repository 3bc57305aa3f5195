/* Schedules from isl's own scheduler: its variant of Pluto's algorithm, and Feautrier's. */
#include "tactics/named.h"
#include "transform/parts.h"

enum { SCHEDULING_BUDGET = 10000000, LARGEST_COEFFICIENT = 8, LARGEST_CONSTANT = 32 };

static isl_id *statement_id(const Statement *statement) {
  return isl_id_alloc(isl_set_get_ctx(statement->domain), "S", (void *)statement);
}

static isl_set *named_domain(const Statement *statement) {
  return isl_set_set_tuple_id(isl_set_copy(statement->domain), statement_id(statement));
}

static isl_schedule *compute_schedule(const Scop *scop) {
  isl_union_set *domain = isl_union_set_empty_ctx(scop->ctx);
  for_each (Statement, statement, scop->statements)
    domain = isl_union_set_add_set(domain, named_domain(statement));
  isl_union_map *order = isl_union_map_empty_ctx(scop->ctx);
  for_each (Dependence, dependence, scop->dependences) {
    isl_map *pairs = isl_map_set_tuple_id(isl_map_copy(dependence->pairs), isl_dim_in,
                                          statement_id(dependence->source->statement));
    order = isl_union_map_add_map(
        order, isl_map_set_tuple_id(pairs, isl_dim_out, statement_id(dependence->sink->statement)));
  }
  order = isl_union_map_coalesce(order);
  isl_schedule_constraints *wishes = isl_schedule_constraints_on_domain(domain);
  wishes = isl_schedule_constraints_set_context(wishes, isl_set_copy(scop->context));
  wishes = isl_schedule_constraints_set_proximity(wishes, isl_union_map_copy(order));
  wishes = isl_schedule_constraints_set_coincidence(wishes, isl_union_map_copy(order));
  return isl_schedule_constraints_compute_schedule(
      isl_schedule_constraints_set_validity(wishes, order));
}

static bool is_under(isl_schedule_node *node, const Statement *statement) {
  g_autoptr(isl_union_set) domain = isl_schedule_node_get_universe_domain(node);
  g_autoptr(isl_set) named = named_domain(statement);
  g_autoptr(isl_space) space = isl_set_get_space(named);
  return proven(isl_union_set_contains(domain, space));
}

static isl_aff *member_value(isl_schedule_node *band, int member, const Statement *statement) {
  isl_multi_union_pw_aff *all = isl_schedule_node_band_get_partial_schedule(band);
  g_autoptr(isl_set) named = named_domain(statement);
  g_autoptr(isl_multi_pw_aff) values =
      isl_multi_union_pw_aff_extract_multi_pw_aff(all, isl_set_get_space(named));
  isl_multi_union_pw_aff_free(all);
  g_autoptr(isl_pw_aff) value =
      isl_pw_aff_reset_tuple_id(isl_multi_pw_aff_get_at(values, member), isl_dim_in);
  return affine_single_piece(value);
}

/* The innermost source loop that the value moves with, and that no loop outside stands for. */
static const Loop *origin_of(const Piece *piece, isl_aff *value) {
  for (int d = piece->statement->depth - 1; d >= 0; d--) {
    const Loop *loop = piece->statement->loops[d];
    for (int level = 0; level < piece->depth; level++)
      loop = piece->loops[level]->origin == loop ? NULL : loop;
    if (loop && affine_coefficient(value, d))
      return loop;
  }
  return NULL;
}

static bool enter_member(Plan *plan, isl_schedule_node *band, int member, const GPtrArray *pieces) {
  PlanLoop *loop = plan_loop_new(plan, (PlanLoop){.name = "step"});
  int deepest = 0;
  for_each (Piece, piece, pieces) {
    isl_aff *value =
        piece->depth < MAX_LEVELS ? member_value(band, member, piece->statement) : NULL;
    if (!value)
      return false;
    const Loop *origin = origin_of(piece, value);
    if (origin && piece->statement->depth > deepest) {
      *loop = (PlanLoop){.name = origin->name, .origin = origin};
      deepest = piece->statement->depth;
    }
    piece_enter(plan, piece, loop, value);
  }
  return true;
}

static bool read_tree(Plan *plan, isl_schedule_node *node, const GPtrArray *around) {
  g_autoptr(GPtrArray) pieces = g_ptr_array_new();
  for_each (Piece, piece, around)
    if (is_under(node, piece->statement))
      g_ptr_array_add(pieces, piece);
  bool is_fine = node != NULL;
  if (isl_schedule_node_get_type(node) == isl_schedule_node_band)
    for (int member = 0; member < isl_schedule_node_band_n_member(node) && is_fine; member++)
      is_fine = enter_member(plan, node, member, pieces);
  if (isl_schedule_node_get_type(node) == isl_schedule_node_leaf)
    g_ptr_array_extend(plan->pieces, pieces, NULL, NULL);
  for (int i = 0; i < isl_schedule_node_n_children(node) && is_fine; i++)
    is_fine = read_tree(plan, isl_schedule_node_get_child(node, i), pieces);
  isl_schedule_node_free(node);
  return is_fine;
}

static void schedule_with(Trail *trail, const TacticCall *call, int algorithm) {
  const Scop *scop = trail->plan->scop;
  isl_options_set_schedule_algorithm(scop->ctx, algorithm);
  isl_options_set_schedule_serialize_sccs(scop->ctx, g_strv_contains(call->words, "no-fusion"));
  isl_options_set_schedule_max_coefficient(scop->ctx, LARGEST_COEFFICIENT);
  isl_options_set_schedule_max_constant_term(scop->ctx, LARGEST_CONSTANT);
  g_autoptr(Plan) plan = plan_new(scop, trail->plan->reassociates);
  g_autoptr(GPtrArray) pieces = g_ptr_array_new();
  for_each (Statement, statement, scop->statements)
    g_ptr_array_add(pieces, plan_piece_new(plan, &(Piece){.statement = statement,
                                                          .domain = statement->domain}));
  budget_start(scop->ctx, SCHEDULING_BUDGET);
  g_autoptr(isl_schedule) schedule = compute_schedule(scop);
  if (!schedule) /* isl's search is not complete */
    budget_excuse(scop->ctx);
  bool is_read =
      schedule &&
      read_tree(plan, isl_schedule_node_child(isl_schedule_get_root(schedule), 0), pieces);
  if (budget_end(scop->ctx) && is_read)
    trail_reach(trail, plan);
}

void tactic_pluto(Trail *trail, const TacticCall *call) {
  schedule_with(trail, call, ISL_SCHEDULE_ALGORITHM_ISL);
}

void tactic_feautrier(Trail *trail, const TacticCall *call) {
  schedule_with(trail, call, ISL_SCHEDULE_ALGORITHM_FEAUTRIER);
}
