/* Turns frames and tile sizes into the windows that the run-time moves. */
#include "outofcore/tiling.h"

enum { CACHE_LINE = 64, LONG_ROW = 1024 };

int sweep_axis_of(const Sweep *sweep, int coordinate) {
  for (int axis = 0; coordinate >= 0 && axis < sweep->tiling.axis_count; axis++)
    if (sweep->tiling.coordinates[axis] == coordinate)
      return axis;
  return -1;
}

/* How far a tile slides back during a pass. */
static long slide(const Sweep *sweep, const Cut *cut) {
  return cut->time_skew * (sweep->tiling.sizes[0] - 1);
}

long sweep_heights(const Sweep *sweep, int axis) {
  int coordinate = sweep->tiling.coordinates[axis];
  if (coordinate < 0)
    return 1;
  const Cut *cut = &sweep->group->cuts[coordinate];
  return interval_length(cut->heights) + slide(sweep, cut);
}

static Extent extent_of(const Sweep *sweep, const Side *side) {
  Extent whole = {.start = side->held.low, .length = interval_length(side->held)};
  int axis = sweep_axis_of(sweep, side->coordinate);
  if (axis < 0 || sweep->stage.counts[axis] == 1)
    return whole;
  const Cut *cut = &sweep->group->cuts[side->coordinate];
  long size = sweep->tiling.sizes[axis];
  long first = side->multiple * (cut->heights.low - slide(sweep, cut));
  long last = side->multiple * (cut->heights.low + size - 1);
  Extent moving = {.axis = axis,
                   .start = MIN(first, last) + side->residual.low,
                   .step = side->multiple * size,
                   .length = ABS(last - first) + interval_length(side->residual)};
  memcpy(moving.skew, side->skew, sizeof moving.skew);
  return moving.length < whole.length ? moving : whole;
}

/* Rows start on cache lines, and an odd number of them keeps a column out of one cache set. */
static long padded(long length, long element_bytes) {
  long lines = (length * element_bytes + CACHE_LINE - 1) / CACHE_LINE;
  return length * element_bytes < LONG_ROW ? length : (lines | 1) * CACHE_LINE / element_bytes;
}

static void window_lay_out(const Sweep *sweep, const Frame *frame, Window *window) {
  const Layout *layout = &frame->array->layout;
  window->array = frame->array->index;
  window->is_written = frame->is_written;
  window->is_overwritten = frame->is_overwritten;
  bool moves = false, moves_innermost = false;
  for (int d = 0; d < layout->rank; d++) {
    Extent *extent = &window->extents[d];
    *extent = extent_of(sweep, &frame->sides[d]);
    bool is_row = d > 0 && d == layout->rank - 1 && !frame->array->addressed_at;
    extent->pitch = is_row ? padded(extent->length, layout->element_bytes) : extent->length;
    moves |= extent->axis > 0;
    moves_innermost |= extent->axis == sweep->tiling.axis_count - 1;
  }
  window->buffers = moves_innermost || (moves && !sweep->tiling.saves_buffers) ? 2 : 1;
}

void sweep_lay_out(Sweep *sweep) {
  Stage *stage = &sweep->stage;
  stage->axis_count = sweep->tiling.axis_count;
  for (int axis = 0; axis < stage->axis_count; axis++)
    stage->counts[axis] = (sweep_heights(sweep, axis) - 1) / sweep->tiling.sizes[axis] + 1;
  stage->window_count = (int)sweep->group->frames->len;
  for_each (Frame, frame, sweep->group->frames)
    window_lay_out(sweep, frame, &stage->windows[frame_index]);
}
