/* Which cells a tile needs. A written array has one footprint, so that each cell has one copy; an
   array that is only read has one for each way in which it is read, as in a product with its
   transpose.

   Which coordinate a dimension follows is a guess. The residual is then measured, so a poor guess
   costs memory but is never wrong. */
#include "outofcore/group.h"

enum { NEAR = 64 }; /* reads that are no further apart share a footprint */

/* The range of weights . x - multiple * function(instance) over a footprint's references. */
static Interval footprint_values(const Group *group, const Footprint *footprint,
                                 const long *weights, long multiple, int coordinate,
                                 bool by_height) {
  Interval values = EMPTY_INTERVAL;
  for_each (Reference, reference, footprint->references) {
    const FixedStatement *fixed = reference->fixed;
    g_autoptr(isl_set) pairs = isl_set_flatten(isl_map_wrap(isl_map_copy(reference->cells)));
    isl_aff *function = !multiple   ? isl_aff_zero_on_domain_space(isl_set_get_space(fixed->domain))
                        : by_height ? group_height(group, fixed, coordinate)
                                    : isl_aff_copy(group_position(group, fixed, coordinate));
    function = isl_aff_add_dims(affine_times(function, -multiple), isl_dim_in,
                                footprint->array->layout.rank);
    for (int d = 0; d < footprint->array->layout.rank; d++)
      function = isl_aff_set_coefficient_si(function, isl_dim_in, fixed->statement->depth + d,
                                            (int)weights[d]);
    values = interval_hull(values, values_of(pairs, function));
  }
  return values.low <= values.high ? values : (Interval){0, 0};
}

static bool is_followed(const Footprint *footprint, int coordinate, int dimensions) {
  for (int d = 0; d < dimensions; d++)
    if (footprint->sides[d].coordinate == coordinate)
      return true;
  return false;
}

/* Leaves in `multiple` and `residual` how dimension d follows a position, not yet a height. */
static void guess_side(const Group *group, Footprint *footprint, int d) {
  long weights[MAX_RANK] = {0};
  weights[d] = 1;
  Side *side = &footprint->sides[d];
  Interval touched = footprint_values(group, footprint, weights, 0, 0, false);
  *side = (Side){.coordinate = -1, .residual = touched, .held = touched};
  if (footprint->is_written || footprint->array->addressed_at)
    side->held = (Interval){0, footprint->array->layout.shape[d] - 1};
  if (footprint->array->addressed_at)
    return;
  long narrowest = interval_length(side->held);
  for (int c = footprint->is_written ? group_first_spatial(group) : 0; c < group->depth; c++) {
    long tried = 0;
    for_each (Reference, reference, footprint->references) {
      long slope = subscript_slope(group, reference, d, c);
      /* A statement on one row has no slope, but is placed at that row. */
      if (!slope || slope == tried || is_followed(footprint, c, d))
        continue;
      Interval residual = footprint_values(group, footprint, weights, tried = slope, c, false);
      if (interval_length(residual) < narrowest) {
        narrowest = interval_length(residual);
        *side =
            (Side){.coordinate = c, .multiple = slope, .residual = residual, .held = side->held};
      }
    }
  }
}

static Footprint *footprint_new(const Group *group, const DiskArray *array) {
  Footprint *footprint = arena_make(group->problem->arena, Footprint);
  *footprint = (Footprint){.array = array, .references = arena_list(group->problem->arena)};
  for_each (Reference, reference, array->references) {
    if (!reference->access->is_write)
      continue;
    footprint->is_written |= group_has(group, reference->fixed);
    footprint->follows_writer |= reference->fixed->index < group->first;
    footprint->precedes_writer |= reference->fixed->index >= group->end;
  }
  return footprint;
}

static void guess_sides(const Group *group, Footprint *footprint) {
  for (int d = 0; d < footprint->array->layout.rank; d++)
    guess_side(group, footprint, d);
}

static bool footprints_are_near(const Footprint *a, const Footprint *b) {
  for (int d = 0; d < a->array->layout.rank; d++) {
    const Side *ours = &a->sides[d], *theirs = &b->sides[d];
    if (ours->coordinate != theirs->coordinate || ours->multiple != theirs->multiple ||
        interval_length(interval_hull(ours->residual, theirs->residual)) >
            MAX(interval_length(ours->residual), interval_length(theirs->residual)) + NEAR)
      return false;
  }
  return true;
}

