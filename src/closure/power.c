/* Powers of a relation and reachability, on top of the closure. */
#include "closure/closure.h"

enum {
  /* Past these exponents: try the closed form first; never square, as the coefficients of
     (x -> 2x)^k grow with k and no budget counts their digits. */
  SMALL_EXPONENT = 16,
  LARGE_EXPONENT = 4096,
  REACH_ROUNDS = 64,
};

/* The closure of { [c -> x] -> [c + 1 -> y] } holds the length of each path in its counter. */
Closure *closure_lengths(isl_union_map *relation, const ClosureOptions *options) {
  isl_ctx *ctx = isl_union_map_get_ctx(relation);
  g_autoptr(isl_union_map) counted = isl_union_map_product(
      isl_union_map_read_from_str(ctx, "{ [c] -> [c + 1] }"), isl_union_map_copy(relation));
  Closure *closure = closure_of_counted(counted, options);
  isl_union_map *length = isl_union_map_read_from_str(ctx, "{ [[0] -> [k]] -> [k] : k >= 1 }");
  closure->map =
      isl_union_map_apply_range(isl_union_map_reverse(isl_union_map_zip(closure->map)), length);
  return closure;
}

/* Takes `length`, a set of one dimension. */
static Closure *paths_of_length(isl_union_map *relation, isl_set *length,
                                const ClosureOptions *options) {
  Closure *power = closure_lengths(relation, options);
  power->map = isl_union_set_unwrap(isl_union_map_domain(
      isl_union_map_intersect_range(power->map, isl_union_set_from_set(length))));
  return power;
}

static isl_set *any_length(isl_ctx *ctx) {
  return isl_set_universe(isl_space_set_alloc(ctx, 0, 1));
}

Closure *closure_power_symbolic(isl_union_map *relation, const char *name,
                                const ClosureOptions *options) {
  isl_ctx *ctx = isl_union_map_get_ctx(relation);
  isl_set *length = isl_set_add_dims(any_length(ctx), isl_dim_param, 1);
  length = isl_set_set_dim_id(length, isl_dim_param, 0, isl_id_alloc(ctx, name, NULL));
  return paths_of_length(relation, isl_set_equate(length, isl_dim_param, 0, isl_dim_set, 0),
                         options);
}

static Closure *by_squaring(isl_union_map *relation, long exponent, const ClosureOptions *options) {
  isl_ctx *ctx = isl_union_map_get_ctx(relation);
  closure_attempt(ctx, options);
  g_autoptr(isl_union_map) power = isl_union_map_fixed_power_val(
      isl_union_map_copy(relation), isl_val_int_from_si(ctx, exponent));
  if (!budget_end(ctx) || !power)
    return NULL;
  return closure_new(g_steal_pointer(&power), ACCURACY_EXACT, "repeated squaring");
}

Closure *closure_power(isl_union_map *relation, long exponent, const ClosureOptions *options) {
  isl_ctx *ctx = isl_union_map_get_ctx(relation);
  Closure *squared = exponent <= SMALL_EXPONENT ? by_squaring(relation, exponent, options) : NULL;
  if (squared)
    return squared;
  isl_set *length =
      isl_set_fix_val(any_length(ctx), isl_dim_set, 0, isl_val_int_from_si(ctx, exponent));
  g_autoptr(Closure) power = paths_of_length(relation, length, options);
  if (power->accuracy != ACCURACY_EXACT && exponent > SMALL_EXPONENT && exponent <= LARGE_EXPONENT)
    squared = by_squaring(relation, exponent, options);
  return squared ? squared : g_steal_pointer(&power);
}

/* Sets often settle where relations do not: from { [1] }, i -> 2i leaves 1..1000 in ten rounds. */
Closure *closure_reach(isl_union_map *relation, isl_union_set *start,
                       const ClosureOptions *options) {
  g_autoptr(isl_union_map) origin = isl_union_map_from_range(isl_union_set_copy(start));
  g_autoptr(Closure) closure = closure_of(relation, options);
  closure->map = isl_union_map_apply_range(isl_union_map_copy(origin), closure->map);
  if (closure->accuracy == ACCURACY_EXACT)
    return g_steal_pointer(&closure);
  ClosureOptions longer = *options;
  longer.terms = options->terms ? options->terms : REACH_ROUNDS;
  g_autoptr(isl_union_map) first = relation_then(origin, relation);
  g_autoptr(Closure) walked = closure_iterate(first, relation, &longer);
  if (walked->accuracy == ACCURACY_EXACT)
    return g_steal_pointer(&walked);
  if (options->under)
    closure->map = isl_union_map_union(closure->map, isl_union_map_copy(walked->map));
  return g_steal_pointer(&closure);
}
