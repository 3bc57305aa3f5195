/* Chooses the traversal, the tile sizes and the time steps in a pass. The paper's heuristic gives
   the first guess; a local search on the cost model improves it, and tries the other traversals. */
#include "outofcore/tiling.h"

#include <math.h>

enum { MOST_CUTS_TRIED = 3, MOST_MOVES = 100 };

typedef struct {
  const Platform *platform;
  TiledGroup *trial;
  Tiling best, smallest;
  double best_seconds, least_memory;
  long units[MAX_DEPTH]; /* by coordinate: what a size is best a multiple of; or 0 */
} Search;

static long heights_on(const Search *search, const Tiling *tiling, int axis) {
  search->trial->tiling = *tiling;
  return tiled_heights(search->trial, axis);
}

static long whole_units(const Search *search, const Tiling *tiling, int axis, long size,
                        bool rounds_up) {
  int coordinate = tiling->coordinates[axis];
  long unit = coordinate < 0 ? 0 : search->units[coordinate];
  if (!unit || size < unit || size >= heights_on(search, tiling, axis))
    return size;
  return (size + (rounds_up ? unit - 1 : 0)) / unit * unit;
}

static bool has_whole_units(const Search *search, const Tiling *tiling) {
  for (int axis = 1; axis < tiling->axis_count; axis++)
    if (whole_units(search, tiling, axis, tiling->sizes[axis], false) != tiling->sizes[axis])
      return false;
  return true;
}

/* Infinite if it does not fit. */
static double try_tiling(Search *search, const Tiling *tiling) {
  TiledGroup *trial = search->trial;
  trial->tiling = *tiling;
  tiled_lay_out(trial);
  tiled_estimate(trial, search->platform);
  bool cuts_on_each_axis = true;
  for (int axis = 1; axis < tiling->axis_count; axis++)
    cuts_on_each_axis &= tiling->coordinates[axis] < 0 || trial->stage.counts[axis] > 1;
  if (cuts_on_each_axis && trial->estimate.memory_bytes < search->least_memory) {
    search->least_memory = trial->estimate.memory_bytes;
    search->smallest = *tiling;
  }
  if (trial->estimate.memory_bytes > (double)search->platform->memory)
    return INFINITY;
  double seconds = estimate_seconds(&trial->estimate);
  if (cuts_on_each_axis && has_whole_units(search, tiling) &&
      seconds < search->best_seconds * (1 - 1e-6)) {
    search->best_seconds = seconds;
    search->best = *tiling;
  }
  return seconds;
}

static long least_size(const Search *search, const Tiling *tiling, int axis) {
  int coordinate = tiling->coordinates[axis];
  return coordinate < 0 ? 1 : search->trial->group->cuts[coordinate].reach;
}

static long count_on(const Search *search, const Tiling *tiling, int axis) {
  return (heights_on(search, tiling, axis) - 1) / tiling->sizes[axis] + 1;
}

/* Equal tiles, so that the last is no sliver. */
static void divide_into(const Search *search, Tiling *tiling, int axis, long count) {
  long size = (heights_on(search, tiling, axis) - 1) / MAX(1, count) + 1;
  tiling->sizes[axis] =
      MAX(least_size(search, tiling, axis), whole_units(search, tiling, axis, size, true));
}

/* Makes the tiles as long on one axis as fits, but no longer than `most`. */
static double fit(Search *search, Tiling *tiling, int axis, long most) {
  long low = least_size(search, tiling, axis), high = MAX(low, most);
  while (low < high) {
    tiling->sizes[axis] = low + (high - low + 1) / 2;
    if (isfinite(try_tiling(search, tiling)))
      low = tiling->sizes[axis];
    else
      high = tiling->sizes[axis] - 1;
  }
  tiling->sizes[axis] =
      MAX(least_size(search, tiling, axis), whole_units(search, tiling, axis, low, false));
  long count = count_on(search, tiling, axis), ranks = axis == 1 ? search->platform->ranks : 1;
  divide_into(search, tiling, axis, (count + ranks - 1) / ranks * ranks);
  return try_tiling(search, tiling);
}

