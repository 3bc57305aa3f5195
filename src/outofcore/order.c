/* The order of a whole job as a Plan: passes, then tiles, then the loops as written. The verifier
   judges it like any other, and the code of a tile is made from its pieces. */
#include "outofcore/tiling.h"
#include "transform/verify.h"

static isl_aff *quotient(isl_aff *function, long divisor) {
  return isl_aff_floor(
      isl_aff_scale_down_val(function, isl_val_int_from_si(isl_aff_get_ctx(function), divisor)));
}

static isl_aff *height_from_lowest(const Group *group, const FixedStatement *fixed,
                                   int coordinate) {
  return isl_aff_add_constant_val(
      group_height(group, fixed, coordinate),
      isl_val_int_from_si(group->problem->ctx, -group->cuts[coordinate].heights.low));
}

/* The pass, for axis 0, or the tile in which an instance runs. */
static isl_aff *tile_along(const TiledGroup *tiled, const FixedStatement *fixed, int axis) {
  const Group *group = tiled->group;
  const Tiling *tiling = &tiled->tiling;
  int coordinate = tiling->coordinates[axis];
  if (coordinate < 0 || tiled->stage.counts[axis] == 1)
    return isl_aff_zero_on_domain_space(isl_set_get_space(fixed->domain));
  isl_aff *height = height_from_lowest(group, fixed, coordinate);
  if (axis > 0 && group->cuts[coordinate].time_skew) {
    isl_aff *step = isl_aff_mod_val(height_from_lowest(group, fixed, 0),
                                    isl_val_int_from_si(group->problem->ctx, tiling->sizes[0]));
    height = isl_aff_add(height, affine_times(step, group->cuts[coordinate].time_skew));
  }
  return quotient(height, tiling->sizes[axis]);
}

static void add_stage(Plan *plan, TiledGroup *tiled, PlanLoop *passes) {
  const Problem *problem = tiled->group->problem;
  PlanLoop *loops[MAX_AXES] = {passes};
  for (int axis = 1; axis < tiled->tiling.axis_count; axis++)
    loops[axis] = plan_loop_new(plan, (PlanLoop){.name = "tile"});
  tiled->pieces = arena_list(problem->arena);
  for_each_in_group(fixed, tiled->group) {
    const Statement *statement = fixed->statement;
    g_autoptr(isl_set) domain =
        isl_set_intersect_params(isl_set_copy(statement->domain), isl_set_copy(problem->values));
    Piece *piece = plan_piece_new(plan, &(Piece){.statement = statement, .domain = domain});
    for (int axis = 0; axis < tiled->tiling.axis_count; axis++)
      piece_enter(plan, piece, loops[axis],
                  isl_aff_align_params(tile_along(tiled, fixed, axis), isl_set_get_space(domain)));
    g_ptr_array_add(tiled->pieces, piece);
  }
  plan_append_as_written(plan, tiled->pieces);
}

/* A local temporary has one copy, which does not outlast a tile. */
static bool locals_stay_in_tiles(const JobPlan *job) {
  const Plan *plan = job->order;
  for_each (FixedDependence, dependence, job->problem->dependences) {
    if (dependence->from)
      continue;
    const Piece *source = plan_piece(plan, dependence->source->index),
                *sink = plan_piece(plan, dependence->sink->index);
    int levels = source->depth - source->statement->depth;
    if (pieces_common_depth(source, sink) < levels)
      return false;
    g_autoptr(isl_set) pairs = isl_map_wrap(
        isl_map_align_params(isl_map_copy(dependence->pairs), isl_set_get_space(source->domain)));
    for (int level = 0; level < levels; level++) {
      g_autoptr(isl_set) apart = isl_set_intersect(
          isl_set_copy(pairs), isl_pw_aff_non_zero_set(isl_pw_aff_from_aff(pairs_distance(
                                   pairs, source->values[level], sink->values[level]))));
      if (!proven(isl_set_is_empty(apart)))
        return false;
    }
  }
  return true;
}

bool job_verify_order(JobPlan *job) {
  const Problem *problem = job->problem;
  Plan *plan =
      arena_keep(problem->arena, plan_new(problem->as_stored, false), (GDestroyNotify)plan_free);
  job->order = plan;
  PlanLoop *passes = NULL;
  for_each (TiledGroup, tiled, job->stages) {
    if (!tiled->stage.shares_passes)
      passes = plan_loop_new(plan, (PlanLoop){.name = "pass"});
    add_stage(plan, tiled, passes);
  }
  return plan_verify(plan, NULL) && locals_stay_in_tiles(job);
}
