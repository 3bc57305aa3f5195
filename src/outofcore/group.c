/* Gives a group's statements common coordinates, and finds the least skew and shifts that make a
   cut across each coordinate legal. */
#include "outofcore/group.h"

enum { LARGEST_SKEW = 16, LARGEST_TIME_SKEW = 64 };

/* The differences in position between dependent instances of two statements. */
typedef struct {
  const FixedDependence *dependence; /* the first of them */
  isl_set *distances;
} DistanceSet;

static int sole_iterator(isl_aff *function) {
  int found = -1;
  for (int i = 0; i < isl_aff_dim(function, isl_dim_in); i++)
    if (affine_coefficient(function, i)) {
      if (found >= 0)
        return -1;
      found = i;
    }
  return found;
}

long subscript_slope(const Group *group, const Reference *reference, int d, int coordinate) {
  isl_aff *position = group_position(group, reference->fixed, coordinate);
  int iterator = position && reference->linear[d] ? sole_iterator(position) : -1;
  return iterator < 0 ? 0
                      : affine_coefficient(reference->linear[d], iterator) /
                            affine_coefficient(position, iterator);
}

static long constant_term(isl_aff *function) {
  long value = 0;
  value_to_long(isl_aff_get_constant_val(function), &value);
  return value;
}

static isl_aff *plus(isl_aff *function, long constant) {
  return isl_aff_add_constant_val(function,
                                  isl_val_int_from_si(isl_aff_get_ctx(function), constant));
}

static isl_aff *position_by_loop(const Group *group, const FixedStatement *fixed, int coordinate) {
  for_each_in_group(other, group) {
    isl_aff *known = group_position(group, other, coordinate);
    int iterator = known ? sole_iterator(known) : -1;
    if (iterator >= 0 && iterator < statements_common_depth(fixed->statement, other->statement))
      return plus(affine_times(affine_variable(isl_set_get_space(fixed->domain), iterator),
                               affine_coefficient(known, iterator)),
                  constant_term(known));
  }
  return NULL;
}

/* The position at which `placed` names the same subscript d as `reference`. */
static isl_aff *position_of_same_cell(const Group *group, const Reference *reference,
                                      const Reference *placed, int d, int coordinate) {
  long slope = subscript_slope(group, placed, d, coordinate);
  if (!slope || !reference->linear[d] || sole_iterator(placed->linear[d]) < 0)
    return NULL;
  long offset = constant_term(placed->linear[d]) -
                slope * constant_term(group_position(group, placed->fixed, coordinate));
  long constant = (constant_term(reference->linear[d]) - offset) / slope;
  isl_aff *position = isl_aff_set_constant_si(isl_aff_copy(reference->linear[d]), 0);
  position = isl_aff_scale_down_ui(affine_times(position, slope > 0 ? 1 : -1), ABS(slope));
  g_autoptr(isl_val) denominator = isl_aff_get_denominator_val(position);
  return proven(isl_val_is_one(denominator)) ? plus(position, constant) : isl_aff_free(position);
}

/* A statement is best placed where the data that it shares is: written data before any other. */
static isl_aff *position_by_array(const Group *group, const FixedStatement *fixed, int coordinate) {
  isl_aff *best = NULL;
  double least = G_MAXDOUBLE;
  for_each (Reference, reference, fixed->references)
    for_each (Reference, placed, reference->array->references)
      for (int d = 0; group_has(group, placed->fixed) && d < placed->array->layout.rank; d++) {
        isl_aff *position = position_of_same_cell(group, reference, placed, d, coordinate);
        if (!position)
          continue;
        bool is_dependence = reference->access->is_write || placed->access->is_write;
        double offset = (double)ABS(constant_term(position));
        double badness =
            2 * !is_dependence + proven(isl_aff_is_cst(position)) + offset / (offset + 1);
        isl_aff_free(badness < least ? best : position);
        best = badness < least ? position : best;
        least = MIN(least, badness);
      }
  return best;
}

/* A statement that shares nothing goes by its loop at the same depth, if that is still free. */
static isl_aff *position_by_depth(const Group *group, const FixedStatement *fixed, int coordinate) {
  bool is_free = coordinate < fixed->statement->depth;
  for (int c = 0; is_free && c < group->depth; c++)
    is_free = !group_position(group, fixed, c) ||
              !affine_coefficient(group_position(group, fixed, c), coordinate);
  isl_space *space = isl_set_get_space(fixed->domain);
  return is_free ? affine_variable(space, coordinate) : isl_aff_zero_on_domain_space(space);
}

