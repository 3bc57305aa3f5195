/* Innermost loops and straight runs of statements. Where statements have different ranges, the
   stretch that they share gets a loop of its own, with no tests in it. */
#include "codegen/generator.h"

enum { SHORTEST_CORE = 8 };

static int by_copy(const void *a, const void *b) {
  const Item *first = *(Item *const *)a, *second = *(Item *const *)b;
  for (int level = 0; level < MAX_LEVELS; level++)
    if (first->copies[level] != second->copies[level])
      return first->copies[level] - second->copies[level];
  return 0;
}

static GPtrArray *in_running_order(Generator *generator, const GPtrArray *items, Scope scope) {
  GPtrArray *sorted = items_within(generator, items, scope.known);
  g_ptr_array_sort(sorted, by_copy);
  return sorted;
}

static void switch_guard(Generator *generator, const char **open, const char *guard) {
  if (g_strcmp0(*open, guard) == 0)
    return;
  if (*open)
    close_brace(generator);
  if (guard)
    open_brace(generator, "if (%s)", guard);
  *open = guard;
}

void emit_run(Generator *generator, const GPtrArray *run, Scope scope) {
  GPtrArray *items = in_running_order(generator, run, scope);
  GPtrArray *registers = registers_find(generator, items, scope, false);
  const char *guard = NULL;
  for_each (Item, item, items) {
    for_each (Register, held, registers)
      if (held->first == item_index) {
        switch_guard(generator, &guard, NULL);
        register_load(generator, held);
      }
    switch_guard(generator, &guard, guard_text(generator, item->points, scope.known));
    emit_statement(generator, item);
    for_each (Register, held, registers)
      if (held->last == item_index && held->is_written) {
        switch_guard(generator, &guard, NULL);
        register_store(generator, held);
      }
  }
  switch_guard(generator, &guard, NULL);
}

/* clang would pack jammed chains into one vector, and gather its operands at great cost. */
static void keep_chains_scalar(Generator *generator, const GPtrArray *registers) {
  enum { FEWEST_CHAINS = 4 };
  GPtrArray *names = arena_list(generator->arena);
  for_each (Register, held, registers)
    if (held->is_written && held->access->place->type->kind == TYPE_FLOATING &&
        held->access->place->type->bytes <= 8)
      g_ptr_array_add(names, (char *)format(generator, "LW_SCALAR(%s)", held->name));
  if (names->len >= FEWEST_CHAINS)
    put_line(generator, "%s", joined(generator, names, " "));
}

/* `simd` is the loop's pragma; NULL if it is not a vector loop. */
static void emit_stretch(Generator *generator, const GPtrArray *stretch, Scope scope,
                         const char *simd) {
  if (!stretch->len || emit_single_iteration(generator, stretch, scope))
    return;
  int indent = generator->indent;
  open_condition(generator, stretch, &scope);
  const char *name = name_counter(generator, item_at(stretch, 0), scope.level);
  Range range = range_of(generator, items_points(generator, stretch), scope.known, scope.level);
  Scope inside = scope_inside(generator, scope, &range);
  GPtrArray *items = items_within(generator, stretch, inside.known);
  GPtrArray *registers = registers_find(generator, items, inside, true);
  const char *runs = registers->len ? range_test(generator, &range, scope.known) : NULL;
  if (runs)
    open_brace(generator, "if (%s)", runs);
  for_each (Register, held, registers) {
    register_load(generator, held);
    simd = held->is_written ? NULL : simd;
  }
  if (simd && has_strided_alias(generator, items, inside))
    simd = NULL;
  int outside = generator->indent;
  if (g_strcmp0(simd, PLAIN_SIMD) == 0)
    emit_chunks(generator, items, inside, &range);
  if (simd)
    open_vector_loop(generator, &range, simd);
  else
    open_brace(generator, "%s", range_header(generator, &range, NULL, 1));
  emit_body(generator, items, inside);
  keep_chains_scalar(generator, registers);
  close_to(generator, outside);
  for_each (Register, held, registers)
    if (held->is_written)
      register_store(generator, held);
  close_to(generator, indent);
  undeclare(generator, name);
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

static void emit_stretches(Generator *generator, const GPtrArray *items, Scope scope,
                           const char *simd) {
  isl_set *core = have_one_range(items) ? NULL : find_core(generator, items, scope);
  if (!core) {
    emit_stretch(generator, items, scope, simd);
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
  const char *test = guard_text(generator, applies, scope.known);
  if (test)
    open_brace(generator, "if (%s)", test);
  Scope inside = scope;
  inside.known = both_sets(generator, scope.known, applies);
  g_autoptr(isl_set) from_start =
      isl_set_from_basic_set(isl_basic_set_copy(side_of(generator, shape, scope.level, 1)));
  isl_set *head = isl_set_complement(isl_set_copy(from_start));
  isl_set *tail = isl_set_subtract(isl_set_copy(both_sets(generator, from_start, applies)),
                                   isl_set_copy(middle));
  emit_stretch(generator, items_cut_to(generator, items, head, inside), inside, NULL);
  emit_stretch(generator, items_cut_to(generator, items, isl_set_copy(middle), inside), inside,
               simd);
  emit_stretch(generator, items_cut_to(generator, items, tail, inside), inside, NULL);
  if (test && others->len) {
    open_else(generator);
    emit_stretch(generator, others, scope, NULL);
  }
  if (test)
    close_brace(generator);
}

void emit_innermost_loop(Generator *generator, const GPtrArray *items, Scope scope) {
  if (!item_at(items, 0)->piece->loops[scope.level]->is_vector) {
    emit_stretches(generator, items, scope, NULL);
    return;
  }
  Accumulators accumulators = accumulators_open(generator, items, scope.level);
  emit_stretches(generator, accumulators.items, scope, vector_pragma(generator, &accumulators));
  accumulators_close(generator, &accumulators);
}
