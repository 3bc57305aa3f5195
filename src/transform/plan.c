/* Making and reading Plans. */
#include "transform/plan.h"

Plan *plan_new(const Scop *scop, bool reassociates) {
  Arena *arena = arena_new();
  Plan *plan = arena_make(arena, Plan);
  *plan = (Plan){.arena = arena,
                 .scop = scop,
                 .pieces = arena_list(arena),
                 .reassociates = reassociates,
                 .storage_requests = g_array_new(FALSE, FALSE, sizeof(StorageRequest)),
                 .weights = g_array_new(FALSE, FALSE, sizeof(Weight))};
  return plan;
}

void plan_free(Plan *plan) {
  g_array_unref(plan->storage_requests);
  g_array_unref(plan->weights);
  arena_free(plan->arena);
}

PlanLoop *plan_loop_new(Plan *plan, PlanLoop model) {
  return arena_keep(plan->arena, g_memdup2(&model, sizeof model), g_free);
}

PlanLoop loop_of_role(LoopRole role, bool is_threaded) {
  static const char *const names[LOOP_ROLES] = {[COUNTS_SLICES] = "slice",
                                                [COUNTS_BLOCKS] = "block",
                                                [COUNTS_LANE_GROUPS] = "group",
                                                [COUNTS_STEPS] = "step"};
  return (PlanLoop){.name = names[role], .role = role, .is_threaded = is_threaded};
}

Piece *plan_piece_new(Plan *plan, const Piece *model) {
  Piece *piece = arena_keep(plan->arena, g_memdup2(model, sizeof *model), g_free);
  arena_own(plan->arena, isl_set, isl_set_copy(piece->domain));
  for (int level = 0; level < piece->depth; level++)
    arena_own(plan->arena, isl_aff, isl_aff_copy(piece->values[level]));
  return piece;
}

void piece_enter(Plan *plan, Piece *piece, PlanLoop *loop, isl_aff *value) {
  g_assert(piece->depth < MAX_LEVELS);
  piece->loops[piece->depth] = loop;
  piece->values[piece->depth++] = arena_own(plan->arena, isl_aff, value);
}

isl_aff *statement_iterator(const Statement *statement, int iterator) {
  return affine_times(affine_variable(isl_set_get_space(statement->domain), iterator),
                      statement->loops[iterator]->direction);
}

static int by_statement(const void *a, const void *b) {
  return (*(Piece *const *)a)->statement->index - (*(Piece *const *)b)->statement->index;
}

void plan_append_as_written(Plan *plan, GPtrArray *pieces) {
  g_ptr_array_sort(pieces, by_statement);
  const Piece *previous = NULL;
  for_each (Piece, piece, pieces) {
    const Statement *statement = piece->statement;
    int shared = previous ? statements_common_depth(previous->statement, statement) : 0;
    for (int d = 0; d < statement->depth; d++) {
      const Loop *origin = statement->loops[d];
      PlanLoop *loop =
          d < shared ? previous->loops[piece->depth]
                     : plan_loop_new(plan, (PlanLoop){.name = origin->name, .origin = origin});
      piece_enter(plan, piece, loop, statement_iterator(statement, d));
    }
    g_ptr_array_add(plan->pieces, piece);
    previous = piece;
  }
}

Plan *plan_as_written(const Scop *scop, bool reassociates) {
  Plan *plan = plan_new(scop, reassociates);
  g_autoptr(GPtrArray) pieces = g_ptr_array_new();
  for_each (Statement, statement, scop->statements)
    g_ptr_array_add(pieces, plan_piece_new(plan, &(Piece){.statement = statement,
                                                          .domain = statement->domain}));
  plan_append_as_written(plan, pieces);
  return plan;
}

int pieces_common_depth(const Piece *a, const Piece *b) {
  int depth = 0;
  while (depth < a->depth && depth < b->depth && a->loops[depth] == b->loops[depth])
    depth++;
  return depth;
}

bool counts_diamonds(const Piece *piece, int level) {
  PlanLoop *const *loops = piece->loops + level;
  return level > 0 && level + 1 < piece->depth && loops[-1]->is_wavefront && loops[0]->tile &&
         loops[1]->tile && loops[0]->origin == loops[1]->origin;
}

Plan *plan_copy(const Plan *plan) {
  Plan *copy = plan_new(plan->scop, plan->reassociates);
  copy->reorders_updates = plan->reorders_updates;
  g_array_append_vals(copy->storage_requests, plan->storage_requests->data,
                      plan->storage_requests->len);
  g_array_append_vals(copy->weights, plan->weights->data, plan->weights->len);
  for_each (Piece, original, plan->pieces) {
    Piece *piece = plan_piece_new(copy, original);
    int shared =
        original_index ? pieces_common_depth(plan_piece(plan, original_index - 1), original) : 0;
    for (int level = 0; level < piece->depth; level++)
      piece->loops[level] = level < shared ? plan_piece(copy, original_index - 1)->loops[level]
                                           : plan_loop_new(copy, *original->loops[level]);
    g_ptr_array_add(copy->pieces, piece);
  }
  return copy;
}

