/* Lowers a Plan's tree to the loop IR: loops, their bounds, and guards. */
#include "codegen/generator.h"
#include <isl/stride_info.h>

Ir *ir_add(Generator *generator, GPtrArray *block, IrKind kind, const GPtrArray *items,
           Scope scope) {
  Arena *arena = generator->arena;
  Ir *node = arena_make(arena, Ir);
  *node = (Ir){.kind = kind,
               .scope = scope,
               .items = arena_list(arena),
               .body = arena_list(arena),
               .otherwise = arena_list(arena),
               .registers = arena_list(arena),
               .reductions = arena_list(arena),
               .fetches = arena_list(arena),
               .step = 1};
  g_ptr_array_extend(node->items, (GPtrArray *)items, NULL, NULL);
  g_ptr_array_add(block, node);
  return node;
}

Scope scope_inside(Generator *generator, Scope scope, const Range *range) {
  scope.known = both_sets(generator, scope.known, range->inside);
  scope.level = range->level + 1;
  return scope;
}

static GPtrArray *lower_if(Generator *generator, GPtrArray *block, const GPtrArray *items,
                           Scope scope, isl_set *condition) {
  if (!condition)
    return block;
  Ir *node = ir_add(generator, block, IR_IF, items, scope);
  node->condition = condition;
  return node->body;
}

/* A remainder that all the statements need of the counters outside their loop. */
static GPtrArray *lower_congruence(Generator *generator, GPtrArray *block, const GPtrArray **items,
                                   Scope scope) {
  isl_set *points = items_points(generator, *items);
  if (!proven(isl_set_involves_locals(points)))
    return block;
  g_autoptr(isl_set) lattice =
      isl_set_from_basic_set(isl_set_affine_hull(isl_set_compute_divs(isl_set_eliminate(
          isl_set_copy(points), isl_dim_set, scope.level, generator->depth - scope.level))));
  isl_set *guard =
      proven(isl_set_involves_locals(lattice)) ? guard_of(generator, lattice, scope.known) : NULL;
  if (!guard)
    return block;
  g_autoptr(isl_set) plain = isl_set_remove_divs(isl_set_copy(lattice));
  GPtrArray *inside = items_within(generator, *items, scope.known);
  for_each (Item, item, inside)
    item->points = both_sets(
        generator, plain,
        own(generator, isl_set, isl_set_gist(isl_set_copy(item->points), isl_set_copy(lattice))));
  *items = inside;
  return lower_if(generator, block, inside, scope, guard);
}

/* Unswitching: a test such as `flag != 0`, which is not convex, goes round the loop. */
static GPtrArray *lower_disjunction(Generator *generator, GPtrArray *block, const GPtrArray **items,
                                    Scope scope, isl_set *outside) {
  if (isl_set_n_basic_set(outside) < 2)
    return block;
  GPtrArray *inside = items_within(generator, *items, scope.known);
  for_each (Item, item, inside) {
    isl_set *hull = own(generator, isl_set,
                        isl_set_from_basic_set(isl_set_simple_hull(isl_set_copy(item->points))));
    if (isl_set_n_basic_set(item->points) < 2 ||
        !proven(isl_set_is_subset(both_sets(generator, hull, outside), item->points)))
      return block;
    item->points = hull;
  }
  if (!inside->len)
    return block;
  *items = inside;
  return lower_if(generator, block, inside, scope, guard_of(generator, outside, scope.known));
}

GPtrArray *lower_conditions(Generator *generator, GPtrArray *block, const GPtrArray **items,
                            Scope *scope) {
  isl_set *outside = own(generator, isl_set,
                         isl_set_drop_constraints_involving_dims(
                             isl_set_remove_divs(isl_set_copy(items_points(generator, *items))),
                             isl_dim_set, scope->level, generator->depth - scope->level));
  isl_set *hull = own(generator, isl_set,
                      isl_set_from_basic_set(isl_set_unshifted_simple_hull(isl_set_copy(outside))));
  isl_set *guard = guard_of(generator, hull, scope->known);
  block = lower_if(generator, block, *items, *scope, guard);
  scope->known = guard ? both_sets(generator, scope->known, hull) : scope->known;
  return lower_disjunction(generator, block, items, *scope, outside);
}

static GPtrArray *jammed_copies(Generator *generator, const GPtrArray *items, int level, int jam) {
  GPtrArray *copies = arena_list(generator->arena);
  for_each (Item, item, items)
    for (int number = 0; number < jam; number++) {
      Item *copy = item_shifted(generator, item, level, number);
      copy->copies[level] = number;
      g_ptr_array_add(copies, copy);
    }
  return copies;
}

