/* Loop bounds. They may take in points that no statement has: each statement is guarded by
   whatever its loops have not established. */
#include "codegen/generator.h"

enum { MERGING_SLACK = 32 };

isl_set *both_sets(Generator *generator, isl_set *a, isl_set *b) {
  return own(generator, isl_set, isl_set_intersect(isl_set_copy(a), isl_set_copy(b)));
}

/* The shadow on the other levels, by Fourier-Motzkin elimination. */
isl_set *set_without_levels(Generator *generator, isl_set *set, int first, int end) {
  set = isl_set_remove_divs(isl_set_copy(set));
  set = isl_set_remove_dims(set, isl_dim_set, first, end - first);
  return own(generator, isl_set, isl_set_insert_dims(set, isl_dim_set, first, end - first));
}

isl_set *guard_of(Generator *generator, isl_set *points, isl_set *known) {
  if (proven(isl_set_is_subset(known, points)))
    return NULL;
  return own(generator, isl_set,
             isl_set_gist(isl_set_compute_divs(isl_set_copy(points)), isl_set_copy(known)));
}

long level_width(isl_set *points, int fixed_levels, int level) {
  isl_map *pairs = isl_map_from_domain_and_range(isl_set_copy(points), isl_set_copy(points));
  for (int outer = 0; outer < fixed_levels; outer++)
    pairs = isl_map_equate(pairs, isl_dim_in, outer, isl_dim_out, outer);
  g_autoptr(isl_set) wrapped = isl_map_wrap(pairs);
  isl_space *space = isl_set_get_space(wrapped);
  g_autoptr(isl_aff) difference = affine_variable(isl_space_copy(space), level);
  difference =
      isl_aff_sub(difference, affine_variable(space, isl_set_dim(points, isl_dim_set) + level));
  long width;
  return value_to_long(isl_set_max_val(wrapped, difference), &width) ? width + 1 : G_MAXINT64;
}

/* The constraints that bound a level from below (sign 1) or from above (sign -1). */
isl_basic_set *side_of(Generator *generator, isl_basic_set *set, int level, int sign) {
  isl_basic_set *side = isl_basic_set_universe(isl_basic_set_get_space(set));
  g_autoptr(isl_constraint_list) list = isl_basic_set_get_constraint_list(set);
  for (int i = 0; i < isl_constraint_list_size(list); i++) {
    g_autoptr(isl_constraint) constraint = isl_constraint_list_get_at(list, i);
    g_autoptr(isl_aff) function = isl_constraint_get_aff(constraint);
    long slope = affine_coefficient(function, level) * sign;
    if (slope > 0 || (slope < 0 && proven(isl_constraint_is_equality(constraint))))
      side = isl_basic_set_add_constraint(
          side, isl_inequality_from_aff(affine_times(isl_aff_copy(function), slope > 0 ? 1 : -1)));
  }
  return own(generator, isl_basic_set, side);
}

/* The points that are at least MERGING_SLACK values of the level away from the side's border. */
static isl_set *well_inside(Generator *generator, isl_basic_set *side, int level) {
  isl_basic_set *inside = isl_basic_set_copy(side);
  for (long shift = -MERGING_SLACK; shift <= MERGING_SLACK; shift += 2L * MERGING_SLACK) {
    isl_multi_aff *move = counter_replaced(generator, level, counter_plus(generator, level, shift));
    inside =
        isl_basic_set_intersect(inside, isl_basic_set_preimage_multi_aff(isl_basic_set_copy(side),
                                                                         isl_multi_aff_copy(move)));
  }
  return own(generator, isl_set, isl_set_from_basic_set(inside));
}

/* A side that holds for the points of both; NULL unless it is nearly as tight as the two together.
   The hull of min(x, y + 999) and min(x + 999, y) is not, and would turn a loop over the first few
   values of a row into one over all. */
