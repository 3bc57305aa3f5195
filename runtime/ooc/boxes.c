#include "boxes.h"

long box_volume(const Box *box) {
  long volume = 1;
  for (int d = 0; d < box->rank; d++)
    volume *= greatest(0, box->high[d] - box->low[d]);
  return volume;
}

Box box_meet(Box box, const Box *other) {
  for (int d = 0; d < box.rank; d++) {
    box.low[d] = greatest(box.low[d], other->low[d]);
    box.high[d] = least(box.high[d], other->high[d]);
  }
  return box;
}

Box window_box(const Window *window, int rank, const Tile *tile) {
  Box box = {.rank = rank};
  for (int d = 0; d < rank; d++) {
    const Extent *extent = &window->extents[d];
    box.low[d] = extent->start + extent->step * tile->at[extent->axis];
    box.high[d] = box.low[d] + extent->length;
  }
  return box;
}

void box_cut(Box *box, const Window *window, int axis, int side, bool keep_shared) {
  for (int d = 0; d < box->rank; d++) {
    const Extent *extent = &window->extents[d];
    if (extent->axis != axis || !extent->step)
      continue;
    long shift = side * extent->step;
    long border = shift > 0 ? box->low[d] + shift : box->high[d] + shift;
    if ((shift > 0) == keep_shared)
      box->low[d] = greatest(box->low[d], border);
    else
      box->high[d] = least(box->high[d], border);
    return;
  }
  if (!keep_shared)
    box->high[0] = box->low[0];
}

bool has_neighbour(const Stage *stage, const Tile *tile, int axis, int side) {
  return tile->at[axis] + side >= 0 && tile->at[axis] + side < stage->counts[axis];
}

Box window_piece(const Stage *stage, const Window *window, int rank, const Tile *tile, int axis,
                 int side) {
  Box box = window_box(window, rank, tile);
  for (int inner = axis + 1; inner < stage->axis_count; inner++)
    if (has_neighbour(stage, tile, inner, side))
      box_cut(&box, window, inner, side, false);
  if (axis > 0)
    box_cut(&box, window, axis, side, true);
  return box;
}

/* The range of `weights . x` over a box. */
static void box_weigh(const Box *box, const long *weights, long *low, long *high) {
  *low = *high = 0;
  for (int d = 0; d < box->rank; d++) {
    *low += least(weights[d] * box->low[d], weights[d] * (box->high[d] - 1));
    *high += greatest(weights[d] * box->low[d], weights[d] * (box->high[d] - 1));
  }
}

long floor_quotient(long a, long b) { return a / b - (a % b != 0 && (a < 0) != (b < 0)); }

/* Narrows subscript e to what `low <= weights . x < high` allows. */
static void box_narrow(Box *subscripts, int e, const long *weights, long low, long high) {
  long others[MAX_RANK], least_rest, most_rest, slope = weights[e];
  memcpy(others, weights, sizeof others);
  others[e] = 0;
  box_weigh(subscripts, others, &least_rest, &most_rest);
  low -= most_rest;
  high -= least_rest + 1;
  subscripts->low[e] =
      greatest(subscripts->low[e], -floor_quotient(slope > 0 ? -low : -high, slope));
  subscripts->high[e] =
      least(subscripts->high[e], floor_quotient(slope > 0 ? high : low, slope) + 1);
}

Box box_subscripts(const Box *box, const Window *window, const Layout *layout) {
  Box subscripts = {.rank = box->rank};
  memcpy(subscripts.high, layout->shape, sizeof subscripts.high);
  for (int round = 0; round < box->rank; round++)
    for (int d = 0; d < box->rank; d++) {
      long weights[MAX_RANK];
      memcpy(weights, window->extents[d].skew, sizeof weights);
      weights[d]++;
      for (int e = 0; e < box->rank && box_volume(&subscripts); e++)
        if (weights[e])
          box_narrow(&subscripts, e, weights, box->low[d], box->high[d]);
    }
  return subscripts;
}

Box boundary_piece(const Stage *stage, const Window *window, const Layout *layout, const Tile *tile,
                   int axis, int side) {
  Box face = window_box(window, layout->rank, tile);
  box_cut(&face, window, axis, side, true);
  for (int d = 0; d < face.rank; d++)
    if (window->extents[d].axis > axis) {
      face.low[d] = LONG_MIN / 4;
      face.high[d] = LONG_MAX / 4;
    }
  Box subscripts = box_subscripts(&face, window, layout);
  if (!window->is_written || !box_volume(&subscripts))
    return (Box){.rank = layout->rank};
  for (int d = 0; d < face.rank; d++) {
    box_weigh(&subscripts, window->extents[d].skew, &face.low[d], &face.high[d]);
    face.low[d] += subscripts.low[d];
    face.high[d] += subscripts.high[d];
  }
  return box_meet(window_piece(stage, window, layout->rank, tile, axis, side), &face);
}

View view_of(char *bytes, long element_bytes, const Box *box, const Window *window) {
  View view = {.bytes = bytes, .element_bytes = element_bytes};
  for (long d = box->rank - 1, stride = element_bytes; d >= 0; d--) {
    view.low[d] = box->low[d];
    view.strides[d] = stride;
    stride *= window ? window->extents[d].pitch : box->high[d] - box->low[d];
  }
  return view;
}

char *view_address(const View *view, int rank, const long *point) {
  long offset = 0;
  for (int d = 0; d < rank; d++)
    offset += (point[d] - view->low[d]) * view->strides[d];
  return view->bytes + offset;
}

bool next_row(const Box *box, long *point, bool is_fortran) {
  for (int i = 1; i < box->rank; i++) {
    int d = is_fortran ? i : box->rank - 1 - i;
    if (++point[d] < box->high[d])
      return true;
    point[d] = box->low[d];
  }
  return false;
}

void view_copy(const View *to, const View *from, const Box *box) {
  if (!box_volume(box))
    return;
  long point[MAX_RANK], last = box->rank - 1;
  memcpy(point, box->low, sizeof point);
  do
    memcpy(view_address(to, box->rank, point), view_address(from, box->rank, point),
           (box->high[last] - box->low[last]) * to->element_bytes);
  while (next_row(box, point, false));
}
