/* Turns footprints and tile sizes into the windows that the run-time moves. */
#include "outofcore/tiling.h"

enum { CACHE_LINE = 64, LONG_ROW = 1024 };

int tiled_axis_of(const TiledGroup *tiled, int coordinate) {
  for (int axis = 0; coordinate >= 0 && axis < tiled->tiling.axis_count; axis++)
    if (tiled->tiling.coordinates[axis] == coordinate)
      return axis;
  return -1;
}

/* How far a tile slides back during a pass. */
static long slide(const TiledGroup *tiled, const Cut *cut) {
  return cut->time_skew * (tiled->tiling.sizes[0] - 1);
}

long tiled_heights(const TiledGroup *tiled, int axis) {
  int coordinate = tiled->tiling.coordinates[axis];
  if (coordinate < 0)
    return 1;
  const Cut *cut = &tiled->group->cuts[coordinate];
  return interval_length(cut->heights) + slide(tiled, cut);
}

static Extent extent_of(const TiledGroup *tiled, const Side *side) {
  Extent whole = {.start = side->held.low, .length = interval_length(side->held)};
  int axis = tiled_axis_of(tiled, side->coordinate);
  if (axis < 0 || tiled->stage.counts[axis] == 1)
    return whole;
  const Cut *cut = &tiled->group->cuts[side->coordinate];
  long size = tiled->tiling.sizes[axis];
  long first = side->multiple * (cut->heights.low - slide(tiled, cut));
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

/* Rows that are packed before they are used need no padding. */
static bool may_mirror_file(const TiledGroup *tiled, const Footprint *footprint,
                            const Window *window) {
  const Layout *layout = &footprint->array->layout;
  const Extent *rows = window->extents, *columns = rows + 1;
  return tiled->has_kernel && !footprint->is_written && layout->rank == 2 && !layout->is_fortran &&
         rows->length == rows->step && !rows->skew[1] && !columns->step &&
         columns->length == layout->shape[1] &&
         rows->length * columns->length * layout->element_bytes >= SHORT_WRITE;
}

static void window_lay_out(const TiledGroup *tiled, const Footprint *footprint, Window *window) {
  const Layout *layout = &footprint->array->layout;
  window->array = footprint->array->index;
  window->is_written = footprint->is_written;
  window->is_overwritten = footprint->is_overwritten;
  bool moves = false, moves_innermost = false;
  for (int d = 0; d < layout->rank; d++) {
    Extent *extent = &window->extents[d];
    *extent = extent_of(tiled, &footprint->sides[d]);
    bool is_row = d > 0 && d == layout->rank - 1 && !footprint->array->addressed_at;
    extent->pitch = is_row ? padded(extent->length, layout->element_bytes) : extent->length;
    moves |= extent->axis > 0;
    moves_innermost |= extent->axis == tiled->tiling.axis_count - 1;
  }
  window->mirrors_file = may_mirror_file(tiled, footprint, window);
  if (window->mirrors_file)
    window->extents[1].pitch = window->extents[1].length;
  window->buffers = moves_innermost || (moves && !tiled->tiling.saves_buffers) ? 2 : 1;
}

void tiled_lay_out(TiledGroup *tiled) {
  Stage *stage = &tiled->stage;
  stage->axis_count = tiled->tiling.axis_count;
  for (int axis = 0; axis < stage->axis_count; axis++)
    stage->counts[axis] = (tiled_heights(tiled, axis) - 1) / tiled->tiling.sizes[axis] + 1;
  stage->window_count = (int)tiled->group->footprints->len;
  for_each (Footprint, footprint, tiled->group->footprints)
    window_lay_out(tiled, footprint, &stage->windows[footprint_index]);
}
