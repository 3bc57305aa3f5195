/* Finds the free schedule. Each method only proposes; the proposal is then checked. */
#include "closure/steps.h"

#include "closure/check.h"

enum { PEELED_LAYERS = 64 };

/* Takes `instances`. */
static isl_union_map *at_step(isl_union_set *instances, int step) {
  if (!instances)
    return NULL;
  isl_set *value = isl_set_universe(isl_space_set_alloc(isl_union_set_get_ctx(instances), 0, 1));
  return isl_union_map_from_domain_and_range(
      instances, isl_union_set_from_set(isl_set_fix_si(value, isl_dim_set, 0, step)));
}

/* S(k) = R^k(sources) - R+(R^k(sources)) holds the instances whose longest path from a source has
   length k, so one maximum gives every S(k). Instances that need nothing are in S(0). */
static isl_union_map *by_longest_path(isl_union_set *instances, isl_union_map *dependences,
                                      const ClosureOptions *options) {
  g_autoptr(Closure) lengths = closure_lengths(dependences, options);
  closure_attempt(isl_union_set_get_ctx(instances), options);
  isl_union_set *first = isl_union_set_coalesce(
      isl_union_set_subtract(isl_union_set_copy(instances), relation_range(dependences)));
  isl_union_map *from_source = isl_union_map_intersect_domain(
      isl_union_map_curry(isl_union_map_copy(lengths->map)), isl_union_set_copy(first));
  isl_union_map *arrivals = isl_union_set_unwrap(isl_union_map_range(from_source));
  isl_union_map *longest = isl_union_map_lexmax(isl_union_map_coalesce(arrivals));
  if (!longest) /* lengths that are only estimated may have no bound */
    budget_excuse(isl_union_set_get_ctx(instances));
  return isl_union_map_union(longest, at_step(first, 0));
}

/* Takes off the instances that need nothing, again and again. */
static isl_union_map *by_peeling(isl_union_set *instances, isl_union_map *dependences,
                                 const ClosureOptions *options) {
  isl_ctx *ctx = isl_union_set_get_ctx(instances);
  closure_attempt(ctx, options);
  g_autoptr(isl_union_map) step = isl_union_map_empty(isl_union_set_get_space(instances));
  g_autoptr(isl_union_set) left = isl_union_set_copy(instances);
  for (int k = 0; k < PEELED_LAYERS && !budget_spent(ctx); k++) {
    isl_union_set *waiting = isl_union_set_coalesce(
        isl_union_set_apply(isl_union_set_copy(left), isl_union_map_copy(dependences)));
    isl_union_set *ready = isl_union_set_subtract(left, isl_union_set_copy(waiting));
    left = waiting;
    if (isl_union_set_is_empty(ready) != isl_bool_false) {
      isl_union_set_free(ready);
      break;
    }
    step = isl_union_map_union(step, at_step(ready, k));
  }
  return proven(isl_union_set_is_empty(left)) ? g_steal_pointer(&step) : NULL;
}

/* The outermost dimension of Feautrier's schedule, moved to start at 0. */
static isl_union_map *by_wavefront(isl_union_set *instances, isl_union_map *dependences,
                                   const ClosureOptions *options) {
  isl_ctx *ctx = isl_union_set_get_ctx(instances);
  closure_attempt(ctx, options);
  int algorithm = isl_options_get_schedule_algorithm(ctx);
  isl_options_set_schedule_algorithm(ctx, ISL_SCHEDULE_ALGORITHM_FEAUTRIER);
  g_autoptr(isl_schedule) schedule =
      isl_schedule_constraints_compute_schedule(isl_schedule_constraints_set_validity(
          isl_schedule_constraints_on_domain(isl_union_set_copy(instances)),
          isl_union_map_copy(dependences)));
  isl_options_set_schedule_algorithm(ctx, algorithm);
  if (!schedule) /* there may be none that is affine */
    budget_excuse(ctx);
  isl_schedule_node *node = isl_schedule_node_child(isl_schedule_get_root(schedule), 0);
  isl_multi_union_pw_aff *band = isl_schedule_node_get_type(node) == isl_schedule_node_band
                                     ? isl_schedule_node_band_get_partial_schedule(node)
                                     : NULL;
  isl_schedule_node_free(node);
  if (!band)
    return NULL;
  g_autoptr(isl_union_map) time = isl_union_map_intersect_domain(
      isl_union_map_from_union_pw_aff(isl_multi_union_pw_aff_get_at(band, 0)),
      isl_union_set_copy(instances));
  isl_multi_union_pw_aff_free(band);
  isl_union_map *start = isl_union_map_from_domain_and_range(
      isl_union_set_copy(instances), isl_union_set_lexmin(relation_range(time)));
  return isl_union_map_apply_range(isl_union_map_range_product(start, isl_union_map_copy(time)),
                                   isl_union_map_read_from_str(ctx, "{ [[s] -> [t]] -> [t - s] }"));
}

/* Valid steps from 0 are never below the free ones. They are not above them either if each instance
   past step 0 needs one of the step just before. */
static bool is_earliest(isl_union_map *dependences, isl_union_map *step,
                        const ClosureOptions *options) {
  isl_ctx *ctx = isl_union_map_get_ctx(step);
  g_autoptr(isl_union_map) next = isl_union_map_read_from_str(ctx, "{ [k] -> [k + 1] : k >= 0 }");
  closure_attempt(ctx, options);
  isl_union_map *forced =
      isl_union_map_apply_domain(relation_then(step, next), isl_union_map_copy(dependences));
  g_autoptr(isl_union_map) justified =
      isl_union_map_union(forced, at_step(relation_domain(step), 0));
  bool earliest = proven(isl_union_map_is_subset(step, justified));
  return budget_end(ctx) && earliest;
}

Closure *steps_find(isl_union_set *instances, isl_union_map *dependences,
                    const ClosureOptions *options) {
  /* Each starts a budget and leaves it running. */
  static const struct {
    isl_union_map *(*propose)(isl_union_set *, isl_union_map *, const ClosureOptions *);
    const char *name;
  } methods[] = {
      {by_longest_path, "longest path"}, {by_peeling, "layers"}, {by_wavefront, "wavefront"}};
  ClosureOptions upward = *options;
  upward.under = false;
  g_autoptr(Closure) valid = NULL;
  for (gsize i = 0; i < G_N_ELEMENTS(methods); i++) {
    g_autoptr(isl_union_map) step =
        isl_union_map_coalesce(methods[i].propose(instances, dependences, &upward));
    if (!budget_end(isl_union_set_get_ctx(instances)) || !step ||
        !check_steps(instances, dependences, step, options))
      continue;
    if (is_earliest(dependences, step, options))
      return closure_new(g_steal_pointer(&step), ACCURACY_EXACT, methods[i].name);
    if (!valid)
      valid = closure_new(g_steal_pointer(&step), ACCURACY_OVER, methods[i].name);
  }
  return g_steal_pointer(&valid);
}
