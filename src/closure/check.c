/* The checkers for slices and steps. */
#include "closure/check.h"

typedef struct {
  isl_union_map *function;
  isl_space *values;
  isl_map *allowed; /* from the value at the start of a dependence to the value at its end */
  const ClosureOptions *options;
} Check;

/* Takes `statement`. */
static isl_map *function_on(const Check *check, isl_space *statement) {
  isl_space *values =
      isl_space_align_params(isl_space_copy(check->values), isl_space_copy(statement));
  statement = isl_space_align_params(statement, isl_space_copy(values));
  return isl_union_map_extract_map(check->function,
                                   isl_space_map_from_domain_and_range(statement, values));
}

static isl_bool has_one_value(isl_set *instances, void *data) {
  const Check *check = data;
  isl_ctx *ctx = isl_set_get_ctx(instances);
  closure_attempt(ctx, check->options);
  g_autoptr(isl_map) function = isl_map_intersect_domain(
      function_on(check, isl_set_get_space(instances)), isl_set_copy(instances));
  g_autoptr(isl_set) covered = isl_map_domain(isl_map_copy(function));
  bool holds =
      proven(isl_set_is_subset(instances, covered)) && proven(isl_map_is_single_valued(function));
  return isl_bool_ok(budget_end(ctx) && holds);
}

static isl_bool is_respected(isl_map *dependence, void *data) {
  const Check *check = data;
  isl_ctx *ctx = isl_map_get_ctx(dependence);
  closure_attempt(ctx, check->options);
  isl_map *from = function_on(check, isl_space_domain(isl_map_get_space(dependence)));
  isl_map *to = function_on(check, isl_space_range(isl_map_get_space(dependence)));
  g_autoptr(isl_map) moves =
      isl_map_apply_range(isl_map_apply_domain(isl_map_copy(dependence), from), to);
  bool holds = proven(isl_map_is_subset(moves, check->allowed));
  return isl_bool_ok(budget_end(ctx) && holds);
}

static bool check_function(isl_union_set *instances, isl_union_map *dependences,
                           isl_union_map *function, bool rising, const ClosureOptions *options) {
  g_autoptr(isl_union_set) spaces =
      isl_union_map_range(isl_union_map_universe(isl_union_map_copy(function)));
  if (isl_union_set_n_set(spaces) != 1)
    return proven(isl_union_set_is_empty(instances));
  g_autoptr(isl_set) all_values = isl_set_from_union_set(isl_union_set_copy(spaces));
  g_autoptr(isl_space) values = isl_set_get_space(all_values);
  g_autoptr(isl_map) allowed =
      rising ? isl_map_lex_lt(isl_space_copy(values)) : isl_set_identity(isl_set_copy(all_values));
  Check check = {function, values, allowed, options};
  return proven(isl_union_set_every_set(instances, has_one_value, &check)) &&
         proven(isl_union_map_every_map(dependences, is_respected, &check));
}

bool check_slices(isl_union_set *instances, isl_union_map *dependences, isl_union_map *label,
                  const ClosureOptions *options) {
  return check_function(instances, dependences, label, false, options);
}

bool check_steps(isl_union_set *instances, isl_union_map *dependences, isl_union_map *step,
                 const ClosureOptions *options) {
  return check_function(instances, dependences, step, true, options);
}
