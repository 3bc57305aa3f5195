/* Divides the statements into groups. Neighbours share their passes where that costs less. A time
   loop either makes several steps in a pass, or has passes of its own for each step. */
#include "frontend/print.h"
#include "outofcore/tiling.h"

#include <math.h>

enum { PLANNING_BUDGET = 400000000 };

typedef struct {
  const Problem *problem;
  const Platform *platform;
  const TiledGroup *misfit; /* of the last statements that could not be planned */
  const Node *crowded;      /* or else this one had too many windows */
} Planner;

static const FixedStatement *statement_at(const Planner *planner, int index) {
  return planner->problem->statements->pdata[index];
}

static double total_seconds(const GPtrArray *stages) {
  double seconds = stages ? 0 : INFINITY;
  for (guint i = 0; stages && i < stages->len; i++)
    seconds += estimate_seconds(&((TiledGroup *)stages->pdata[i])->estimate);
  return seconds;
}

static GPtrArray *cheaper(GPtrArray *a, GPtrArray *b) {
  return total_seconds(b) < total_seconds(a) ? b : a;
}

/* A list of one tiled group, or NULL. */
static GPtrArray *plan_group(Planner *planner, int first, int end, Timing timing, Interval time) {
  const Group *group = group_new(planner->problem, first, end, timing, time);
  if (group->footprints->len > MAX_WINDOWS) {
    planner->crowded = group->leader->statement->node;
    return NULL;
  }
  TiledGroup *tiled = group_tile(group, planner->platform);
  if (tiled->estimate.memory_bytes > (double)planner->platform->memory) {
    const TiledGroup *other = planner->misfit;
    if (!other || other->group->first != first || other->group->end != end ||
        other->estimate.memory_bytes > tiled->estimate.memory_bytes)
      planner->misfit = tiled;
    return NULL;
  }
  GPtrArray *stages = arena_list(planner->problem->arena);
  g_ptr_array_add(stages, tiled);
  return stages;
}

/* The end of the shortest run of statements that nothing later has to come before. */
static int unit_end(const Planner *planner, int first, int end, bool within_step) {
  int last = first;
  for (int seen = -1; seen < last;) {
    seen = last;
    for_each (FixedDependence, dependence, planner->problem->dependences) {
      if (dependence->sink->index < first || dependence->sink->index > last ||
          dependence->source->index <= last || dependence->source->index >= end)
        continue;
      g_autoptr(isl_map) same_step = within_step ? isl_map_equate(isl_map_copy(dependence->pairs),
                                                                  isl_dim_in, 0, isl_dim_out, 0)
                                                 : NULL;
      if (!same_step || !proven(isl_map_is_empty(same_step)))
        last = dependence->source->index;
    }
  }
  return last + 1;
}

static bool share_time_loop(const Planner *planner, int first, int end) {
  const Statement *statement = statement_at(planner, first)->statement;
  return statements_common_depth(statement, statement_at(planner, end - 1)->statement) > 0 &&
         loop_is_time(planner->problem, statement->loops[0]);
}

/* As in a matrix product whose sum is its outer loop. */
static bool reads_along_time(const Planner *planner, int first, int end) {
  for (int i = first; i < end; i++)
    for_each (Reference, reference, statement_at(planner, i)->references)
      for (int d = 0; d < MAX_RANK; d++)
        if (reference->linear[d] && affine_coefficient(reference->linear[d], 0))
          return true;
  return false;
}

static GPtrArray *plan_in_turn(Planner *planner, int first, int end, const Interval *steps);

/* `steps` is the range of the time loop if these statements run once in each pass. */
static GPtrArray *plan_together(Planner *planner, int first, int end, const Interval *steps) {
  if (steps)
    return plan_group(planner, first, end, TIMING_STEPWISE, *steps);
  if (!share_time_loop(planner, first, end))
    return plan_group(planner, first, end, TIMING_NONE, (Interval){0});
  Interval time = EMPTY_INTERVAL;
  for (int i = first; i < end; i++) {
    const FixedStatement *fixed = statement_at(planner, i);
    time = interval_hull(time, values_of(fixed->domain, fixed_iterator(fixed, 0)));
  }
  GPtrArray *best = plan_group(planner, first, end, TIMING_SKEWED, time);
  if (reads_along_time(planner, first, end))
    best = cheaper(best, plan_group(planner, first, end, TIMING_NONE, (Interval){0}));
  GPtrArray *stepwise = plan_in_turn(planner, first, end, &time);
  for (guint i = 1; stepwise && i < stepwise->len; i++)
    ((TiledGroup *)stepwise->pdata[i])->stage.shares_passes = true;
  return cheaper(best, stepwise);
}

