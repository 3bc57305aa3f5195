/* Iterations are numbered in order, so a source's number tells in which of the sink's loops it was
   another iteration, and its point is not needed. */
#include "trace/carriers.h"

typedef struct {
  GArray *edges; /* CarriedEdge */
  guint8 *kinds; /* for each array: those in `edges`, as bits */
} Carried;

struct Carriers {
  const Trace *trace;
  Carried *loops;
  guint row;
  int axis; /* of that row */
  guint32
      starts[TRACE_MAX_AXES];  /* the first iteration that agrees with the row's up to each axis */
  int loop_on[TRACE_MAX_AXES]; /* or -1 */
};

static void name_loops(Carriers *carriers) {
  const Trace *trace = carriers->trace;
  gint64 loop = trace_row(trace, carriers->row)->loop;
  carriers->axis = trace_loop(trace, loop)->axis;
  for (int axis = 0; axis < carriers->axis; axis++)
    carriers->loop_on[axis] = -1;
  for (; loop >= 0; loop = trace_loop(trace, loop)->parent)
    carriers->loop_on[trace_loop(trace, loop)->axis] = (int)loop;
}

static void enter_next_row(Carriers *carriers) {
  const Trace *trace = carriers->trace;
  const TraceRow *before = trace_row(trace, carriers->row);
  gint64 last[TRACE_MAX_AXES];
  trace_row_point(trace, carriers->row++, row_end(before) - 1, last);
  const gint64 *origin = trace_origin(trace, carriers->row);
  bool differs = false;
  for (int axis = 0; axis < trace->axis_count; axis++) {
    differs |= origin[axis] != last[axis];
    if (differs)
      carriers->starts[axis] = row_end(before);
    else if (axis >= carriers->axis && before->count > 1)
      carriers->starts[axis] = row_end(before) - 1;
  }
  name_loops(carriers);
}

Carriers *carriers_new(const Trace *trace) {
  Carriers *carriers = g_new(Carriers, 1);
  *carriers = (Carriers){.trace = trace, .loops = g_new0(Carried, trace->loops->len), .axis = -1};
  for (guint i = 0; i < trace->loops->len; i++)
    carriers->loops[i] = (Carried){g_array_new(FALSE, FALSE, sizeof(CarriedEdge)),
                                   g_new0(guint8, trace->arrays->len + 1)};
  return carriers;
}

void carriers_free(Carriers *carriers) {
  for (guint i = 0; i < carriers->trace->loops->len; i++) {
    g_array_unref(carriers->loops[i].edges);
    g_free(carriers->loops[i].kinds);
  }
  g_free(carriers->loops);
  g_free(carriers);
}

/* Returns the first axis on which the two ends differ, or the row's own. */
static inline int note_arrow(Carriers *carriers, Arrow arrow) {
  int axis = 0;
  while (axis < carriers->axis && arrow.source >= carriers->starts[axis])
    axis++;
  int loop = carriers->loop_on[axis];
  const TraceEdge *label = arrow.label;
  if (loop < 0 || carriers->loops[loop].kinds[label->array] >> label->kind & 1)
    return axis;
  bool is_same_iteration = arrow.source >= carriers->starts[axis] &&
                           arrow.sink == trace_row(carriers->trace, carriers->row)->first;
  /* A statement that only counts with one of a loop's iterations does not order that loop. */
  if (is_same_iteration || trace_loop(carriers->trace, loop)->depth >= label->depth)
    return axis;
  carriers->loops[loop].kinds[label->array] |= 1 << label->kind;
  CarriedEdge edge = {arrow.source, arrow.sink, *label};
  g_array_append_val(carriers->loops[loop].edges, edge);
  return axis;
}

/* How many more arrows of a progression differ first on the same axis. */
static guint32 alike_after(const Carriers *carriers, Arrow arrow, int axis) {
  gint64 stride = (gint32)arrow.label->stride;
  if (stride > 0 && axis < carriers->axis)
    return (carriers->starts[axis] - 1 - arrow.source) / stride;
  return stride < 0 && axis > 0 ? (arrow.source - carriers->starts[axis - 1]) / -stride
                                : G_MAXINT32;
}

void carriers_add_stretch(Carriers *carriers, const Stretch *stretch) {
  if (carriers->axis < 0)
    name_loops(carriers);
  while (carriers->row < stretch->row)
    enter_next_row(carriers);
  for (guint e = 0; e < stretch->edge_count; e++)
    for (guint32 n = 0; n < stretch->count; n++) {
      Arrow arrow = stretch_arrow(stretch, &stretch->edges[e], n);
      int axis = note_arrow(carriers, arrow);
      if (n > 0 && n + 1 < stretch->count)
        n += alike_after(carriers, arrow, axis);
    }
}

const GArray *carriers_of_loop(const Carriers *carriers, guint loop) {
  return carriers->loops[loop].edges;
}