/* A jammed loop's last group may be short. */
static void lower_iterations(Generator *generator, Ir *loop, Scope scope) {
  const Range *range = &loop->range;
  int level = range->level, jam = items_loop(loop->items, level)->jam;
  Scope inside = scope_inside(generator, scope, range), whole = inside;
  if (jam < 2) {
    lower_body(generator, loop->body, loop->items, inside);
    return;
  }
  loop->step = jam;
  isl_multi_aff *last = counter_replaced(generator, level, counter_plus(generator, level, jam - 1));
  g_autoptr(isl_set) last_is_inside =
      isl_set_preimage_multi_aff(isl_set_copy(range->inside), isl_multi_aff_copy(last));
  whole.known = both_sets(generator, inside.known, last_is_inside);
  Ir *choice = ir_add(generator, loop->body, IR_IF, loop->items, scope);
  choice->condition =
      own(generator, isl_set,
          isl_set_preimage_multi_aff(isl_set_copy(union_of_sides(generator, range->upper)),
                                     isl_multi_aff_copy(last)));
  lower_body(generator, choice->body, jammed_copies(generator, loop->items, level, jam), whole);
  Ir *rest = ir_add(generator, choice->otherwise, IR_LOOP, loop->items, scope);
  rest->range = *range;
  rest->is_remainder = true;
  lower_body(generator, rest->body, loop->items, inside);
}

static void lower_serial_loop(Generator *generator, GPtrArray *block, const GPtrArray *items,
                              Scope scope) {
  bool is_innermost = items_loop(items, scope.level)->jam < 2;
  for_each (Item, item, items)
    is_innermost &= item->depth <= scope.level + 1;
  if (is_innermost) {
    lower_innermost_loop(generator, block, items, scope);
    return;
  }
  Ir *loop = ir_add(generator, block, IR_LOOP, items, scope);
  loop->range = range_of(generator, items_points(generator, items), scope.known, scope.level);
  lower_iterations(generator, loop, scope);
}

/* How many directly nested loops are shared out together. */
static int collapsed_count(Generator *generator, const GPtrArray *items, int level) {
  int count = 1;
  for (const PlanLoop *next; (next = items_loop(items, level + count)); count++)
    if (!next->is_threaded || items_loop(items, level + count - 1)->jam ||
        has_buffer_at(generator, items, level + count) ||
        nest_has_accumulators(generator, items, level + count))
      break;
  return count;
}

static void lower_team(Generator *generator, GPtrArray *block, const GPtrArray *items,
                       Scope scope) {
  GPtrArray *reductions = arena_list(generator->arena);
  block = lower_reductions(generator, block, &items, scope, reductions);
  Ir *team = ir_add(generator, block, IR_TEAM, items, scope), *outer = team;
  team->reductions = reductions;
  team->collapsed = reductions->len ? 1 : collapsed_count(generator, items, scope.level);
  Scope inside = scope;
  inside.is_threaded = true;
  for (int level = scope.level;; level++) {
    Ir *loop = ir_add(generator, outer->body, IR_LOOP, items, inside);
    loop->team = outer == team ? team : NULL;
    isl_set *box =
        set_without_levels(generator, items_points(generator, items), scope.level, level);
    loop->range = range_of(generator, box, scope.known, level);
    if (level == scope.level + team->collapsed - 1) {
      lower_iterations(generator, loop, inside);
      return;
    }
    inside = scope_inside(generator, inside, &loop->range);
    outer = loop;
  }
}

static void lower_chains(Generator *generator, GPtrArray *block, const GPtrArray *items,
                         Scope scope) {
  const Plan *plan = generator->plan;
  Chains *chains = nest_chains(plan, plan_nest(plan, item_at(items, 0)->index, scope.level));
  generator->has_failed |= !chains;
  if (!chains)
    return;
  Ir *node = ir_add(generator, block, IR_CHAINS, items, scope);
  node->chains = arena_keep(generator->arena, chains, (GDestroyNotify)chains_free);
  node->range = range_of(generator, items_points(generator, items), scope.known, scope.level);
  node->sized = scope;
  node->sized.is_threaded = true;
  node->sized.known =
      own(generator, isl_set,
          isl_set_intersect_params(isl_set_copy(scope.known), isl_set_copy(chains->sizes)));
  lower_body(generator, node->body, items, scope_inside(generator, node->sized, &node->range));
  lower_serial_loop(generator, node->otherwise, items, scope);
}

