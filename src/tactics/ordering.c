/* Chooses a cluster's next loop. The cheapest axis is kept for last; threads take the outermost
   parallel one; short constant loops go innermost, to be unrolled. */
#include "model/verdict.h"
#include "tactics/scheduler.h"

enum { FEWEST_FOR_THREADS = 8, MAX_UNROLLED = 64 };

typedef struct {
  Scheduler *scheduler;
  const Tiles *tiles;
  const Group *group;
  Axes *axes;
  const Part *lead;
  bool is_tiny[MAX_DEPTH];
  int long_count;
  const Axis *inner; /* NULL if all are tiny */
  bool is_transposed;
} Situation;

static bool uses(const Situation *at, Tactic tactic) {
  return at->scheduler->tactics.enabled & tactic;
}

/* Independent rows, each a recurrence, go into lanes. Mere sums would not repay the copying. */
static bool runs_rows_in_lanes(const Situation *at) {
  const Axis *rows = at->axes->axes, *steps = rows + 1;
  bool only_sums = true;
  for_each (Part, part, at->group->parts)
    for_each (Access, access, part->piece.statement->accesses)
      only_sums &= part_free_count(part) < 2 || !access->is_write || access->update;
  return uses(at, TACTIC_VECTORIZE) && uses(at, TACTIC_TILE) && at->axes->count == 2 &&
         at->long_count == 2 && at->inner == steps && rows->is_parallel && steps->is_forward &&
         !only_sums && part_extent(at->lead, rows->iterator) >= at->tiles->narrow_strip &&
         part_extent(at->lead, steps->iterator) >= at->tiles->narrow_strip &&
         is_recurrence(at->group, at->axes, steps) && suits_transposition(at->group, rows, steps);
}

static void find_inner(Situation *at) {
  long copies = at->group->parts->len;
  for (int i = at->axes->count - 1; i >= 0; i--) {
    int iterator = at->axes->axes[i].iterator;
    long more = copies * part_extent(at->lead, iterator);
    at->is_tiny[i] = part_is_tiny(at->lead, iterator) && more <= MAX_UNROLLED &&
                     !at->lead->piece.statement->inner_depth;
    copies = at->is_tiny[i] ? more : copies;
    at->long_count += !at->is_tiny[i];
  }
  double least = G_MAXDOUBLE;
  for (int i = at->axes->count - 1; i >= 0; i--) {
    const Axis *axis = &at->axes->axes[i];
    double cost = at->is_tiny[i]        ? G_MAXDOUBLE
                  : at->long_count == 1 ? 0
                                        : inner_cost(at->group, at->axes, axis);
    if (cost < least)
      at->inner = axis;
    least = MIN(least, cost);
  }
  at->is_transposed = runs_rows_in_lanes(at);
  at->inner = at->is_transposed ? at->axes->axes : at->inner;
}

static bool is_uncut(const Situation *at, const Axis *axis) {
  return !subspace_has_iterator(&at->lead->bounded, axis->iterator);
}

static bool may_thread(const Situation *at, const Axis *axis) {
  return !at->group->is_threaded && axis->is_parallel && is_uncut(at, axis) &&
         part_extent(at->lead, axis->iterator) >= FEWEST_FOR_THREADS;
}

static const Axis *first_outer(const Situation *at, bool for_threads) {
  for (int i = 0; i < at->axes->count; i++) {
    const Axis *axis = &at->axes->axes[i];
    if (axis != at->inner && !at->is_tiny[i] && axis->is_forward &&
        (!for_threads || may_thread(at, axis)))
      return axis;
  }
  return NULL;
}

/* Where the innermost loop must walk across some array's rows, square tiles use whole lines. */
static bool choose_transposition(const Situation *at, const Axis *outer, Choice *choice) {
  if (!uses(at, TACTIC_TILE) || at->long_count != 2 || !outer || !at->inner->is_forward ||
      !is_uncut(at, outer) || !is_uncut(at, at->inner) || has_temporaries(at->group) ||
      longest_stride(at->group, at->inner) != STRIDE_LONG)
    return false;
  bool gains = false;
  for_each (Access, access, at->lead->piece.statement->accesses)
    gains |= access_stride(access, at->inner->iterator) == STRIDE_LONG &&
             access_stride(access, outer->iterator) == STRIDE_UNIT;
  if (!gains)
    return false;
  bool is_swapped = !may_thread(at, outer) && may_thread(at, at->inner);
  const Axis *first = is_swapped ? at->inner : outer, *second = is_swapped ? outer : at->inner;
  choose_tiles(at->scheduler, at->group, choice, first, at->tiles->square)->is_threaded =
      may_thread(at, first);
  choose_tiles(at->scheduler, at->group, choice, second, at->tiles->square);
  return true;
}

