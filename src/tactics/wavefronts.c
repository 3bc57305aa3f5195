/* Nests in which every loop carries a dependence: stencils in time, sweeps, dynamic programs. */
#include "model/verdict.h"
#include "tactics/scheduler.h"

enum { SHORTEST_TILED = 24, SHORTEST_IN_LANES = 128, SWEEP_JAM = 8, SWEEP_LANES = 32 };

static bool make_band(Scheduler *scheduler, const Group *group, Axes *axes, int count) {
  for (int i = 0; i < count; i++)
    if (!axis_skew(scheduler, group, axes, i) || axes->axes[i].is_parallel)
      return false;
  return true;
}

/* Whether the iterator only picks one of a few planes, as in `a[t % 2][i]`. */
static bool only_picks_plane(const Access *access, int iterator) {
  enum { MOST_PLANES = 4 };
  g_autoptr(isl_set) cells = isl_map_range(isl_map_copy(access->relation)),
                     widths = set_widths(cells);
  for (int d = 0; access->index && d < isl_multi_pw_aff_size(access->index); d++) {
    g_autoptr(isl_pw_aff) subscript = isl_multi_pw_aff_get_at(access->index, d);
    if (isl_pw_aff_involves_dims(subscript, isl_dim_in, iterator, 1) &&
        set_largest(widths, d) >= MOST_PLANES)
      return false;
  }
  return access->index;
}

/* Whether some cell that the group writes moves with the axis. Along time, none does. */
static bool spreads_writes(const Group *group, const Axis *axis, int depth) {
  for_each (Part, part, group->parts)
    for_each (Access, access, part->piece.statement->accesses) {
      int iterator = moving_iterator(part, axis->values[part_index]);
      if (access->is_write && !access->array->is_temporary && part_free_count(part) >= depth &&
          iterator >= 0 && access_stride(access, iterator) != STRIDE_NONE &&
          !only_picks_plane(access, iterator))
        return true;
    }
  return false;
}

/* The first axis in space, skewed the other way; NULL if dependences within a step forbid that. */
static Axis *mirrored_axis(Scheduler *scheduler, const Group *group, const Axes *given) {
  Axes *axes = arena_keep(scheduler->arena, g_memdup2(given, sizeof *given), g_free);
  Axis *mirrored = &axes->axes[1];
  mirrored->values = values_sum(scheduler, group, mirrored->values, mirrored->values, -2);
  mirrored->is_forward = false;
  return axis_skew(scheduler, group, axes, 1) ? mirrored : NULL;
}

/* The bytes that the group's arrays have for each point of the grid. */
static long bytes_per_point(const Group *group, int rank) {
  g_autoptr(GHashTable) arrays = g_hash_table_new(NULL, NULL);
  long bytes = 0;
  for_each (Part, part, group->parts)
    for_each (Access, access, part->piece.statement->accesses) {
      int dimensions = (int)access->array->dimensions->len;
      if (dimensions >= rank && g_hash_table_add(arrays, access->array))
        bytes += MAX(access->place->type->bytes, 1) * (dimensions > rank ? 2 : 1);
    }
  return MAX(bytes, 1);
}

/* A tile of a line fits the first cache, and any other roughly the second: few of its steps span it
   all. Rows stay long, for vectors. */
static int row_size(const Scheduler *scheduler, const Group *group, const int *sizes, int count) {
  enum { SHORTEST = 512, LONGEST = 8192 };
  long cells = (count == 2 ? scheduler->target->l1_bytes : scheduler->target->l2_bytes * 3 / 2) /
               bytes_per_point(group, count - 1);
  for (int i = 1; i < count - 1; i++)
    cells /= sizes[i];
  return 1 << (g_bit_storage(CLAMP(cells, SHORTEST, LONGEST)) - 1);
}

/* A chain of integer operations is too short to be worth hiding. */
static bool has_floating_target(const Part *part) {
  for_each (Access, access, part->piece.statement->accesses)
    if (access->is_write && access->place->type->kind != TYPE_INTEGER)
      return true;
  return false;
}

static bool has_statement(const Group *group, const Statement *statement) {
  for_each (Part, part, group->parts)
    if (part->piece.statement == statement)
      return true;
  return false;
}

/* Whether a value passes from one iteration to a later one, along the axis as written. */
static bool passes_values(const Scheduler *scheduler, const Group *group, const Axes *axes,
                          int index, bool only_floating) {
  const Statement *lead = part_at(group, axes->lead)->piece.statement;
  for_each (Dependence, dependence, scheduler->scop->dependences)
    if (dependence->kind == DEPENDENCE_FLOW &&
        !(only_floating && dependence->source->place->type->kind == TYPE_INTEGER) &&
        has_statement(group, dependence->source->statement) &&
        has_statement(group, dependence->sink->statement) &&
        loop_carries(scheduler->scop, lead->loops[axes->axes[index].iterator], dependence))
      return true;
  return false;
}

/* Steps that only overwrite each other's results would, in step, fight over the same cells. */
static bool only_repeats(const Scheduler *scheduler, const Group *group, const Axes *axes) {
  return !spreads_writes(group, &axes->axes[0], axes->count) &&
         !passes_values(scheduler, group, axes, 0, false);
}

static int group_cost(const Group *group) {
  int cost = 0;
  for_each (Part, part, group->parts)
    cost += statement_cost(part->piece.statement);
  return cost;
}

/* Whether the rows of a recurrence should run in the lanes of vectors, each behind the one before.
 */