static int first_free_axis(const Search *search) {
  return search->trial->group->timing != TIMING_SKEWED;
}

/* Resizes one axis, alone or with another that gives up or takes over the memory. */
static bool try_move(Search *search, Tiling *tiling, double *seconds, int axis, double factor) {
  Tiling moved = *tiling;
  long unit = axis == 1 ? search->platform->ranks : 1;
  long rounds = (count_on(search, tiling, axis) + unit - 1) / unit;
  double scaled = (double)rounds * factor;
  divide_into(search, &moved, axis, unit * (long)(factor > 1 ? ceil(scaled) : floor(scaled)));
  double before = *seconds;
  for (int other = first_free_axis(search); other < tiling->axis_count; other++) {
    Tiling paired = moved;
    double cost = other == axis
                      ? try_tiling(search, &paired)
                      : fit(search, &paired, other,
                            MIN(heights_on(search, &paired, other), 2 * paired.sizes[other]));
    if (cost < *seconds * (1 - 1e-4)) {
      *seconds = cost;
      *tiling = paired;
    }
  }
  return *seconds < before;
}

static void improve(Search *search, Tiling tiling) {
  static const double factors[] = {2, 0.5, 1.2, 1 / 1.2};
  double seconds = try_tiling(search, &tiling);
  bool has_moved = isfinite(seconds);
  for (int moves = 0; has_moved && moves < MOST_MOVES; moves++) {
    has_moved = false;
    for (int axis = first_free_axis(search); axis < tiling.axis_count; axis++)
      for (size_t f = 0; f < G_N_ELEMENTS(factors); f++)
        has_moved |= try_move(search, &tiling, &seconds, axis, factors[f]);
  }
}

/* Halves the longest side until the tile fits. */
static bool shrink_to_fit(Search *search, Tiling *tiling) {
  while (!isfinite(try_tiling(search, tiling))) {
    int longest = 0;
    for (int axis = 1; axis < tiling->axis_count; axis++)
      if (tiling->sizes[axis] > least_size(search, tiling, axis) &&
          (!longest || tiling->sizes[axis] > tiling->sizes[longest]))
        longest = axis;
    if (!longest)
      return false;
    tiling->sizes[longest] =
        MAX(least_size(search, tiling, longest),
            whole_units(search, tiling, longest, tiling->sizes[longest] / 2, false));
  }
  return true;
}

/* The paper's section 4.2: with strips dealt along p1 each rank has one, n / p wide; along p2 the
   width balances the start-up costs against the wait for the pipeline. */
static void improve_from_parallel_sizes(Search *search, Tiling tiling) {
  const Costs *costs = &search->platform->costs;
  double ranks = search->platform->ranks, n = (double)heights_on(search, &tiling, 1);
  double element_seconds = sizeof(double) / costs->disk_bytes_per_second;
  const double widths[] = {ceil(n / ranks),
                           sqrt((n * costs->call_seconds + ranks * costs->message_seconds) /
                                (2 * ranks * element_seconds))};
  for (size_t i = 0; i < G_N_ELEMENTS(widths); i++) {
    tiling.sizes[1] = MAX(least_size(search, &tiling, 1), (long)fmin(n, widths[i]));
    fit(search, &tiling, 2, heights_on(search, &tiling, 2));
    improve(search, tiling);
  }
}

static void search_traversal(Search *search, Tiling tiling) {
  long steps = first_free_axis(search) ? 1 : heights_on(search, &tiling, 0);
  for (int saves = 0; saves <= (tiling.axis_count > 2); saves++) {
    tiling.saves_buffers = saves;
    /* Start from the most steps that fit at all, and from far fewer. */
    int starts = 0;
    for (long size = steps; size > 0 && starts < 3; size /= starts ? 8 : 2) {
      tiling.sizes[0] = size;
      for (int axis = 1; axis < tiling.axis_count; axis++)
        tiling.sizes[axis] = heights_on(search, &tiling, axis);
      if (!shrink_to_fit(search, &tiling))
        continue;
      starts++;
      improve(search, tiling);
      if (search->platform->ranks > 1 && tiling.axis_count == 3)
        improve_from_parallel_sizes(search, tiling);
    }
  }
}

