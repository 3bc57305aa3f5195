/* Divides the statements into groups. Neighbours share their passes where that costs less. A time
   loop either makes several steps in a pass, or has passes of its own for each step. */
#include "frontend/print.h"
#include "outofcore/tiling.h"

#include <math.h>

enum { PLANNING_BUDGET = 400000000 };

typedef struct {
  const Problem *problem;
  const Platform *platform;
  const Sweep *misfit; /* of the last statements that could not be planned */
  const Node *crowded; /* or else this one had too many windows */
} Planner;

static const Work *work_at(const Planner *planner, int index) {
  return planner->problem->works->pdata[index];
}

static double route_seconds(const GPtrArray *sweeps) {
  double seconds = sweeps ? 0 : INFINITY;
  for (guint i = 0; sweeps && i < sweeps->len; i++)
    seconds += estimate_seconds(&((Sweep *)sweeps->pdata[i])->estimate);
  return seconds;
}

static GPtrArray *cheaper(GPtrArray *a, GPtrArray *b) {
  return route_seconds(b) < route_seconds(a) ? b : a;
}

/* A list of one sweep, or NULL. */
static GPtrArray *plan_group(Planner *planner, int first, int end, Timing timing, Interval time) {
  const Group *group = group_new(planner->problem, first, end, timing, time);
  if (group->frames->len > MAX_WINDOWS) {
    planner->crowded = group->leader->statement->node;
    return NULL;
  }
  Sweep *sweep = sweep_plan(group, planner->platform);
  if (sweep->estimate.memory_bytes > (double)planner->platform->memory) {
    const Sweep *other = planner->misfit;
    if (!other || other->group->first != first || other->group->end != end ||
        other->estimate.memory_bytes > sweep->estimate.memory_bytes)
      planner->misfit = sweep;
    return NULL;
  }
  GPtrArray *sweeps = arena_list(planner->problem->arena);
  g_ptr_array_add(sweeps, sweep);
  return sweeps;
}

/* The end of the shortest run of statements that nothing later has to come before. */
static int unit_end(const Planner *planner, int first, int end, bool within_step) {
  int last = first;
  for (int seen = -1; seen < last;) {
    seen = last;
    for_each (Link, link, planner->problem->links) {
      if (link->sink->index < first || link->sink->index > last || link->source->index <= last ||
          link->source->index >= end)
        continue;
      g_autoptr(isl_map) same_step =
          within_step ? isl_map_equate(isl_map_copy(link->pairs), isl_dim_in, 0, isl_dim_out, 0)
                      : NULL;
      if (!same_step || !proven(isl_map_is_empty(same_step)))
        last = link->source->index;
    }
  }
  return last + 1;
}

static bool share_time_loop(const Planner *planner, int first, int end) {
  const Statement *statement = work_at(planner, first)->statement;
  return statements_common_depth(statement, work_at(planner, end - 1)->statement) > 0 &&
         loop_is_time(planner->problem, statement->loops[0]);
}

