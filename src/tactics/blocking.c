/* Matmuls. Their rows and columns are tiled. In each tile the core, the part of the sum that
   all its cells have, goes to a register kernel, and the ragged rest is scheduled as usual. */
#include "tactics/scheduler.h"
#include "transform/matmul.h"
#include "transform/verify.h"

enum { FEWEST_COLUMNS = 16, FEWEST_STEPS = 8, AMPLE_COLUMNS = 64 };

static bool moves_target(const Matmul *matmul, int iterator) {
  return proven(isl_multi_pw_aff_involves_dims(matmul->target->index, isl_dim_in, iterator, 1));
}

static bool is_sum(const Part *part, const Matmul *matmul, int iterator) {
  return part_is_free(part, iterator) && !moves_target(matmul, iterator);
}

static bool fits_kernel(const Part *part, int row, int column, Matmul *matmul) {
  const Statement *statement = part->piece.statement;
  if (!part_is_free(part, row) || !part_is_free(part, column) ||
      !matmul_find(statement, row, column, matmul))
    return false;
  long steps = 1;
  for (int d = 0; d < statement->depth; d++)
    if (is_sum(part, matmul, d))
      steps = MIN(steps * part_extent(part, d), UNBOUNDED);
  return steps >= FEWEST_STEPS && part_extent(part, row) >= KERNEL_ROWS &&
         part_extent(part, column) >= FEWEST_COLUMNS &&
         isl_set_n_basic_set(part->piece.domain) == 1;
}

/* Columns are best contiguous in the target, and both sides long. */
static bool find_matmul(const Part *part, Matmul *best) {
  int depth = part->piece.statement->depth;
  long highest = 0;
  for (int column = depth - 1; column >= 0 && part_free_count(part) >= 3; column--)
    for (int row = depth - 1; row >= 0; row--) {
      Matmul matmul;
      if (part->is_carved || subspace_has_iterator(&part->bounded, column) ||
          !fits_kernel(part, row, column, &matmul))
        continue;
      long score = MIN(part_extent(part, row), target_here()->tiles.product[0]) *
                   MIN(part_extent(part, column), AMPLE_COLUMNS) *
                   (access_stride(matmul.target, column) == STRIDE_UNIT ? 4 : 1);
      if (score > highest)
        *best = matmul;
      highest = MAX(highest, score);
    }
  return highest;
}

bool has_matmul(const Scheduler *scheduler, const Group *group) {
  Matmul matmul;
  return scheduler->tactics.enabled & TACTIC_KERNEL &&
         find_matmul(part_at(group, group_lead(group)), &matmul);
}

/* How a part lies in the tile: for its row and its column, the level that cuts it. */
typedef struct {
  Matmul matmul;
  int iterators[2];
  isl_aff *cut[2], *tile[2];
  int sizes[2];
  int margin; /* steps by which the core keeps clear of the ragged part */
} Placement;

/* The constraint as it stands at the tile's worst corner. */
static isl_aff *at_worst_corner(const Placement *placement, isl_aff *constraint) {
  isl_aff *worst = isl_aff_add_constant_si(isl_aff_copy(constraint), -placement->margin);
  for (int side = 0; side < 2; side++) {
    long slope = affine_coefficient(constraint, placement->iterators[side]) *
                 affine_coefficient(placement->cut[side], placement->iterators[side]);
    isl_aff *corner = isl_aff_add_constant_si(
        affine_times(isl_aff_copy(placement->tile[side]), placement->sizes[side]),
        slope < 0 ? placement->sizes[side] - 1 : 0);
    worst = isl_aff_add(
        worst, affine_times(isl_aff_sub(corner, isl_aff_copy(placement->cut[side])), slope));
  }
  return worst;
}

/* The constraints that tie a loop of the sum to the row or column, as functions that are >= 0. */
static GPtrArray *ragged_bounds(Scheduler *scheduler, const Part *part, const Matmul *matmul) {
  GPtrArray *bounds = arena_list(scheduler->arena);
  g_autoptr(isl_basic_set) shape =
      isl_basic_set_remove_divs(isl_set_simple_hull(isl_set_copy(part->piece.domain)));
  g_autoptr(isl_constraint_list) list = isl_basic_set_get_constraint_list(shape);
  for (int i = 0; i < isl_constraint_list_size(list); i++) {
    g_autoptr(isl_constraint) constraint = isl_constraint_list_get_at(list, i);
    isl_aff *function = own(scheduler, isl_aff, isl_constraint_get_aff(constraint));
    bool bounds_sum = false;
    for (int d = 0; d < part->piece.statement->depth; d++)
      bounds_sum |= is_sum(part, matmul, d) && affine_coefficient(function, d);
    if (bounds_sum &&
        (affine_coefficient(function, matmul->row) || affine_coefficient(function, matmul->column)))
      g_ptr_array_add(bounds, function);
  }
  return bounds;
}

