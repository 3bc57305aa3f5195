/* Walks the Plan's tree and emits its loops. */
#include "codegen/generator.h"
#include <isl/stride_info.h>

/* Returns the printed variable, which counts down if the source's does. */
const char *name_counter(Generator *generator, const Item *item, int level) {
  const Piece *piece = item->piece;
  const PlanLoop *loop = piece->loops[level];
  const char *name = declare(generator, loop->name);
  bool rises = false;
  for (int d = 0; d < piece->statement->depth; d++)
    rises |= affine_coefficient(piece->values[level], d) > 0;
  bool is_down = !rises && !loop->tile && loop->origin && loop->origin->direction < 0;
  generator->names[level] = is_down ? format(generator, "-%s", name) : name;
  return name;
}

Scope scope_inside(Generator *generator, Scope scope, const Range *range) {
  scope.known = both_sets(generator, scope.known, range->inside);
  scope.level = range->level + 1;
  return scope;
}

/* Tests, ahead of a loop, what all its statements need of the counters outside it. */
bool open_condition(Generator *generator, const GPtrArray *items, Scope *scope) {
  isl_set *outside = isl_set_drop_constraints_involving_dims(
      isl_set_remove_divs(isl_set_copy(items_points(generator, items))), isl_dim_set, scope->level,
      generator->depth - scope->level);
  outside = own(generator, isl_set, isl_set_from_basic_set(isl_set_unshifted_simple_hull(outside)));
  const char *test = guard_text(generator, outside, scope->known);
  if (test) {
    open_brace(generator, "if (%s)", test);
    scope->known = both_sets(generator, scope->known, outside);
  }
  return test;
}

static GPtrArray *jammed_copies(Generator *generator, const GPtrArray *items, int level, int jam) {
  GPtrArray *copies = arena_list(generator->arena);
  for_each (Item, item, items)
    for (int number = 0; number < jam; number++) {
      Item *copy = item_substituted(
          generator, item,
          counter_replaced(generator, level, counter_plus(generator, level, number)));
      copy->copies[level] = number;
      g_ptr_array_add(copies, copy);
    }
  return copies;
}

/* The body of a loop whose header is open. A jammed loop's last group may be short. */
void emit_iterations(Generator *generator, const GPtrArray *items, Scope scope,
                     const Range *range) {
  int level = range->level, jam = item_at(items, 0)->piece->loops[level]->jam;
  Scope inside = scope_inside(generator, scope, range), whole = inside;
  if (jam < 2) {
    emit_body(generator, items, inside);
    return;
  }
  const char *group = generator->names[level];
  bool is_down = group[0] == '-';
  isl_multi_aff *last = counter_replaced(generator, level, counter_plus(generator, level, jam - 1));
  g_autoptr(isl_set) last_is_inside =
      isl_set_preimage_multi_aff(isl_set_copy(range->inside), isl_multi_aff_copy(last));
  whole.known = both_sets(generator, inside.known, last_is_inside);
  open_brace(generator, "if (%s %c= %s)", group + is_down, is_down ? '>' : '<',
             bound_text(generator, range, true, 1 - jam));
  emit_body(generator, jammed_copies(generator, items, level, jam), whole);
  open_else(generator);
  name_counter(generator, item_at(items, 0), level);
  open_brace(generator, "%s", range_header(generator, range, group + is_down, 1));
  emit_body(generator, items, inside);
  close_brace(generator);
  close_brace(generator);
  generator->names[level] = group;
}

static bool is_innermost(const GPtrArray *items, int level) {
  for_each (Item, item, items)
    if (item->depth > level + 1)
      return false;
  return true;
}

void emit_serial_loop(Generator *generator, const GPtrArray *items, Scope scope) {
  const Item *first = item_at(items, 0);
  const PlanLoop *loop = first->piece->loops[scope.level];
  if (is_innermost(items, scope.level) && loop->jam < 2) {
    emit_innermost_loop(generator, items, scope);
    return;
  }
  const char *name = name_counter(generator, first, scope.level);
  Range range = range_of(generator, items_points(generator, items), scope.known, scope.level);
  open_brace(generator, "%s", range_header(generator, &range, NULL, MAX(loop->jam, 1)));
  emit_iterations(generator, items, scope, &range);
  close_brace(generator);
  undeclare(generator, name);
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

/* False, having emitted nothing, unless the loop has one iteration at most. */
bool emit_single_iteration(Generator *generator, const GPtrArray *items, Scope scope) {
  isl_aff *value = only_value(generator, items_points(generator, items), scope);
  if (value) {
    items = items_substituted(generator, items, scope.level++, value);
    emit_body(generator, items, scope);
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

/* Tests, ahead of a loop, a remainder that all its statements need of the counters outside it. */
static bool open_congruence(Generator *generator, const GPtrArray **items, Scope scope) {
  isl_set *points = items_points(generator, *items);
  if (!proven(isl_set_involves_locals(points)))
    return false;
  g_autoptr(isl_set) lattice =
      isl_set_from_basic_set(isl_set_affine_hull(isl_set_compute_divs(isl_set_eliminate(
          isl_set_copy(points), isl_dim_set, scope.level, generator->depth - scope.level))));
  const char *test =
      proven(isl_set_involves_locals(lattice)) ? guard_text(generator, lattice, scope.known) : NULL;
  if (!test)
    return false;
  open_brace(generator, "if (%s)", test);
  g_autoptr(isl_set) plain = isl_set_remove_divs(isl_set_copy(lattice));
  GPtrArray *inside = items_within(generator, *items, scope.known);
  for_each (Item, item, inside)
    item->points = both_sets(
        generator, plain,
        own(generator, isl_set, isl_set_gist(isl_set_copy(item->points), isl_set_copy(lattice))));
  *items = inside;
  return true;
}

static void emit_loop(Generator *generator, const GPtrArray *items, Scope scope) {
  const PlanLoop *loop = item_at(items, 0)->piece->loops[scope.level];
  mark_line(generator, loop->is_kernel || !loop->origin ? item_at(items, 0)->piece->statement->node
                                                        : loop->origin->node);
  if (!loop->is_kernel && emit_single_iteration(generator, items, scope))
    return;
  if (!loop->is_kernel && !loop->is_followed && loop->jam < 2)
    items = without_gaps(generator, items, scope.level);
  bool is_periodic = !loop->is_kernel && open_congruence(generator, &items, scope);
  bool is_conditional = open_condition(generator, items, &scope);
  if (loop->is_kernel)
    emit_kernel(generator, item_at(items, 0), scope);
  else if (loop->is_threaded && !scope.is_threaded)
    emit_threaded_loop(generator, items, scope);
  else if (loop->is_followed && !scope.is_threaded)
    emit_followed_loop(generator, items, scope);
  else
    emit_serial_loop(generator, items, scope);
  if (is_conditional)
    close_brace(generator);
  if (is_periodic)
    close_brace(generator);
}

void emit_body(Generator *generator, const GPtrArray *all, Scope scope) {
  generator->has_failed |= budget_spent(generator->scop->ctx);
  if (generator->has_failed)
    return;
  GPtrArray *items = items_within(generator, all, scope.known);
  declare_buffers(generator, items, scope);
  for (guint first = 0; first < items->len;) {
    GPtrArray *group = items_group(generator, items, first, scope.level);
    first += group->len;
    if (item_at(group, 0)->depth > scope.level)
      emit_loop(generator, group, scope);
    else
      emit_run(generator, group, scope);
  }
}