Nest plan_nest(const Plan *plan, guint piece, int level) {
  Nest nest = {piece, piece + 1, level};
  const Piece *inside = plan_piece(plan, piece);
  while (nest.first > 0 && pieces_common_depth(plan_piece(plan, nest.first - 1), inside) > level)
    nest.first--;
  while (nest.end < plan->pieces->len &&
         pieces_common_depth(plan_piece(plan, nest.end), inside) > level)
    nest.end++;
  return nest;
}

static isl_map *piece_schedule(const Piece *piece) {
  isl_map *schedule = isl_map_from_domain(isl_set_universe(isl_set_get_space(piece->domain)));
  for (int level = 0; level < piece->depth; level++)
    schedule =
        isl_map_flat_range_product(schedule, isl_map_from_aff(isl_aff_copy(piece->values[level])));
  return schedule;
}

isl_set *piece_points(const Piece *piece) {
  isl_set *points = isl_set_apply(isl_set_copy(piece->domain), piece_schedule(piece));
  return isl_set_coalesce(isl_set_detect_equalities(points));
}

/* Only the loops over single iterations are needed, which keeps the result free of tiles. */
isl_pw_multi_aff *piece_instance(const Piece *piece) {
  isl_map *inverse = isl_map_from_range(isl_set_universe(isl_set_get_space(piece->domain)));
  for (int level = 0; level < piece->depth; level++)
    inverse =
        isl_aff_dim(piece->values[level], isl_dim_div)
            ? isl_map_add_dims(inverse, isl_dim_in, 1)
            : isl_map_flat_domain_product(
                  inverse, isl_map_reverse(isl_map_from_aff(isl_aff_copy(piece->values[level]))));
  if (!proven(isl_map_is_single_valued(inverse)))
    inverse = isl_map_intersect_range(
        inverse, isl_set_from_basic_set(isl_set_affine_hull(isl_set_copy(piece->domain))));
  if (!proven(isl_map_is_single_valued(inverse)))
    inverse = isl_map_intersect(isl_map_intersect_range(inverse, isl_set_copy(piece->domain)),
                                isl_map_reverse(piece_schedule(piece)));
  if (proven(isl_map_is_single_valued(inverse)))
    return isl_pw_multi_aff_from_map(inverse);
  isl_map_free(inverse);
  return NULL;
}

isl_aff *pairs_distance(isl_set *pairs, isl_aff *source, isl_aff *sink) {
  isl_space *space = isl_space_unwrap(isl_set_get_space(pairs));
  isl_aff *from = isl_aff_pullback_multi_aff(isl_aff_copy(source),
                                             isl_multi_aff_domain_map(isl_space_copy(space)));
  isl_aff *to = isl_aff_pullback_multi_aff(isl_aff_copy(sink), isl_multi_aff_range_map(space));
  isl_aff *aligned = isl_aff_align_params(from, isl_aff_get_space(to));
  return isl_aff_sub(isl_aff_align_params(to, isl_aff_get_space(aligned)), aligned);
}

isl_set *pairs_between(const Dependence *dependence, const Piece *source, const Piece *sink) {
  isl_map *pairs = isl_map_copy(dependence->pairs);
  if (source->domain != source->statement->domain)
    pairs = isl_map_intersect_domain(pairs, isl_set_copy(source->domain));
  if (sink->domain != sink->statement->domain)
    pairs = isl_map_intersect_range(pairs, isl_set_copy(sink->domain));
  return isl_map_wrap(pairs);
}

isl_map *pieces_pairs(const Plan *plan, const Piece *source, const Piece *sink, int levels) {
  isl_set *pairs = isl_map_wrap(isl_map_empty(isl_space_map_from_domain_and_range(
      isl_set_get_space(source->domain), isl_set_get_space(sink->domain))));
  for_each (Dependence, dependence, plan->scop->dependences)
    if (dependence->source->statement == source->statement &&
        dependence->sink->statement == sink->statement)
      pairs = isl_set_union(pairs, pairs_between(dependence, source, sink));
  for (int level = 0; level < levels && isl_set_n_basic_set(pairs) > 0; level++) {
    isl_aff *distance = pairs_distance(pairs, source->values[level], sink->values[level]);
    pairs = isl_set_intersect(pairs, isl_pw_aff_zero_set(isl_pw_aff_from_aff(distance)));
  }
  return isl_set_unwrap(isl_set_coalesce(pairs));
}

bool plan_may_reorder(const Plan *plan, const Dependence *dependence) {
  const Type *type = dependence->source->place->type;
  return dependence->is_reduction && dependence->source->is_bound && dependence->sink->is_bound &&
         type->spelling &&
         (type->kind == TYPE_INTEGER
              ? type->is_portable
              : plan->reassociates || dependence->source->update >= UPDATE_NORM);
}

bool plan_has_kernel(const Plan *plan) {
  for_each (Piece, piece, plan->pieces)
    for (int level = 0; level < piece->depth; level++)
      if (piece->loops[level]->is_kernel)
        return true;
  return false;
}
