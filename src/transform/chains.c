/* Finds the chains or trees among the iterations of one loop. */
#include "transform/chains.h"
#include "transform/parts.h"

void chains_free(Chains *chains) {
  isl_set_free(chains->sizes);
  isl_set_free(chains->roots);
  isl_pw_aff_free(chains->parent);
  isl_pw_aff_free(chains->first_child);
  isl_pw_aff_free(chains->next_sibling);
  isl_pw_aff_free(chains->gap);
  g_free(chains);
}

static isl_map *counters_of(const Piece *piece, int count) {
  return isl_map_from_multi_aff(piece_counters(piece, 0, count));
}

/* [counters] -> [counters], within one iteration of the loops outside. */
static isl_map *iteration_pairs(const Plan *plan, Nest nest, isl_set *points) {
  isl_map *all = isl_map_empty(isl_space_map_from_set(isl_set_get_space(points)));
  for (guint from = nest.first; from < nest.end; from++)
    for (guint to = nest.first; to < nest.end; to++) {
      const Piece *source = plan_piece(plan, from), *sink = plan_piece(plan, to);
      isl_map *pairs = pieces_pairs(plan, source, sink, nest.level);
      pairs = isl_map_apply_domain(pairs, counters_of(source, nest.level + 1));
      all = isl_map_union(all, isl_map_apply_range(pairs, counters_of(sink, nest.level + 1)));
    }
  return all;
}

static isl_map *followed_by(isl_map *first, isl_map *second) {
  return isl_map_apply_range(isl_map_copy(first), isl_map_copy(second));
}

/* The links all go forward, so by induction on length the rest imply those that are dropped. */
static isl_map *without_shortcuts(isl_map *links) {
  g_autoptr(isl_map) two = isl_map_coalesce(followed_by(links, links));
  isl_map *implied = isl_map_union(followed_by(two, links), isl_map_copy(two));
  return isl_map_coalesce(isl_map_subtract(links, implied));
}

/* Takes `relation`, and gives the last counter of the first image. */
static isl_pw_aff *first_image(isl_map *relation, int level) {
  g_autoptr(isl_pw_multi_aff) first =
      isl_map_lexmin_pw_multi_aff(isl_map_project_out(relation, isl_dim_out, 0, level));
  return isl_pw_aff_coalesce(isl_pw_multi_aff_get_at(first, 0));
}

static isl_pw_aff *common_length(isl_map *links, int level) {
  isl_map *lengths = isl_map_domain_factor_domain(isl_map_deltas_map(isl_map_copy(links)));
  g_autoptr(isl_map) anywhere = isl_map_eliminate(lengths, isl_dim_in, level, 1);
  if (!proven(isl_map_is_single_valued(anywhere)))
    return NULL;
  isl_pw_aff *none = isl_pw_aff_zero_on_domain(
      isl_local_space_from_space(isl_space_domain(isl_map_get_space(links))));
  return isl_pw_aff_union_max(first_image(isl_map_copy(anywhere), level), none);
}

static bool is_forest(isl_map *links) {
  return proven(isl_map_is_injective(links)) || proven(isl_map_is_single_valued(links));
}

/* Takes `links`. NULL unless they form a forest, or do without those that others imply. */
static isl_map *as_forest(isl_map *links) {
  if (!is_forest(links))
    links = without_shortcuts(links);
  return is_forest(links) ? links : isl_map_free(links);
}

/* For negative i, a[i / 2] and a[2 * i] point the other way. */
static isl_set *positive_parameters(isl_map *links) {
  isl_set *positive = isl_set_universe(isl_space_params(isl_map_get_space(links)));
  for (int p = 0; p < isl_map_dim(links, isl_dim_param); p++)
    if (proven(isl_map_involves_dims(links, isl_dim_param, p, 1)))
      positive = isl_set_lower_bound_si(positive, isl_dim_param, p, 1);
  return positive;
}

/* Jammed copies and lanes of the loops outside would each have other chains. */
static bool runs_on_its_own(const Piece *piece, int last) {
  for (int level = 0; level <= last; level++) {
    const PlanLoop *loop = piece->loops[level];
    if (loop->jam || loop->is_vector || loop->is_unrolled || loop->is_kernel)
      return false;
  }
  return true;
}

Chains *nest_chains(const Plan *plan, Nest nest) {
  int level = nest.level;
  if (!runs_on_its_own(plan_piece(plan, nest.first), level))
    return NULL;
  g_autoptr(isl_set) points = nest_points(plan, nest);
  g_autoptr(isl_map) pairs = iteration_pairs(plan, nest, points);
  g_autoptr(isl_map) backward =
      isl_map_order_gt(isl_map_copy(pairs), isl_dim_in, level, isl_dim_out, level);
  g_autoptr(isl_map) forward = isl_map_coalesce(
      isl_map_order_lt(isl_map_copy(pairs), isl_dim_in, level, isl_dim_out, level));
  g_autoptr(isl_map) links = as_forest(isl_map_copy(forward));
  g_autoptr(Chains) chains = g_new0(Chains, 1);
  chains->sizes = links ? isl_set_universe(isl_set_get_space(plan->scop->context))
                        : positive_parameters(forward);
  if (!links)
    links = as_forest(isl_map_intersect_params(isl_map_copy(forward), isl_set_copy(chains->sizes)));
  if (!links || !proven(isl_map_is_empty(backward)))
    return NULL;
  chains->gathers = !proven(isl_map_is_injective(links));
  g_autoptr(isl_map) up =
      chains->gathers ? isl_map_copy(links) : isl_map_reverse(isl_map_copy(links));
  g_autoptr(isl_map) down = isl_map_reverse(isl_map_copy(up));
  chains->roots = isl_set_coalesce(
      isl_set_subtract(isl_set_intersect_params(isl_set_copy(points), isl_set_copy(chains->sizes)),
                       isl_map_domain(isl_map_copy(up))));
  chains->parent = first_image(isl_map_copy(up), level);
  chains->first_child = first_image(isl_map_copy(down), level);
  chains->next_sibling = first_image(
      isl_map_order_lt(followed_by(up, down), isl_dim_in, level, isl_dim_out, level), level);
  chains->gap = common_length(links, level);
  return budget_spent(plan->scop->ctx) || proven(isl_set_is_empty(chains->roots))
             ? NULL
             : g_steal_pointer(&chains);
}

bool nest_has_chains(const Plan *plan, Nest nest) {
  g_autoptr(Chains) chains = nest_chains(plan, nest);
  return chains != NULL;
}