static void add_to_footprints(Group *group, const Reference *reference) {
  Footprint *own = footprint_new(group, reference->array);
  g_ptr_array_add(own->references, (void *)reference);
  bool has_one_footprint = own->is_written || own->array->addressed_at;
  if (!has_one_footprint)
    guess_sides(group, own);
  for_each (Footprint, footprint, group->footprints)
    if (footprint->array == own->array &&
        (has_one_footprint || footprints_are_near(footprint, own))) {
      g_ptr_array_add(footprint->references, (void *)reference);
      return;
    }
  g_ptr_array_add(group->footprints, own);
}

/* Theorem 2: in the skewed buffer y = Y x, the chain vectors are Y C. The skew is the one that
   makes y[d] move with the cut's height, so that the tile is a box there. */
static void follow_height(const Group *group, Footprint *footprint, const Side *guesses, int d) {
  Side *side = &footprint->sides[d];
  side->span = side->held;
  if (side->coordinate < 0 || !group->cuts[side->coordinate].exists) {
    side->coordinate = -1;
    return;
  }
  const Cut *cut = &group->cuts[side->coordinate];
  side->multiple *= cut->normal[side->coordinate];
  long weights[MAX_RANK] = {0};
  for (int e = 0; e < footprint->array->layout.rank; e++) {
    const Side *other = &guesses[e];
    if (e != d && other->coordinate >= 0)
      side->skew[e] = side->multiple * cut->normal[other->coordinate] / other->multiple;
    weights[e] = side->skew[e] + (e == d);
    side->span.low += MIN(side->skew[e] * other->held.low, side->skew[e] * other->held.high);
    side->span.high += MAX(side->skew[e] * other->held.low, side->skew[e] * other->held.high);
  }
  side->residual =
      footprint_values(group, footprint, weights, side->multiple, side->coordinate, true);
  if (footprint->is_written) /* the cells that a stride skips are copied too */
    side->residual.high = MAX(side->residual.high, side->residual.low + ABS(side->multiple) - 1);
}

static long ceiling_quotient(long a, long b) { return a / b + (a % b > 0); }

/* Every cell of a written array must pass through some tile, touched or not. */
static void cover(Cut *cut, const Side *side) {
  long size = ABS(side->multiple);
  Interval needed = {-ceiling_quotient(side->residual.low - side->span.low, size),
                     ceiling_quotient(side->span.high - side->residual.high, size)};
  if (side->multiple < 0)
    needed = (Interval){-needed.high, -needed.low};
  cut->heights = interval_hull(cut->heights, needed);
}

static bool is_overwritten(const Group *group, const Footprint *footprint) {
  const Layout *layout = &footprint->array->layout;
  if (group->timing != TIMING_NONE ||
      reads_old_values(group->problem, footprint->array, group->first, group->end))
    return false;
  g_autoptr(isl_set) rest =
      isl_set_nat_universe(isl_space_set_alloc(group->problem->ctx, 0, layout->rank));
  for (int d = 0; d < layout->rank; d++)
    rest = isl_set_upper_bound_val(rest, isl_dim_set, d,
                                   isl_val_int_from_si(group->problem->ctx, layout->shape[d] - 1));
  for_each (Reference, reference, footprint->references)
    if (reference->access->is_write && reference->access->is_certain)
      rest = isl_set_subtract(rest, isl_map_range(isl_map_copy(reference->cells)));
  return proven(isl_set_is_empty(rest));
}

void group_find_footprints(Group *group) {
  group->footprints = arena_list(group->problem->arena);
  for_each_in_group(fixed, group) for_each (Reference, reference, fixed->references)
      add_to_footprints(group, reference);
  for_each (Footprint, footprint, group->footprints) {
    guess_sides(group, footprint);
    Side guesses[MAX_RANK];
    memcpy(guesses, footprint->sides, sizeof guesses);
    for (int d = 0; d < footprint->array->layout.rank; d++) {
      follow_height(group, footprint, guesses, d);
      if (footprint->is_written && footprint->sides[d].coordinate >= 0)
        cover(&group->cuts[footprint->sides[d].coordinate], &footprint->sides[d]);
    }
    footprint->is_overwritten = footprint->is_written && is_overwritten(group, footprint);
  }
}

const Footprint *group_footprint_of(const Group *group, const Reference *reference) {
  for_each (Footprint, footprint, group->footprints)
    if (g_ptr_array_find(footprint->references, reference, NULL))
      return footprint;
  return NULL;
}

const Footprint *group_main_footprint(const Group *group) {
  const Footprint *largest = NULL;
  for_each (Footprint, footprint, group->footprints)
    if (footprint->is_written && (!largest || layout_bytes(&footprint->array->layout) >
                                                  layout_bytes(&largest->array->layout)))
      largest = footprint;
  return largest;
}