static isl_basic_set *merged(Generator *generator, isl_basic_set *a, isl_basic_set *b, int level,
                             isl_set *known) {
  g_autoptr(isl_set) first = isl_set_from_basic_set(isl_basic_set_copy(a));
  g_autoptr(isl_set) second = isl_set_from_basic_set(isl_basic_set_copy(b));
  if (proven(isl_set_is_subset(both_sets(generator, second, known), first)))
    return a;
  if (proven(isl_set_is_subset(both_sets(generator, first, known), second)))
    return b;
  g_autoptr(isl_set) either = isl_set_union(isl_set_copy(first), isl_set_copy(second));
  isl_basic_set *hull = own(generator, isl_basic_set, isl_set_simple_hull(isl_set_copy(either)));
  int count = isl_basic_set_n_constraint(hull);
  if (count != isl_basic_set_n_constraint(a) || count != isl_basic_set_n_constraint(b))
    return NULL;
  return proven(isl_set_is_subset(well_inside(generator, hull, level), either)) ? hull : NULL;
}

static void add_side(Generator *generator, GPtrArray *sides, isl_basic_set *side, int level,
                     isl_set *known) {
  generator->has_failed |= isl_basic_set_n_constraint(side) < 1;
  for (guint i = sides->len; i-- > 0;) {
    isl_basic_set *both = merged(generator, sides->pdata[i], side, level, known);
    if (both) {
      side = both;
      g_ptr_array_remove_index(sides, i);
    }
  }
  g_ptr_array_add(sides, side);
}

isl_set *union_of_sides(Generator *generator, const GPtrArray *sides) {
  isl_set *all = isl_set_empty(isl_space_copy(generator->space));
  for_each (isl_basic_set, side, sides)
    all = isl_set_union(all, isl_set_from_basic_set(isl_basic_set_copy(side)));
  return own(generator, isl_set, all);
}

/* A part that an equality pins has a side that holds even where the part is empty, however far away
   that is. Such a side goes, if the others take in all the points. */
static void drop_needless_sides(Generator *generator, GPtrArray *sides, isl_set *points,
                                isl_set *known) {
  for (guint i = sides->len; i-- > 0 && sides->len > 1;) {
    isl_basic_set *side = g_ptr_array_remove_index(sides, i);
    isl_set *others = union_of_sides(generator, sides);
    if (!proven(isl_set_is_subset(both_sets(generator, points, known), others)))
      g_ptr_array_insert(sides, (int)i, side);
  }
}

static isl_set *hull_of(Generator *generator, const GPtrArray *sides) {
  return isl_set_from_basic_set(
      isl_set_unshifted_simple_hull(isl_set_copy(union_of_sides(generator, sides))));
}

/* NULL if the range is known to have a value. */
isl_set *range_guard(Generator *generator, const Range *range, isl_set *known) {
  g_autoptr(isl_set) values = isl_set_copy(both_sets(
      generator, union_of_sides(generator, range->lower), union_of_sides(generator, range->upper)));
  values = isl_set_project_out(values, isl_dim_set, range->level, 1);
  values = isl_set_insert_dims(values, isl_dim_set, range->level, 1);
  return guard_of(generator, values, known);
}

Range range_of(Generator *generator, isl_set *points, isl_set *known, int level) {
  Range range = {
      .level = level, .lower = arena_list(generator->arena), .upper = arena_list(generator->arena)};
  isl_set *shadow = set_without_levels(generator, points, level + 1, generator->depth);
  g_autoptr(isl_basic_set_list) parts = isl_set_get_basic_set_list(shadow);
  g_autoptr(isl_basic_set) context = isl_set_simple_hull(isl_set_remove_divs(isl_set_copy(known)));
  for (int i = 0; i < isl_basic_set_list_size(parts); i++) {
    g_autoptr(isl_basic_set) part = isl_basic_set_remove_divs(
        isl_basic_set_gist(isl_basic_set_list_get_at(parts, i), isl_basic_set_copy(context)));
    if (isl_basic_set_is_disjoint(part, context) != isl_bool_false)
      continue;
    add_side(generator, range.lower, side_of(generator, part, level, 1), level, known);
    add_side(generator, range.upper, side_of(generator, part, level, -1), level, known);
  }
  drop_needless_sides(generator, range.lower, shadow, known);
  drop_needless_sides(generator, range.upper, shadow, known);
  generator->has_failed |= !range.lower->len;
  range.inside =
      own(generator, isl_set,
          isl_set_intersect(hull_of(generator, range.lower), hull_of(generator, range.upper)));
  return range;
}

