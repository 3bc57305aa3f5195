/* Which cells a tile needs. A written array has one frame, so that each cell has one copy; an array
   that is only read has one for each way in which it is read, as in a product with its transpose.

   Which coordinate a dimension follows is a guess. The residual is then measured, so a poor guess
   costs memory but is never wrong. */
#include "outofcore/group.h"

enum { NEAR = 64 }; /* reads that are no further apart share a frame */

/* The range of weights . x - multiple * function(instance) over a frame's references. */
static Interval frame_values(const Group *group, const Frame *frame, const long *weights,
                             long multiple, int coordinate, bool by_height) {
  Interval values = EMPTY_INTERVAL;
  for_each (Reference, reference, frame->references) {
    const Work *work = reference->work;
    g_autoptr(isl_set) pairs = isl_set_flatten(isl_map_wrap(isl_map_copy(reference->cells)));
    isl_aff *function = !multiple   ? isl_aff_zero_on_domain_space(isl_set_get_space(work->domain))
                        : by_height ? group_height(group, work, coordinate)
                                    : isl_aff_copy(group_position(group, work, coordinate));
    function =
        isl_aff_add_dims(affine_times(function, -multiple), isl_dim_in, frame->array->layout.rank);
    for (int d = 0; d < frame->array->layout.rank; d++)
      function = isl_aff_set_coefficient_si(function, isl_dim_in, work->statement->depth + d,
                                            (int)weights[d]);
    values = interval_hull(values, values_of(pairs, function));
  }
  return values.low <= values.high ? values : (Interval){0, 0};
}

static bool is_followed(const Frame *frame, int coordinate, int dimensions) {
  for (int d = 0; d < dimensions; d++)
    if (frame->sides[d].coordinate == coordinate)
      return true;
  return false;
}

/* Leaves in `multiple` and `residual` how dimension d follows a position, not yet a height. */
static void guess_side(const Group *group, Frame *frame, int d) {
  long weights[MAX_RANK] = {0};
  weights[d] = 1;
  Side *side = &frame->sides[d];
  Interval touched = frame_values(group, frame, weights, 0, 0, false);
  *side = (Side){.coordinate = -1, .residual = touched, .held = touched};
  if (frame->is_written || frame->array->addressed_at)
    side->held = (Interval){0, frame->array->layout.shape[d] - 1};
  if (frame->array->addressed_at)
    return;
  long narrowest = interval_length(side->held);
  for (int c = frame->is_written ? group_first_spatial(group) : 0; c < group->depth; c++) {
    long tried = 0;
    for_each (Reference, reference, frame->references) {
      long slope = subscript_slope(group, reference, d, c);
      /* A statement on one row has no slope, but is placed at that row. */
      if (!slope || slope == tried || is_followed(frame, c, d))
        continue;
      Interval residual = frame_values(group, frame, weights, tried = slope, c, false);
      if (interval_length(residual) < narrowest) {
        narrowest = interval_length(residual);
        *side =
            (Side){.coordinate = c, .multiple = slope, .residual = residual, .held = side->held};
      }
    }
  }
}

static Frame *frame_new(const Group *group, const DiskArray *array) {
  Frame *frame = arena_make(group->problem->arena, Frame);
  *frame = (Frame){.array = array, .references = arena_list(group->problem->arena)};
  for_each (Reference, reference, array->references) {
    if (!reference->access->is_write)
      continue;
    frame->is_written |= group_has(group, reference->work);
    frame->follows_writer |= reference->work->index < group->first;
    frame->precedes_writer |= reference->work->index >= group->end;
  }
  return frame;
}

static void guess_sides(const Group *group, Frame *frame) {
  for (int d = 0; d < frame->array->layout.rank; d++)
    guess_side(group, frame, d);
}

static bool frames_are_near(const Frame *a, const Frame *b) {
  for (int d = 0; d < a->array->layout.rank; d++) {
    const Side *ours = &a->sides[d], *theirs = &b->sides[d];
    if (ours->coordinate != theirs->coordinate || ours->multiple != theirs->multiple ||
        interval_length(interval_hull(ours->residual, theirs->residual)) >
            MAX(interval_length(ours->residual), interval_length(theirs->residual)) + NEAR)
      return false;
  }
  return true;
}

