/* Which loops of a traced nest carry dependences, and what running the others in parallel gives. */
#include "trace/doall.h"

typedef struct {
  const Trace *trace;
  GArray *carried;
} Survey;

static void note_carrier(Arrow arrow, const gint64 *distance, int loop, void *data) {
  const Survey *survey = data;
  int axis = 0;
  while (distance[axis] == 0)
    axis++;
  while (trace_loop(survey->trace, loop)->axis > axis)
    loop = trace_loop(survey->trace, loop)->parent;
  /* A statement that only counts with one of a loop's iterations does not order that loop. */
  const TraceLoop *carrier = trace_loop(survey->trace, loop);
  if (carrier->axis != axis || carrier->depth >= arrow.label->depth)
    return;
  Carried *carried = &g_array_index(survey->carried, Carried, loop);
  g_array_index(carried->arrays, guint8, arrow.label->array) |= 1 << arrow.label->kind;
  if (!carried->example.label || arrow.label->kind < carried->example.label->kind)
    carried->example = arrow;
}

static void carried_clear(void *carried) { g_array_unref(((Carried *)carried)->arrays); }

GArray *trace_carried(const Trace *trace) {
  GArray *all = g_array_new(FALSE, FALSE, sizeof(Carried));
  g_array_set_clear_func(all, carried_clear);
  for (guint i = 0; i < trace->loops->len; i++) {
    Carried carried = {.arrays = g_array_set_size(g_array_new(FALSE, TRUE, 1), trace->arrays->len)};
    g_array_append_val(all, carried);
  }
  trace_each_extreme(trace, note_carrier, &(Survey){trace, all});
  return all;
}

/* The points form a tree with a level for each axis. `steps[a]` gathers the finished subtrees under
   the current point's first a coordinates: their sum, or the longest if they run at once. */
typedef struct {
  guint32 steps[TRACE_MAX_AXES + 1];
  bool at_once[TRACE_MAX_AXES];
} Tally;

static void tally_close(Tally *tally, int from, int down_to) {
  for (int axis = from; axis >= down_to; axis--) {
    guint32 below = tally->steps[axis + 1];
    tally->steps[axis + 1] = 0;
    tally->steps[axis] =
        tally->at_once[axis] ? MAX(tally->steps[axis], below) : tally->steps[axis] + below;
  }
}

guint32 trace_doall_steps(const Trace *trace, const bool *is_doall) {
  Tally tally = {0};
  int innermost = -1;
  for (guint i = 0; i < trace->rows->len; i++) {
    const TraceRow *row = trace_row(trace, i);
    int changed = 0;
    while (changed < innermost &&
           trace_origin(trace, i)[changed] == trace_origin(trace, i - 1)[changed])
      changed++;
    tally_close(&tally, innermost, changed);
    innermost = trace_loop(trace, row->loop)->axis;
    for (int axis = 0; axis < innermost; axis++)
      tally.at_once[axis] = false;
    for (gint64 loop = row->loop; loop >= 0; loop = trace_loop(trace, loop)->parent)
      tally.at_once[trace_loop(trace, loop)->axis] = is_doall[loop];
    tally.steps[innermost + 1] = is_doall[row->loop] ? 1 : row->count;
  }
  tally_close(&tally, innermost, 0);
  return tally.steps[0];
}