static bool suits_lanes(const Scheduler *scheduler, const Group *group, const Axes *axes) {
  enum { LEAST_COST = 16 }; /* below it, jammed rows hide the latency and copy nothing */
  const Part *lead = part_at(group, axes->lead);
  for_each (Part, part, group->parts)
    if (part_free_count(part) != 2)
      return false;
  return scheduler->tactics.enabled & TACTIC_VECTORIZE && axes->count == 2 &&
         part_extent(lead, axes->axes[0].iterator) >= SHORTEST_TILED &&
         part_extent(lead, axes->axes[1].iterator) >= SHORTEST_IN_LANES &&
         (!has_floating_target(lead) || group_cost(group) >= LEAST_COST) &&
         is_recurrence(group, axes, &axes->axes[1]) &&
         suits_transposition(group, &axes->axes[0], &axes->axes[1]);
}

static void delay_rows(Scheduler *scheduler, const Group *group, Axes *axes) {
  axes->axes[1].values =
      values_sum(scheduler, group, axes->axes[1].values, axes->axes[0].values, 1);
}

static void choose_lanes(Choice *choice, const Axes *axes) {
  choose_points(choice, &axes->axes[1]);
  choose_points(choice, &axes->axes[0])->is_vector = true;
}

bool choose_time_tiles(Scheduler *scheduler, const Group *group, Axes *given, Choice *choice) {
  const Tiles *tiles = &scheduler->target->tiles;
  Axes copy = *given, *axes = &copy;
  const Part *lead = part_at(group, axes->lead);
  int count = MIN(axes->count, 4);
  for (int i = 0; i < count; i++)
    if (subspace_has_iterator(&lead->bounded, axes->axes[i].iterator) ||
        (i > 0 && part_extent(lead, axes->axes[i].iterator) < SHORTEST_TILED))
      return false;
  bool is_time = !spreads_writes(group, &axes->axes[0], axes->count);
  if (count < 2 || has_temporary_arrays(group) || (!is_time && (count > 2 || group->is_threaded)) ||
      !spreads_writes(group, &axes->axes[1], axes->count) ||
      !make_band(scheduler, group, axes, count))
    return false;
  int sizes[4] = {tiles->sweep[0], tiles->sweep[1]};
  if (is_time) {
    memcpy(sizes, tiles->stencil[count], sizeof tiles->stencil[count]);
    sizes[count - 1] = row_size(scheduler, group, sizes, count);
  }
  if (part_extent(lead, axes->axes[1].iterator) < 2L * sizes[1])
    return false;
  bool has_lanes = !is_time && suits_lanes(scheduler, group, given);
  if (has_lanes)
    delay_rows(scheduler, group, axes);
  /* All the diamonds of a row can start at once, however few the steps are. */
  const Axis *mirrored = is_time ? mirrored_axis(scheduler, group, given) : NULL;
  if (mirrored) /* on a line, what counts is a diamond's mean width */
    sizes[0] = sizes[1] *= count == 2 ? 2 : 1;
  choose_wavefront(scheduler, group, choice,
                   (const Axis *[]){mirrored ? mirrored : &axes->axes[0], &axes->axes[1]}, sizes);
  for (int i = 2; i < count; i++)
    choose_tiles(scheduler, group, choice, &axes->axes[i], sizes[i]);
  if (has_lanes)
    choose_lanes(choice, axes);
  return true;
}

/* Whether a row needs the cell that the row before it makes in the same step. */
static bool has_neighbours_in_step(const Group *group, const Axes *axes) {
  for_each (Edge, edge, group->edges) {
    if (part_free_count(part_at(group, edge->from)) < 2 ||
        part_free_count(part_at(group, edge->to)) < 2)
      continue;
    g_autoptr(isl_set) pairs = isl_set_copy(edge->pairs);
    for (int i = 0; i < 2; i++) {
      isl_aff **values = axes->axes[i].values;
      isl_aff *distance = pairs_distance(edge->pairs, values[edge->from], values[edge->to]);
      pairs = isl_set_intersect(pairs, isl_set_from_basic_set(isl_aff_zero_basic_set(
                                           isl_aff_add_constant_si(distance, i - 1))));
    }
    if (isl_set_is_empty(pairs) == isl_bool_false)
      return true;
  }
  return false;
}

bool choose_rows_in_lanes(Scheduler *scheduler, const Group *group, Axes *given, Choice *choice) {
  Axes *axes = arena_keep(scheduler->arena, g_memdup2(given, sizeof *given), g_free);
  if (!suits_lanes(scheduler, group, given) || !make_band(scheduler, group, axes, 2))
    return false;
  const Axis *rows = &axes->axes[0];
  delay_rows(scheduler, group, axes);
  if (!subspace_has_iterator(&part_at(group, axes->lead)->bounded, rows->iterator))
    choose_tiles(scheduler, group, choice, rows, SWEEP_LANES);
  choose_lanes(choice, axes);
  return true;
}

/* Runs several rows of a recurrence together, each a step behind the one before. */
bool choose_skewed_rows(Scheduler *scheduler, const Group *group, Axes *given, Choice *choice) {
  enum { HEAVIEST_BODY = 60 };
  Axes copy = *given, *axes = &copy;
  if (axes->count != 2 || !passes_values(scheduler, group, axes, 1, true) ||
      only_repeats(scheduler, group, axes) || group_cost(group) > HEAVIEST_BODY ||
      !(scheduler->tactics.enabled & TACTIC_JAM) || !is_recurrence(group, axes, &axes->axes[1]) ||
      !make_band(scheduler, group, axes, 2))
    return false;
  Axis *rows = &axes->axes[0], *steps = &axes->axes[1];
  if (has_neighbours_in_step(group, axes))
    steps->values = values_sum(scheduler, group, steps->values, rows->values, 1);
  choose_points(choice, rows)->jam = SWEEP_JAM;
  choose_points(choice, steps);
  return true;
}