static bool has_quotient_of(isl_basic_set *set, int level) {
  for (int i = 0; i < isl_basic_set_dim(set, isl_dim_div); i++) {
    g_autoptr(isl_aff) quotient = isl_basic_set_get_div(set, i);
    if (isl_aff_involves_dims(quotient, isl_dim_in, level, 1) != isl_bool_false)
      return true;
  }
  return false;
}

/* For an innermost loop: its bounds may have quotients of the counters outside it. */
Range exact_range_of(Generator *generator, isl_set *points, isl_set *known, int level) {
  Range range = range_of(generator, points, known, level);
  if (!proven(isl_set_involves_locals(points)))
    return range;
  g_autoptr(isl_set) rest = isl_set_compute_divs(
      isl_set_coalesce(isl_set_gist(isl_set_copy(points), isl_set_copy(known))));
  g_autoptr(isl_basic_set_list) parts = isl_set_get_basic_set_list(rest);
  if (isl_basic_set_list_size(parts) != 1)
    return range;
  g_autoptr(isl_basic_set) part = isl_basic_set_list_get_at(parts, 0);
  isl_basic_set *lower = side_of(generator, part, level, 1);
  isl_basic_set *upper = side_of(generator, part, level, -1);
  if (has_quotient_of(part, level) || has_quotient_of(lower, level) ||
      has_quotient_of(upper, level) || isl_basic_set_n_constraint(lower) < 1 ||
      isl_basic_set_n_constraint(upper) < 1)
    return range;
  g_ptr_array_set_size(range.lower, 0);
  g_ptr_array_set_size(range.upper, 0);
  g_ptr_array_add(range.lower, lower);
  g_ptr_array_add(range.upper, upper);
  range.inside = both_sets(generator, union_of_sides(generator, range.lower),
                           union_of_sides(generator, range.upper));
  return range;
}

static isl_aff *limit_of(isl_constraint *constraint, int level, bool is_upper) {
  isl_aff *limit = isl_constraint_get_bound(constraint, isl_dim_set, level);
  if (is_upper)
    return isl_aff_floor(limit);
  /* ceil(a / d) = floor((a + d - 1) / d) reads better than isl's -floor(-a / d). */
  isl_val *denominator = isl_aff_get_denominator_val(limit);
  isl_val *almost_one = isl_val_div(isl_val_sub_ui(isl_val_copy(denominator), 1), denominator);
  return isl_aff_floor(isl_aff_add_constant_val(limit, almost_one));
}

static GPtrArray *limits_of(Generator *generator, isl_basic_set *side, int level, bool is_upper) {
  GPtrArray *limits = arena_list(generator->arena);
  g_autoptr(isl_constraint_list) constraints = isl_basic_set_get_constraint_list(side);
  for (int i = 0; i < isl_constraint_list_size(constraints); i++) {
    g_autoptr(isl_constraint) constraint = isl_constraint_list_get_at(constraints, i);
    if (proven(isl_constraint_involves_dims(constraint, isl_dim_set, level, 1)))
      g_ptr_array_add(limits, own(generator, isl_aff, limit_of(constraint, level, is_upper)));
  }
  return limits;
}