typedef isl_aff *Placing(const Group *group, const FixedStatement *fixed, int coordinate);

/* True if it placed anything. */
static bool place_by(Group *group, Placing *placing) {
  bool has_placed = false;
  for_each_in_group(fixed, group) for (int c = 0; c < group->depth; c++) {
    isl_aff *position = group_position(group, fixed, c) ? NULL : placing(group, fixed, c);
    if (position)
      group->positions[fixed->index - group->first][c] =
          arena_own(group->problem->arena, isl_aff, position);
    has_placed |= position != NULL;
  }
  return has_placed;
}

static void find_positions(Group *group) {
  Arena *arena = group->problem->arena;
  group->positions =
      arena_keep(arena, g_malloc0_n(group->end - group->first, sizeof *group->positions), g_free);
  const FixedStatement *leader = group->problem->statements->pdata[group->first];
  for_each_in_group(fixed, group) if (fixed->statement->depth > leader->statement->depth ||
                                      (fixed->statement->depth == leader->statement->depth &&
                                       fixed->instances > leader->instances)) leader = fixed;
  group->leader = leader;
  group->depth = leader->statement->depth;
  for (int c = 0; c < group->depth; c++)
    group->positions[leader->index - group->first][c] =
        arena_own(arena, isl_aff, fixed_iterator(leader, c));
  while (place_by(group, position_by_loop) || place_by(group, position_by_array))
    continue;
  place_by(group, position_by_depth);
}

static isl_map *position_map(const Group *group, const FixedStatement *fixed) {
  isl_map *map = isl_map_from_domain(isl_set_universe(isl_set_get_space(fixed->domain)));
  for (int c = 0; c < group->depth; c++)
    map = isl_map_flat_range_product(
        map, isl_map_from_aff(isl_aff_copy(group_position(group, fixed, c))));
  return map;
}

static isl_set *dependence_distances(const Group *group, const FixedDependence *dependence) {
  isl_map *pairs =
      isl_map_apply_range(isl_map_copy(dependence->pairs), position_map(group, dependence->sink));
  isl_set *distances =
      isl_map_deltas(isl_map_apply_domain(pairs, position_map(group, dependence->source)));
  return group->timing == TIMING_STEPWISE ? isl_set_fix_si(distances, isl_dim_set, 0, 0)
                                          : distances;
}

static GPtrArray *find_distance_sets(const Group *group) {
  Arena *arena = group->problem->arena;
  GPtrArray *sets = arena_list(arena);
  for_each (FixedDependence, dependence, group->problem->dependences) {
    if (!group_has(group, dependence->source) || !group_has(group, dependence->sink))
      continue;
    DistanceSet *same = NULL;
    for_each (DistanceSet, set, sets)
      if (set->dependence->source == dependence->source &&
          set->dependence->sink == dependence->sink &&
          !set->dependence->from == !dependence->from &&
          (!dependence->from || set->dependence->from->array == dependence->from->array))
        same = set;
    if (!same) {
      g_ptr_array_add(sets, same = arena_make(arena, DistanceSet));
      *same = (DistanceSet){dependence, dependence_distances(group, dependence)};
    } else {
      same->distances = isl_set_union(same->distances, dependence_distances(group, dependence));
    }
  }
  for_each (DistanceSet, set, sets)
    set->distances = arena_own(arena, isl_set, isl_set_coalesce(set->distances));
  return sets;
}

/* The least normal . distance, of those that are zero in the coordinates before `level`. */
static long least_advance(const Group *group, const DistanceSet *set, const Cut *cut, int level) {
  g_autoptr(isl_set) distances = isl_set_copy(set->distances);
  g_autoptr(isl_aff) advance = isl_aff_zero_on_domain_space(isl_set_get_space(distances));
  for (int c = 0; c < group->depth; c++) {
    advance = isl_aff_set_coefficient_si(advance, isl_dim_in, c, (int)cut->normal[c]);
    if (c < level)
      distances = isl_set_fix_si(distances, isl_dim_set, c, 0);
  }
  long least;
  return value_to_long(isl_set_min_val(distances, advance), &least) ? least
         : proven(isl_set_is_empty(distances))                      ? EMPTY_INTERVAL.low
                                                                    : G_MININT32;
}