static void add_to_frames(Group *group, const Reference *reference) {
  Frame *own = frame_new(group, reference->array);
  g_ptr_array_add(own->references, (void *)reference);
  bool has_one_frame = own->is_written || own->array->addressed_at;
  if (!has_one_frame)
    guess_sides(group, own);
  for_each (Frame, frame, group->frames)
    if (frame->array == own->array && (has_one_frame || frames_are_near(frame, own))) {
      g_ptr_array_add(frame->references, (void *)reference);
      return;
    }
  g_ptr_array_add(group->frames, own);
}

/* Theorem 2: in the skewed buffer y = Y x, the chain vectors are Y C. The skew is the one that
   makes y[d] move with the cut's height, so that the tile is a box there. */
static void follow_height(const Group *group, Frame *frame, const Side *guesses, int d) {
  Side *side = &frame->sides[d];
  side->span = side->held;
  if (side->coordinate < 0 || !group->cuts[side->coordinate].exists) {
    side->coordinate = -1;
    return;
  }
  const Cut *cut = &group->cuts[side->coordinate];
  side->multiple *= cut->normal[side->coordinate];
  long weights[MAX_RANK] = {0};
  for (int e = 0; e < frame->array->layout.rank; e++) {
    const Side *other = &guesses[e];
    if (e != d && other->coordinate >= 0)
      side->skew[e] = side->multiple * cut->normal[other->coordinate] / other->multiple;
    weights[e] = side->skew[e] + (e == d);
    side->span.low += MIN(side->skew[e] * other->held.low, side->skew[e] * other->held.high);
    side->span.high += MAX(side->skew[e] * other->held.low, side->skew[e] * other->held.high);
  }
  side->residual = frame_values(group, frame, weights, side->multiple, side->coordinate, true);
  if (frame->is_written) /* the cells that a stride skips are copied too */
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

static bool is_overwritten(const Group *group, const Frame *frame) {
  const Layout *layout = &frame->array->layout;
  if (group->timing != TIMING_NONE ||
      reads_old_values(group->problem, frame->array, group->first, group->end))
    return false;
  g_autoptr(isl_set) rest =
      isl_set_nat_universe(isl_space_set_alloc(group->problem->ctx, 0, layout->rank));
  for (int d = 0; d < layout->rank; d++)
    rest = isl_set_upper_bound_val(rest, isl_dim_set, d,
                                   isl_val_int_from_si(group->problem->ctx, layout->shape[d] - 1));
  for_each (Reference, reference, frame->references)
    if (reference->access->is_write && reference->access->is_certain)
      rest = isl_set_subtract(rest, isl_map_range(isl_map_copy(reference->cells)));
  return proven(isl_set_is_empty(rest));
}

void group_find_frames(Group *group) {
  group->frames = arena_list(group->problem->arena);
  for_each_work(work, group) for_each (Reference, reference, work->references)
      add_to_frames(group, reference);
  for_each (Frame, frame, group->frames) {
    guess_sides(group, frame);
    Side guesses[MAX_RANK];
    memcpy(guesses, frame->sides, sizeof guesses);
    for (int d = 0; d < frame->array->layout.rank; d++) {
      follow_height(group, frame, guesses, d);
      if (frame->is_written && frame->sides[d].coordinate >= 0)
        cover(&group->cuts[frame->sides[d].coordinate], &frame->sides[d]);
    }
    frame->is_overwritten = frame->is_written && is_overwritten(group, frame);
  }
}

const Frame *group_frame_of(const Group *group, const Reference *reference) {
  for_each (Frame, frame, group->frames)
    if (g_ptr_array_find(frame->references, reference, NULL))
      return frame;
  return NULL;
}

const Frame *group_main_frame(const Group *group) {
  const Frame *largest = NULL;
  for_each (Frame, frame, group->frames)
    if (frame->is_written &&
        (!largest || layout_bytes(&frame->array->layout) > layout_bytes(&largest->array->layout)))
      largest = frame;
  return largest;
}