/* The counter's value, if the counters outside it fix that. */
static isl_aff *only_value(Generator *generator, isl_set *points, Scope scope) {
  isl_set *shadow = set_without_levels(generator, both_sets(generator, points, scope.known),
                                       scope.level + 1, generator->depth);
  g_autoptr(isl_basic_set) hull =
      isl_basic_set_remove_divs(isl_set_affine_hull(isl_set_copy(shadow)));
  g_autoptr(isl_constraint_list) list = isl_basic_set_get_constraint_list(hull);
  for (int i = 0; i < isl_constraint_list_size(list); i++) {
    g_autoptr(isl_constraint) equality = isl_constraint_list_get_at(list, i);
    g_autoptr(isl_aff) function = isl_constraint_get_aff(equality);
    if (ABS(affine_coefficient(function, scope.level)) == 1)
      return own(generator, isl_aff, isl_constraint_get_bound(equality, isl_dim_set, scope.level));
  }
  return NULL;
}

/* False, having added nothing, unless the loop has one iteration at most. */
bool lower_single_iteration(Generator *generator, GPtrArray *block, const GPtrArray *items,
                            Scope scope) {
  isl_aff *value = only_value(generator, items_points(generator, items), scope);
  if (value) {
    items = items_substituted(generator, items, scope.level++, value);
    lower_body(generator, block, items, scope);
  }
  return value;
}

/* Where only every so many values have statements, the counter numbers those. */
static const GPtrArray *without_gaps(Generator *generator, const GPtrArray *items, int level) {
  isl_set *points = items_points(generator, items);
  if (!proven(isl_set_involves_locals(points)))
    return items;
  g_autoptr(isl_set) shadow =
      isl_set_eliminate(isl_set_copy(points), isl_dim_set, level + 1, generator->depth - level - 1);
  isl_stride_info *info = isl_set_get_stride_info(shadow, level);
  g_autoptr(isl_aff) offset = isl_stride_info_get_offset(info);
  long stride = 1;
  value_to_long(isl_stride_info_get_stride(info), &stride);
  isl_stride_info_free(info);
  if (stride < 2 ||
      isl_aff_involves_dims(offset, isl_dim_in, level, generator->depth - level) != isl_bool_false)
    return items;
  isl_aff *value = isl_aff_add(
      affine_times(isl_aff_copy(counter_plus(generator, level, 0)), stride), isl_aff_copy(offset));
  return items_substituted(generator, items, level, own(generator, isl_aff, value));
}

static void lower_loop(Generator *generator, GPtrArray *block, const GPtrArray *items,
                       Scope scope) {
  const PlanLoop *loop = items_loop(items, scope.level);
  if (!loop->is_kernel && lower_single_iteration(generator, block, items, scope))
    return;
  if (!loop->is_kernel && !loop->is_followed && loop->jam < 2)
    items = without_gaps(generator, items, scope.level);
  if (!loop->is_kernel)
    block = lower_congruence(generator, block, &items, scope);
  if (!items->len)
    return;
  block = lower_conditions(generator, block, &items, &scope);
  if (loop->is_kernel)
    ir_add(generator, block, IR_KERNEL, items, scope);
  else if (loop->is_threaded && !scope.is_threaded)
    lower_team(generator, block, items, scope);
  else if (loop->is_followed && !scope.is_threaded)
    lower_chains(generator, block, items, scope);
  else
    lower_serial_loop(generator, block, items, scope);
}

static int by_copy(const void *a, const void *b) {
  const Item *first = *(Item *const *)a, *second = *(Item *const *)b;
  for (int level = 0; level < MAX_LEVELS; level++)
    if (first->copies[level] != second->copies[level])
      return first->copies[level] - second->copies[level];
  return 0;
}

static void lower_run(Generator *generator, GPtrArray *block, const GPtrArray *items, Scope scope) {
  Ir *run = ir_add(generator, block, IR_RUN, items, scope);
  g_ptr_array_sort(run->items, by_copy);
  for_each (Item, item, run->items)
    item->guard = guard_of(generator, item->points, scope.known);
}

void lower_body(Generator *generator, GPtrArray *block, const GPtrArray *all, Scope scope) {
  generator->has_failed |= budget_spent(generator->scop->ctx);
  if (generator->has_failed)
    return;
  GPtrArray *items = items_within(generator, all, scope.known);
  if (has_buffer_at(generator, items, scope.level))
    ir_add(generator, block, IR_BUFFERS, items, scope);
  for (guint first = 0; first < items->len;) {
    GPtrArray *group = items_group(generator, items, first, scope.level);
    first += group->len;
    if (item_at(group, 0)->depth > scope.level)
      lower_loop(generator, block, group, scope);
    else
      lower_run(generator, block, group, scope);
  }
}