/* Delays sinks until no dependence goes backwards, as Bellman and Ford find longest paths. Returns
   a set on a cycle for which that is impossible, or NULL. */
static const DistanceSet *find_shifts(const Group *group, const GPtrArray *sets, Cut *cut,
                                      int level) {
  int count = group->end - group->first;
  g_autofree long *advances = g_new(long, sets->len + 1);
  for_each (DistanceSet, set, sets) {
    advances[set_index] = least_advance(group, set, cut, level);
    if (advances[set_index] < 0 && set->dependence->source == set->dependence->sink)
      return set;
  }
  memset(cut->shifts, 0, count * sizeof(long));
  const DistanceSet *violated = NULL;
  for (int round = 0; round == 0 || (violated && round <= count); round++) {
    violated = NULL;
    for_each (DistanceSet, set, sets) {
      long needed =
          cut->shifts[set->dependence->source->index - group->first] - advances[set_index];
      long *shift = &cut->shifts[set->dependence->sink->index - group->first];
      violated = *shift < needed ? set : violated;
      *shift = MAX(*shift, needed);
    }
  }
  return violated;
}

/* The paper's third step, e >= max(-u2 / u1), from the nearest coordinate outwards. It holds for
   anti and output dependences too, and e is 0 where rectangles are legal. */
static const DistanceSet *find_skews(const Group *group, const GPtrArray *sets, int coordinate,
                                     int sign, Cut *cut) {
  memset(cut->normal, 0, sizeof cut->normal);
  cut->normal[coordinate] = sign;
  const DistanceSet *violated = find_shifts(group, sets, cut, coordinate);
  for (int c = coordinate - 1; !violated && c >= (group->timing == TIMING_STEPWISE); c--) {
    long most = c < group_first_spatial(group) ? LARGEST_TIME_SKEW : LARGEST_SKEW;
    while ((violated = find_shifts(group, sets, cut, c)) && cut->normal[c] < most)
      cut->normal[c]++;
  }
  return violated;
}

isl_aff *group_height(const Group *group, const FixedStatement *fixed, int coordinate) {
  const Cut *cut = &group->cuts[coordinate];
  isl_aff *height = isl_aff_zero_on_domain_space(isl_set_get_space(fixed->domain));
  for (int c = 0; c <= coordinate; c++)
    height = isl_aff_add(
        height, affine_times(isl_aff_copy(group_position(group, fixed, c)), cut->normal[c]));
  return plus(height, cut->shifts[fixed->index - group->first]);
}

static void find_cut(Group *group, const GPtrArray *sets, int coordinate) {
  Cut *cut = &group->cuts[coordinate];
  const DistanceSet *violated = find_skews(group, sets, coordinate, 1, cut);
  cut->exists = !violated || !find_skews(group, sets, coordinate, -1, cut);
  if (!cut->exists) {
    group->blocker = group->blocker ? group->blocker : violated->dependence;
    return;
  }
  if (group->timing == TIMING_SKEWED) {
    cut->time_skew = cut->normal[0];
    cut->normal[0] = 0;
  }
  cut->heights = EMPTY_INTERVAL;
  for_each_in_group(fixed, group) cut->heights =
      interval_hull(cut->heights, values_of(fixed->domain, group_height(group, fixed, coordinate)));
}

Group *group_new(const Problem *problem, int first, int end, Timing timing, Interval time) {
  Group *group = arena_make(problem->arena, Group);
  *group = (Group){.problem = problem, .first = first, .end = end, .timing = timing};
  find_positions(group);
  const GPtrArray *sets = find_distance_sets(group);
  for (int c = 0; c < group->depth; c++) {
    Cut *cut = &group->cuts[c];
    cut->shifts = arena_keep(problem->arena, g_new0(long, end - first), g_free);
    cut->reach = 1;
    if (c >= group_first_spatial(group))
      find_cut(group, sets, c);
    else
      *cut =
          (Cut){.exists = true, .normal = {1}, .shifts = cut->shifts, .heights = time, .reach = 1};
  }
  group_find_footprints(group);
  group_find_chains(group);
  return group;
}