/* As in a matrix product whose sum is its outer loop. */
static bool reads_along_time(const Planner *planner, int first, int end) {
  for (int i = first; i < end; i++)
    for_each (Reference, reference, work_at(planner, i)->references)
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
    const Work *work = work_at(planner, i);
    time = interval_hull(time, values_of(work->domain, work_iterator(work, 0)));
  }
  GPtrArray *best = plan_group(planner, first, end, TIMING_SKEWED, time);
  if (reads_along_time(planner, first, end))
    best = cheaper(best, plan_group(planner, first, end, TIMING_NONE, (Interval){0}));
  GPtrArray *stepwise = plan_in_turn(planner, first, end, &time);
  for (guint i = 1; stepwise && i < stepwise->len; i++)
    ((Sweep *)stepwise->pdata[i])->stage.shares_passes = true;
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
    if (fused && route_seconds(fused) <= route_seconds(open) + route_seconds(alone)) {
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

static const Frame *largest_frame(const Sweep *sweep) {
  const Frame *largest = NULL;
  double most = 0;
  for_each (Frame, frame, sweep->group->frames) {
    double bytes = (double)frame->array->layout.element_bytes;
    for (int d = 0; d < frame->array->layout.rank; d++)
      bytes *= (double)sweep->stage.windows[frame_index].extents[d].length;
    largest = bytes > most ? frame : largest;
    most = fmax(most, bytes);
  }
  return largest;
}

/* The reference that keeps a frame from being cut along some long dimension, if it is not a
   dependence. Sets `cause` to why. */
static const Node *find_wide_reference(const Sweep *sweep, const Frame *frame, const char **cause) {
  enum { WIDE = 64 };
  *cause = "a pointer to it is used here";
  if (frame->array->addressed_at)
    return frame->array->addressed_at;
  *cause = "this subscript depends on data";
  for_each (Reference, reference, frame->references)
    if (!reference->subscripts[0] && frame->array->model->dimensions->len)
      return reference->access->node;
  *cause = "this touches cells far from the others that its iteration touches";
  const Window *window = &sweep->stage.windows[0];
  for_each (Frame, other, sweep->group->frames)
    window = other == frame ? &sweep->stage.windows[other_index] : window;
  const Reference *last = frame->references->pdata[0];
  for (int d = 0; d < frame->array->layout.rank; d++)
    if (window->extents[d].length > WIDE && interval_length(frame->sides[d].residual) > WIDE)
      return last->access->node;
  return NULL;
}

static bool refuse_misfit(const Planner *planner, GError **error) {
  const Problem *problem = planner->problem;
  const Sweep *sweep = planner->misfit;
  const Frame *frame = largest_frame(sweep);
  g_autofree char *limit = g_strdup_printf("the smallest tile needs --memory %.0fK",
                                           ceil(sweep->estimate.memory_bytes / 1024));
  const char *cause, *name = frame->array->variable->name;
  const Node *wide = find_wide_reference(sweep, frame, &cause);
  const Link *link = sweep->group->blocker;
  if (link && link->from && !frame->array->addressed_at && link->from->subscripts[0] &&
      link->to->subscripts[0]) {
    g_autofree char *from = expression_text(link->from->access->node, NULL, NULL);
    g_autofree char *to = expression_text(link->to->access->node, NULL, NULL);
    return problem_refuse(problem, link->to->access->node, error,
                          "the loops cannot be tiled to fit: the dependences between `%s` and `%s` "
                          "cross the cuts in both directions, so %s",
                          from, to, limit);
  }
  if (wide)
    return problem_refuse(problem, wide, error, "`%s` cannot be tiled to fit: %s, so %s", name,
                          cause, limit);
  return problem_refuse(problem, sweep->group->leader->statement->node, error,
                        "too little memory: %s", limit);
}

static long count_versions(const GPtrArray *sweeps, const DiskArray *array) {
  long versions = 0;
  for_each (Sweep, sweep, sweeps)
    for_each (Frame, frame, sweep->group->frames)
      versions += frame->array == array && frame->is_written ? sweep->stage.counts[0] : 0;
  return versions;
}

/* Nobody sees the files between passes, so each may have the order that suits its tiles. */
static GPtrArray *choose_layouts(Planner *planner, GPtrArray *sweeps) {
  for_each (DiskArray, array, planner->problem->arrays) {
    if (array->layout.rank < 2 || count_versions(sweeps, array) < 2)
      continue;
    planner->platform->turns_working_files[array->index] = true;
    GPtrArray *turned = arena_list(planner->problem->arena);
    for_each (Sweep, sweep, sweeps) {
      Sweep *again = sweep_plan(sweep->group, planner->platform);
      again->stage.shares_passes = sweep->stage.shares_passes;
      g_ptr_array_add(turned, again);
      if (again->estimate.memory_bytes > (double)planner->platform->memory)
        again->estimate.io_seconds = INFINITY;
    }
    /* Turning costs the processor time that the model does not count. */
    if (route_seconds(turned) < 0.9 * route_seconds(sweeps))
      sweeps = turned;
    else
      planner->platform->turns_working_files[array->index] = false;
  }
  return sweeps;
}

static bool check_results(const Itinerary *itinerary, GError **error) {
  const Problem *problem = itinerary->problem;
  for_each (DiskArray, array, problem->arrays)
    if (array->is_result && count_versions(itinerary->sweeps, array))
      return true;
  return problem_refuse(problem, problem->scop->first, error,
                        "with these arguments the loops write nothing");
}

const Itinerary *itinerary_plan(const Problem *problem, const Platform *platform, GError **error) {
  Itinerary *itinerary = arena_make(problem->arena, Itinerary);
  *itinerary = (Itinerary){.problem = problem, .platform = *platform};
  itinerary->platform.turns_working_files =
      arena_keep(problem->arena, g_new0(bool, problem->arrays->len), g_free);
  Planner planner = {.problem = problem, .platform = &itinerary->platform};
  budget_start(problem->ctx, PLANNING_BUDGET);
  GPtrArray *sweeps = plan_in_turn(&planner, 0, (int)problem->works->len, NULL);
  if (!budget_end(problem->ctx)) {
    problem_refuse(problem, problem->scop->first, error,
                   "the loops are too complex to plan within the budget");
    return NULL;
  }
  if (!sweeps && planner.misfit)
    refuse_misfit(&planner, error);
  else if (!sweeps)
    problem_refuse(problem, planner.crowded, error,
                   "one tile would hold more than %d parts of arrays", MAX_WINDOWS);
  if (!sweeps)
    return NULL;
  itinerary->sweeps = choose_layouts(&planner, sweeps);
  for_each (Sweep, sweep, itinerary->sweeps)
    estimate_add(&itinerary->total, &sweep->estimate);
  return check_results(itinerary, error) ? itinerary : NULL;
}