/* How much of the innermost loop to run at a time, inside the other loops. */
static int strip_size(const Situation *at) {
  if (at->long_count == 1)
    return at->tiles->shared_strip;
  if (has_temporary_arrays(at->group) || longest_stride(at->group, at->inner) == STRIDE_LONG)
    return at->tiles->narrow_strip;
  bool is_swept_again = !first_outer(at, false);
  return has_temporaries(at->group) || is_swept_again ? at->tiles->strip / 4 : at->tiles->strip;
}

static void choose_innermost(const Situation *at, Choice *choice) {
  const Axis *inner = at->inner;
  bool is_vector =
      uses(at, TACTIC_VECTORIZE) && inner->is_parallel && suits_vectors(at->group, inner);
  if (at->axes->count == 1 && at->group->parts->len == 1 &&
      sum_cycles(at->lead, inner->iterator) < 0)
    choose_points(choice, inner)->is_unrolled = true;
  else if (!may_thread(at, inner))
    choose_points(choice, inner)->is_vector = is_vector && at->long_count == 1;
  else if (is_vector && part_extent(at->lead, inner->iterator) > 2L * strip_size(at))
    choose_tiles(at->scheduler, at->group, choice, inner, strip_size(at))->is_threaded = true;
  else if (is_vector && at->long_count == 1)
    choose_points(choice, inner)->is_vector = true;
  else
    choose_points(choice, inner)->is_threaded = true;
}

/* Cells with loops of their own are work enough for threads to share each row, and evenly. */
static bool has_heavy_parallel_rows(const Situation *at) {
  const Statement *statement = at->lead->piece.statement;
  const Scop *scop = at->scheduler->scop;
  for_each (Dependence, dependence, scop->dependences)
    if (loop_carries(scop, statement->loops[statement->depth - 1], dependence))
      return false;
  return statement->inner_depth;
}

static bool choose_skewed(const Situation *at, Choice *choice) {
  Axes *axes = arena_keep(at->scheduler->arena, g_memdup2(at->axes, sizeof *axes), g_free);
  while (axes->count && at->is_tiny[axes->count - 1])
    axes->count--;
  if (at->long_count < 2 || at->long_count != axes->count || !uses(at, TACTIC_WAVEFRONT) ||
      has_heavy_parallel_rows(at))
    return false;
  return choose_time_tiles(at->scheduler, at->group, axes, choice) ||
         (at->inner == &at->axes->axes[1] &&
          (choose_rows_in_lanes(at->scheduler, at->group, at->axes, choice) ||
           choose_skewed_rows(at->scheduler, at->group, at->axes, choice)));
}

static void choose(const Situation *at, Choice *choice) {
  const Axis *inner = at->inner, *outer = first_outer(at, false);
  const Axis *threaded = first_outer(at, true);
  if (inner && !at->is_transposed && choose_transposition(at, threaded ? threaded : outer, choice))
    return;
  bool needs_strips = at->long_count > 1 && inner && inner->is_parallel && is_uncut(at, inner) &&
                      part_extent(at->lead, inner->iterator) > strip_size(at);
  if (threaded) {
    choose_points(choice, threaded)->is_threaded = true;
  } else if (needs_strips &&
             (may_thread(at, inner) || has_temporaries(at->group) || at->is_transposed)) {
    choose_tiles(at->scheduler, at->group, choice, inner, strip_size(at))->is_threaded =
        may_thread(at, inner);
  } else if (choose_skewed(at, choice)) {
    return;
  } else if (outer) {
    choose_points(choice, outer);
  } else if (inner && inner->is_forward) {
    choose_innermost(at, choice);
  }
  for (int i = 0; i < at->axes->count && !choice->count; i++)
    if (at->axes->axes[i].is_forward)
      choose_points(choice, &at->axes->axes[i])->is_unrolled = at->is_tiny[i];
}

Choice *choose_loops(Scheduler *scheduler, const Group *group) {
  Situation at = {.scheduler = scheduler,
                  .tiles = &scheduler->target->tiles,
                  .group = group,
                  .axes = axes_find(scheduler, group)};
  at.lead = part_at(group, at.axes->lead);
  find_inner(&at);
  Choice *choice = arena_make(scheduler->arena, Choice);
  choose(&at, choice);
  return choice;
}