static GPtrArray *plan_in_turn(Planner *planner, int first, int end, const Interval *steps) {
  GPtrArray *done = arena_list(planner->problem->arena), *open = NULL;
  for (int start = first, next = first, stop; next < end; next = stop) {
    stop = unit_end(planner, next, end, steps);
    GPtrArray *alone = plan_together(planner, next, stop, steps);
    if (!alone)
      return NULL;
    GPtrArray *fused = open ? plan_together(planner, start, stop, steps) : NULL;
    if (fused && total_seconds(fused) <= total_seconds(open) + total_seconds(alone)) {
      open = fused;
      continue;
    }
    if (open)
      g_ptr_array_extend(done, open, NULL, NULL);
    open = alone;
    start = next;
  }
  if (open)
    g_ptr_array_extend(done, open, NULL, NULL);
  return done;
}

static const Footprint *largest_footprint(const TiledGroup *tiled) {
  const Footprint *largest = NULL;
  double most = 0;
  for_each (Footprint, footprint, tiled->group->footprints) {
    double bytes = (double)footprint->array->layout.element_bytes;
    for (int d = 0; d < footprint->array->layout.rank; d++)
      bytes *= (double)tiled->stage.windows[footprint_index].extents[d].length;
    largest = bytes > most ? footprint : largest;
    most = fmax(most, bytes);
  }
  return largest;
}

/* The reference that keeps a footprint from being cut along some long dimension, if it is not a
   dependence. Sets `cause` to why. */
static const Node *find_wide_reference(const TiledGroup *tiled, const Footprint *footprint,
                                       const char **cause) {
  enum { WIDE = 64 };
  *cause = "a pointer to it is used here";
  if (footprint->array->addressed_at)
    return footprint->array->addressed_at;
  *cause = "this subscript depends on data";
  for_each (Reference, reference, footprint->references)
    if (!reference->subscripts[0] && footprint->array->model->dimensions->len)
      return reference->access->node;
  *cause = "this touches cells far from the others that its iteration touches";
  const Window *window = &tiled->stage.windows[0];
  for_each (Footprint, other, tiled->group->footprints)
    window = other == footprint ? &tiled->stage.windows[other_index] : window;
  const Reference *last = footprint->references->pdata[0];
  for (int d = 0; d < footprint->array->layout.rank; d++)
    if (window->extents[d].length > WIDE && interval_length(footprint->sides[d].residual) > WIDE)
      return last->access->node;
  return NULL;
}

static bool refuse_misfit(const Planner *planner, GError **error) {
  const Problem *problem = planner->problem;
  const TiledGroup *tiled = planner->misfit;
  const Footprint *footprint = largest_footprint(tiled);
  g_autofree char *limit = g_strdup_printf("the smallest tile needs --memory %.0fK",
                                           ceil(tiled->estimate.memory_bytes / 1024));
  const char *cause, *name = footprint->array->variable->name;
  const Node *wide = find_wide_reference(tiled, footprint, &cause);
  const FixedDependence *dependence = tiled->group->blocker;
  if (dependence && dependence->from && !footprint->array->addressed_at &&
      dependence->from->subscripts[0] && dependence->to->subscripts[0]) {
    g_autofree char *from = expression_text(dependence->from->access->node, NULL, NULL);
    g_autofree char *to = expression_text(dependence->to->access->node, NULL, NULL);
    return problem_refuse(problem, dependence->to->access->node, error,
                          "the loops cannot be tiled to fit: the dependences between `%s` and `%s` "
                          "cross the cuts in both directions, so %s",
                          from, to, limit);
  }
  if (wide)
    return problem_refuse(problem, wide, error, "`%s` cannot be tiled to fit: %s, so %s", name,
                          cause, limit);
  return problem_refuse(problem, tiled->group->leader->statement->node, error,
                        "too little memory: %s", limit);
}