static bool has_axis_for(const Tiling *tiling, int coordinate) {
  for (int axis = 0; axis < tiling->axis_count; axis++)
    if (tiling->coordinates[axis] == coordinate)
      return true;
  return false;
}

static bool moves_data(const Group *group, int coordinate) {
  for_each (Footprint, footprint, group->footprints)
    for (int d = 0; d < footprint->array->layout.rank; d++)
      if (footprint->sides[d].coordinate == coordinate)
        return true;
  return false;
}

/* Theorem 1: reordering the loops leaves U as it is, so every order of the axes is legal. */
static void search_traversals(Search *search, Tiling tiling, int more_axes) {
  const Group *group = search->trial->group;
  if (!more_axes)
    search_traversal(search, tiling);
  for (int c = 0; more_axes && c < group->depth; c++) {
    if (has_axis_for(&tiling, c) || !moves_data(group, c))
      continue;
    Tiling longer = tiling;
    longer.coordinates[longer.axis_count++] = c;
    search_traversals(search, longer, more_axes - 1);
  }
}

/* The paper's first two steps, in any number of dimensions: the tile is as thin as its chain
   vectors allow, and then grows along the file's contiguous dimensions until memory is full. */
static Tiling paper_tiling(Search *search, Tiling whole) {
  const Footprint *footprint = group_main_footprint(search->trial->group);
  Tiling tiling = whole;
  tiling.axis_count = 1;
  for (int i = 0; footprint && i < footprint->array->layout.rank; i++) {
    const Layout *layout = &footprint->array->layout;
    int coordinate = footprint->sides[layout->is_fortran ? layout->rank - 1 - i : i].coordinate;
    if (coordinate < 0)
      continue;
    tiling.coordinates[tiling.axis_count] = coordinate;
    tiling.sizes[tiling.axis_count] = least_size(search, &tiling, tiling.axis_count);
    tiling.axis_count++;
  }
  if (tiling.axis_count == 1)
    return whole;
  for (Tiling uncut = tiling; --uncut.axis_count > 1 && isfinite(try_tiling(search, &uncut));)
    tiling = uncut;
  int last = tiling.axis_count - 1;
  fit(search, &tiling, last, heights_on(search, &tiling, last));
  return tiling;
}

/* The optimizer cuts a matrix product into cache tiles, which threads share. A data tile holds
   whole ones, and pairs of columns, or a thread would wait at the end of each. */
static void find_units(Search *search) {
  const Statement *leader = search->trial->group->leader->statement;
  for_each (Piece, piece, search->trial->group->problem->optimized->pieces)
    for (int level = 0; piece->statement == leader && level + 1 < piece->depth; level++)
      for (int side = 0; piece->loops[level]->is_kernel && side < 2; side++)
        for (int outer = 0; outer < level; outer++) {
          const PlanLoop *loop = piece->loops[outer];
          if (loop->tile && loop->origin && loop->origin == piece->loops[level + side]->origin) {
            search->units[loop->origin->depth] = (long)loop->tile * (side + 1);
            search->trial->has_kernel = true;
          }
        }
}

TiledGroup *group_tile(const Group *group, const Platform *platform) {
  TiledGroup *tiled = arena_make(group->problem->arena, TiledGroup);
  tiled->group = group;
  Search search = {platform, tiled, .best_seconds = INFINITY, .least_memory = INFINITY};
  find_units(&search);
  Tiling whole = {2, {group_first_spatial(group) - 1, -1}, {1, 1}, false};
  search_traversal(&search, whole);
  tiled->first_guess = paper_tiling(&search, whole);
  tiled->first_guess_seconds = try_tiling(&search, &tiled->first_guess);
  improve(&search, tiled->first_guess);
  Tiling passes = whole;
  passes.axis_count = 1;
  for (int axes = 1; axes <= MOST_CUTS_TRIED; axes++)
    search_traversals(&search, passes, axes);
  try_tiling(&search, isfinite(search.best_seconds) ? &search.best : &search.smallest);
  return tiled;
}