isl_aff *sole_limit(Generator *generator, const Range *range, bool is_upper) {
  const GPtrArray *sides = is_upper ? range->upper : range->lower;
  const GPtrArray *limits =
      sides->len == 1 ? limits_of(generator, sides->pdata[0], range->level, is_upper) : NULL;
  return limits && limits->len == 1 ? limits->pdata[0] : NULL;
}

const char *guard_text(Generator *generator, isl_set *points, isl_set *known) {
  isl_set *guard = guard_of(generator, points, known);
  return guard ? keep_text(generator, condition_text(guard, AS_CODE(generator->names))) : NULL;
}

static bool counts_down(const Generator *generator, int level) {
  return generator->names[level] && generator->names[level][0] == '-';
}

static const char *signed_bound_text(Generator *generator, const Range *range, bool is_upper,
                                     long offset, int sign) {
  bool is_least = is_upper == (sign > 0);
  GPtrArray *alternatives = g_ptr_array_new_with_free_func(g_free);
  for_each (isl_basic_set, side, is_upper ? range->upper : range->lower) {
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    GPtrArray *limits = limits_of(generator, side, range->level, is_upper);
    for_each (isl_aff, limit, limits) {
      g_autoptr(isl_aff) moved =
          affine_times(isl_aff_add_constant_si(isl_aff_copy(limit), (int)offset), sign);
      g_ptr_array_add(texts, affine_text(moved, AS_CODE(generator->names)));
    }
    g_ptr_array_add(alternatives, extreme_of_texts(is_least ? "LW_MIN" : "LW_MAX", texts));
  }
  return keep_text(generator, extreme_of_texts(is_least ? "LW_MAX" : "LW_MIN", alternatives));
}

/* The bound plus `offset`, as a value of the printed variable. */
const char *bound_text(Generator *generator, const Range *range, bool is_upper, long offset) {
  return signed_bound_text(generator, range, is_upper, offset,
                           counts_down(generator, range->level) ? -1 : 1);
}

/* An operand. It is not positive when the range is empty. */
const char *range_length_text(Generator *generator, const Range *range) {
  isl_aff *first = sole_limit(generator, range, false), *last = sole_limit(generator, range, true);
  if (first && last) {
    g_autoptr(isl_aff) length =
        isl_aff_add_constant_si(isl_aff_sub(isl_aff_copy(last), isl_aff_copy(first)), 1);
    return keep_text(generator, as_operand(affine_text(length, AS_CODE(generator->names))));
  }
  const char *end = signed_bound_text(generator, range, true, 1, 1);
  if (first && proven(isl_aff_plain_is_zero(first)))
    return end;
  g_autofree char *start = as_operand(g_strdup(signed_bound_text(generator, range, false, 0, 1)));
  return format(generator, "(%s - %s)", end, start);
}

/* Whether `<` reads better than `<=`: no limit would gain a "+ 1". */
static bool has_plain_end(Generator *generator, const Range *range) {
  for_each (isl_basic_set, side, range->upper) {
    GPtrArray *limits = limits_of(generator, side, range->level, true);
    for_each (isl_aff, limit, limits) {
      long constant = 0;
      value_to_long(isl_aff_get_constant_val(limit), &constant);
      if (!constant)
        return false;
    }
  }
  return true;
}

const char *range_header(Generator *generator, const Range *range, const char *start,
                         const char *last, int step) {
  bool is_down = counts_down(generator, range->level);
  const char *name = generator->names[range->level] + is_down;
  bool is_strict = !is_down && !last && has_plain_end(generator, range);
  const char *advance =
      step == 1 ? (is_down ? "--" : "++") : format(generator, " %c= %d", is_down ? '-' : '+', step);
  return format(generator, "for (long %s = %s; %s %c%s %s; %s%s)", name,
                start ? start : bound_text(generator, range, false, 0), name, is_down ? '>' : '<',
                is_strict ? "" : "=",
                last ? last : bound_text(generator, range, true, is_strict ? 1L : 0L), name,
                advance);
}