static long count_versions(const GPtrArray *stages, const DiskArray *array) {
  long versions = 0;
  for_each (TiledGroup, tiled, stages)
    for_each (Footprint, footprint, tiled->group->footprints)
      versions += footprint->array == array && footprint->is_written ? tiled->stage.counts[0] : 0;
  return versions;
}

/* Nobody sees the files between passes, so each may have the order that suits its tiles. */
static GPtrArray *choose_layouts(Planner *planner, GPtrArray *stages) {
  for_each (DiskArray, array, planner->problem->arrays) {
    if (array->layout.rank < 2 || count_versions(stages, array) < 2)
      continue;
    planner->platform->turns_working_files[array->index] = true;
    GPtrArray *turned = arena_list(planner->problem->arena);
    for_each (TiledGroup, tiled, stages) {
      TiledGroup *again = group_tile(tiled->group, planner->platform);
      again->stage.shares_passes = tiled->stage.shares_passes;
      g_ptr_array_add(turned, again);
      if (again->estimate.memory_bytes > (double)planner->platform->memory)
        again->estimate.io_seconds = INFINITY;
    }
    /* Turning costs the processor time that the model does not count. */
    if (total_seconds(turned) < 0.9 * total_seconds(stages))
      stages = turned;
    else
      planner->platform->turns_working_files[array->index] = false;
  }
  return stages;
}

static bool check_results(const JobPlan *job, GError **error) {
  const Problem *problem = job->problem;
  bool has_result = false;
  for_each (DiskArray, array, problem->arrays) {
    array->is_left_as_given |= array->is_result && !count_versions(job->stages, array);
    array->is_result &= !array->is_left_as_given;
    has_result |= array->is_result;
  }
  return has_result || problem_refuse(problem, problem->scop->first, error,
                                      "with these arguments the loops write nothing");
}

static bool check_order(JobPlan *job, GError **error) {
  const Problem *problem = job->problem;
  budget_start(problem->ctx, PLANNING_BUDGET);
  bool is_legal = job_verify_order(job);
  if (!budget_end(problem->ctx))
    return problem_refuse(problem, problem->scop->first, error,
                          "the tiles are too complex to verify within the budget");
  return is_legal || problem_refuse(problem, problem->scop->first, error,
                                    "the verifier rejects the planned tiles; please report this");
}

const JobPlan *job_plan_new(const Problem *problem, const Platform *platform, GError **error) {
  JobPlan *job = arena_make(problem->arena, JobPlan);
  *job = (JobPlan){.problem = problem, .platform = *platform};
  job->platform.turns_working_files =
      arena_keep(problem->arena, g_new0(bool, problem->arrays->len), g_free);
  Planner planner = {.problem = problem, .platform = &job->platform};
  budget_start(problem->ctx, PLANNING_BUDGET);
  GPtrArray *stages = plan_in_turn(&planner, 0, (int)problem->statements->len, NULL);
  if (!budget_end(problem->ctx)) {
    problem_refuse(problem, problem->scop->first, error,
                   "the loops are too complex to plan within the budget");
    return NULL;
  }
  if (!stages && planner.misfit)
    refuse_misfit(&planner, error);
  else if (!stages)
    problem_refuse(problem, planner.crowded, error,
                   "one tile would hold more than %d parts of arrays", MAX_WINDOWS);
  if (!stages)
    return NULL;
  job->stages = choose_layouts(&planner, stages);
  for_each (TiledGroup, tiled, job->stages)
    estimate_add(&job->total, &tiled->estimate);
  return check_results(job, error) && check_order(job, error) ? job : NULL;
}

double job_needed_bytes(const JobPlan *job) {
  double bytes = 0;
  for_each (DiskArray, array, job->problem->arrays)
    bytes += array->has_input ? (double)layout_bytes(&array->layout) : 0;
  return bytes;
}

bool job_reads_too_much(const JobPlan *job) {
  enum { NEGLIGIBLE_BYTES = 1 << 20 };
  return job->total.traffic.bytes_read > 1.5 * job_needed_bytes(job) + NEGLIGIBLE_BYTES;
}