static bool starts_sum(const Part *part, const Matmul *matmul, isl_aff *bound) {
  const Statement *statement = part->piece.statement;
  for (int d = 0; d < statement->depth; d++)
    if (is_sum(part, matmul, d) && affine_coefficient(bound, d))
      return affine_coefficient(bound, d) * statement->loops[d]->direction > 0;
  return false;
}

/* The head of the sum, its core and its tail. */
static GPtrArray *carve(Scheduler *scheduler, const Part *part, const Placement *placement) {
  GPtrArray *parts = arena_list(scheduler->arena);
  GPtrArray *bounds = ragged_bounds(scheduler, part, &placement->matmul);
  isl_set *domain = part->piece.domain;
  g_autoptr(isl_set) started = isl_set_copy(domain), core = isl_set_copy(domain);
  for_each (isl_aff, bound, bounds) {
    g_autoptr(isl_set) holds =
        isl_pw_aff_nonneg_set(isl_pw_aff_from_aff(at_worst_corner(placement, bound)));
    core = isl_set_intersect(core, isl_set_copy(holds));
    if (starts_sum(part, &placement->matmul, bound))
      started = isl_set_intersect(started, isl_set_copy(holds));
  }
  isl_set *stretches[] = {isl_set_subtract(isl_set_copy(domain), isl_set_copy(started)),
                          isl_set_copy(core),
                          isl_set_subtract(isl_set_copy(started), isl_set_copy(core))};
  for (int i = 0; i < 3; i++) {
    g_autoptr(isl_set) disjoint = isl_set_make_disjoint(stretches[i]);
    g_autoptr(isl_basic_set_list) list = isl_set_get_basic_set_list(disjoint);
    for (int b = 0; b < isl_basic_set_list_size(list); b++) {
      isl_set *convex =
          own(scheduler, isl_set, isl_set_from_basic_set(isl_basic_set_list_get_at(list, b)));
      if (isl_set_is_empty(convex) != isl_bool_false)
        continue;
      Part *stretch = part_new(scheduler, part, bounds->len ? convex : NULL);
      stretch->is_carved = true;
      stretch->is_core = i == 1;
      stretch->row = placement->matmul.row;
      stretch->column = placement->matmul.column;
      g_ptr_array_add(parts, stretch);
    }
  }
  return parts;
}

static int sole_iterator(isl_aff *value) {
  int found = -1;
  for (int d = 0; d < isl_aff_dim(value, isl_dim_in); d++)
    if (affine_coefficient(value, d))
      found = found == -1 && ABS(affine_coefficient(value, d)) == 1 ? d : -2;
  return found;
}

static bool find_placement(const Part *part, guint index, const Choice *choice,
                           const Axis *sides[2], Placement *placement) {
  for (int side = 0; side < 2; side++) {
    placement->tile[side] = placement->cut[side] = sides[side]->values[index];
    placement->sizes[side] = 1;
    placement->iterators[side] = sole_iterator(placement->cut[side]);
    for (const struct Level *level = choice->levels; level < choice->levels + choice->count;
         level++)
      if (level->confined == sides[side]->values) {
        placement->tile[side] = level->values[index];
        placement->sizes[side] = level->loop.tile;
      }
  }
  return placement->iterators[0] >= 0 && placement->iterators[1] >= 0 &&
         fits_kernel(part, placement->iterators[0], placement->iterators[1], &placement->matmul);
}

