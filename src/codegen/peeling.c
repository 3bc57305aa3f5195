/* Lowers innermost loops. Where statements have different ranges, the ends are peeled off, so that
   the stretch that they share gets a loop with no tests in it. */
#include "codegen/generator.h"

enum { SHORTEST_CORE = 8 };

/* `reductions` is NULL unless it is to be a vector loop. */
static void lower_stretch(Generator *generator, GPtrArray *block, const GPtrArray *items,
                          Scope scope, GPtrArray *reductions) {
  if (!items->len || lower_single_iteration(generator, block, items, scope))
    return;
  block = lower_conditions(generator, block, &items, &scope);
  Ir *loop = ir_add(generator, block, IR_LOOP, items, scope);
  loop->range = exact_range_of(generator, items_points(generator, items), scope.known, scope.level);
  loop->is_innermost = true;
  if (reductions) {
    loop->vector = VECTOR_GCC_ONLY;
    loop->reductions = reductions;
  }
  lower_body(generator, loop->body, items, scope_inside(generator, scope, &loop->range));
}

static bool is_long_and_convex(Generator *generator, isl_set *set, Scope scope) {
  return isl_set_n_basic_set(set) == 1 && !proven(isl_set_involves_locals(set)) &&
         isl_set_is_disjoint(set, scope.known) == isl_bool_false &&
         level_width(both_sets(generator, set, scope.known), scope.level, scope.level) >=
             SHORTEST_CORE;
}

static bool has_full_dimension(isl_set *set, isl_set *whole) {
  g_autoptr(isl_basic_set) part = isl_set_affine_hull(isl_set_copy(set));
  g_autoptr(isl_basic_set) all = isl_set_affine_hull(isl_set_copy(whole));
  return isl_basic_set_n_constraint(part) <= isl_basic_set_n_constraint(all);
}

/* A long convex set that as many items as possible either fill or miss; or NULL. */
static isl_set *find_core(Generator *generator, const GPtrArray *items, Scope scope) {
  isl_set *core = NULL, *all = both_sets(generator, items_points(generator, items), scope.known);
  GPtrArray *left_out = arena_list(generator->arena);
  for_each (Item, item, items) {
    if (core && proven(isl_set_is_subset(core, item->points)))
      continue;
    isl_set *narrower = core ? both_sets(generator, core, item->points) : item->points;
    if (is_long_and_convex(generator, narrower, scope) &&
        has_full_dimension(both_sets(generator, narrower, scope.known), all))
      core = narrower;
    else
      g_ptr_array_add(left_out, item);
  }
  for_each (Item, item, left_out) {
    isl_set *rest =
        own(generator, isl_set,
            isl_set_coalesce(isl_set_subtract(isl_set_copy(core), isl_set_copy(item->points))));
    if (rest && is_long_and_convex(generator, rest, scope))
      core = rest;
  }
  return core;
}

/* Takes `part`. */
static GPtrArray *items_cut_to(Generator *generator, const GPtrArray *items, isl_set *part,
                               Scope scope) {
  own(generator, isl_set, part);
  GPtrArray *cut = items_within(generator, items, both_sets(generator, part, scope.known));
  for_each (Item, item, cut)
    item->points = own(generator, isl_set,
                       isl_set_coalesce(isl_set_copy(both_sets(generator, item->points, part))));
  return cut;
}

static bool have_one_range(const GPtrArray *items) {
  for_each (Item, item, items)
    if (!proven(isl_set_plain_is_equal(item->points, item_at(items, 0)->points)))
      return false;
  return isl_set_n_basic_set(item_at(items, 0)->points) == 1;
}

/* Unswitching: jammed copies under a test such as `i != k` mostly all run, and then need no tests.
   False, having added nothing, if there are no such. */
static bool lower_without_tests(Generator *generator, GPtrArray *block, const GPtrArray *items,
                                Scope scope, GPtrArray *reductions) {
  GPtrArray *untested = items_within(generator, items, scope.known);
  if (untested->len < 2)
    return false;
  isl_set *all_run = scope.known;
  for_each (Item, item, untested) {
    isl_set *outside =
        own(generator, isl_set,
            isl_set_drop_constraints_involving_dims(isl_set_copy(item->points), isl_dim_set,
                                                    scope.level, generator->depth - scope.level));
    isl_set *hull = own(generator, isl_set,
                        isl_set_from_basic_set(isl_set_simple_hull(isl_set_copy(item->points))));
    if (proven(isl_set_involves_locals(item->points)) || isl_set_n_basic_set(outside) < 2 ||
        !proven(isl_set_is_subset(both_sets(generator, hull, outside), item->points)))
      return false;
    all_run = own(generator, isl_set,
                  isl_set_coalesce(isl_set_copy(both_sets(generator, all_run, outside))));
    item->points = hull;
  }
  isl_set *guard = guard_of(generator, all_run, scope.known);
  if (!guard || isl_set_is_empty(all_run) != isl_bool_false ||
      !has_full_dimension(all_run, scope.known))
    return false;
  Ir *choice = ir_add(generator, block, IR_IF, items, scope);
  choice->condition = guard;
  lower_stretch(generator, choice->body, untested, scope, reductions);
  lower_stretch(generator, choice->otherwise, items, scope, NULL);
  return true;
}

void lower_innermost_loop(Generator *generator, GPtrArray *block, const GPtrArray *items,
                          Scope scope) {
  GPtrArray *reductions =
      items_loop(items, scope.level)->is_vector ? arena_list(generator->arena) : NULL;
  if (reductions)
    block = lower_reductions(generator, block, &items, scope, reductions);
  isl_set *core = have_one_range(items) ? NULL : find_core(generator, items, scope);
  if (!core) {
    if (!lower_without_tests(generator, block, items, scope, reductions))
      lower_stretch(generator, block, items, scope, reductions);
    return;
  }
  g_autoptr(isl_basic_set) shape = isl_basic_set_remove_divs(
      isl_set_simple_hull(isl_set_gist(isl_set_copy(core), isl_set_copy(scope.known))));
  isl_set *middle = own(generator, isl_set, isl_set_from_basic_set(isl_basic_set_copy(shape)));
  isl_set *applies = own(
      generator, isl_set,
      isl_set_drop_constraints_involving_dims(isl_set_copy(middle), isl_dim_set, scope.level, 1));
  GPtrArray *others =
      items_cut_to(generator, items, isl_set_complement(isl_set_copy(applies)), scope);
  isl_set *guard = guard_of(generator, applies, scope.known);
  if (guard) {
    Ir *choice = ir_add(generator, block, IR_IF, items, scope);
    choice->condition = guard;
    lower_stretch(generator, choice->otherwise, others, scope, NULL);
    block = choice->body;
  }
  Scope inside = scope;
  inside.known = both_sets(generator, scope.known, applies);
  g_autoptr(isl_set) from_start =
      isl_set_from_basic_set(isl_basic_set_copy(side_of(generator, shape, scope.level, 1)));
  isl_set *head = isl_set_complement(isl_set_copy(from_start));
  isl_set *tail = isl_set_subtract(isl_set_copy(both_sets(generator, from_start, applies)),
                                   isl_set_copy(middle));
  lower_stretch(generator, block, items_cut_to(generator, items, head, inside), inside, NULL);
  lower_stretch(generator, block, items_cut_to(generator, items, isl_set_copy(middle), inside),
                inside, reductions);
  lower_stretch(generator, block, items_cut_to(generator, items, tail, inside), inside, NULL);
}