static void choose_blocks(Scheduler *scheduler, const Group *group, const Matmul *matmul,
                          const Axis *sides[2], Choice *choice) {
  const Tiles *tiles = &scheduler->target->tiles;
  int sizes[] = {tiles->product[0], tiles->product[1]};
  const Part *lead = part_at(group, group_lead(group));
  GPtrArray *bounds = ragged_bounds(scheduler, lead, matmul);
  bool cuts[] = {!subspace_has_iterator(&lead->bounded, matmul->row), sides[1]->is_forward};
  bool is_wavefront = cuts[0] && cuts[1] && !sides[0]->is_parallel && !sides[1]->is_parallel;
  for (int side = 0; side < 2; side++) {
    for_each (isl_aff, bound, bounds)
      if (affine_coefficient(bound, sides[side]->iterator))
        sizes[side] = tiles->ragged;
    sizes[side] = is_wavefront ? tiles->ragged : sizes[side];
  }
  Group now = *group;
  now.is_threaded |= choice->count && choice->levels[0].loop.is_threaded;
  if (is_wavefront) {
    choose_wavefront(scheduler, &now, choice, sides, sizes);
    return;
  }
  int first = !sides[0]->is_parallel;
  for (int i = 0; i < 2; i++)
    if (cuts[first ^ i])
      choose_tiles(scheduler, group, choice, sides[first ^ i], sizes[first ^ i])->is_threaded =
          !group->is_threaded && sides[first ^ i]->is_parallel;
}

static bool schedule_tile(Scheduler *scheduler, const Group *entered, const Choice *choice,
                          const Axis *sides[2], int margin) {
  const Group *tile = entered;
  for (guint i = entered->parts->len; i-- > 0;) {
    Placement placement = {.margin = margin};
    if (find_placement(part_at(entered, i), i, choice, sides, &placement))
      tile = group_split(scheduler, tile, i, carve(scheduler, part_at(entered, i), &placement));
  }
  if (schedule_group(scheduler, tile))
    return true;
  const Group *freed = group_without_updates(scheduler, tile, false);
  if (freed->edges->len == tile->edges->len || !schedule_group(scheduler, freed))
    return false;
  scheduler->plan->reorders_updates = true;
  return true;
}

bool schedule_blocked(Scheduler *scheduler, const Group *group) {
  Matmul matmul = {0};
  if (!has_matmul(scheduler, group))
    return false;
  Axes *axes = axes_find(scheduler, group);
  if (!find_matmul(part_at(group, axes->lead), &matmul)) /* the budget has run out */
    return false;
  const Axis *sides[] = {axis_of_iterator(axes, matmul.row), axis_of_iterator(axes, matmul.column)};
  Choice choice = {0};
  for (const Axis *axis = axes->axes; axis < axes->axes + axes->count; axis++) {
    if (moves_target(&matmul, axis->iterator) && !axis->is_forward && axis != sides[1])
      return false;
    if (moves_target(&matmul, axis->iterator) && axis != sides[0] && axis != sides[1])
      choose_points(&choice, axis)->is_threaded = !group->is_threaded && axis->is_parallel;
  }
  if (!sides[0] || !sides[1])
    return false;
  /* Columns may come free once the rows are tiled and the statements drawn apart. */
  bool waits = !sides[1]->is_forward;
  choose_blocks(scheduler, group, &matmul, sides, &choice);
  const Group *entered = group_enter(scheduler, group, &choice);
  if (waits)
    return choice.count && sides[0]->is_parallel && schedule_group(scheduler, entered);
  /* A sum that runs up to the diagonal inclusive may need the tile's own results for its last step.
   */
  return schedule_tile(scheduler, entered, &choice, sides, 0) ||
         schedule_tile(scheduler, entered, &choice, sides, 1);
}

bool schedule_kernel(Scheduler *scheduler, const Group *group) {
  const Part *part = part_at(group, 0);
  const Statement *statement = part->piece.statement;
  if (group->parts->len > 1)
    return false;
  Plan *plan = scheduler->plan;
  Piece *piece = plan_piece_new(plan, &part->piece);
  for (int i = -2; i < statement->depth; i++) {
    int d = i == -2 ? part->row : i == -1 ? part->column : i;
    if (i >= 0 && (d == part->row || d == part->column || !part_is_free(part, d)))
      continue;
    const Loop *origin = statement->loops[d];
    PlanLoop loop = {.name = origin->name, .origin = origin, .is_kernel = i == -2};
    piece_enter(plan, piece, plan_loop_new(plan, loop),
                i < 0 ? affine_variable(isl_set_get_space(statement->domain), d)
                      : statement_iterator(statement, d));
  }
  g_ptr_array_add(plan->pieces, piece);
  Nest nest = {plan->pieces->len - 1, plan->pieces->len, part->piece.depth};
  return nest_is_kernel(plan, nest) && plan_verify_nest(plan, nest, NULL);
}
