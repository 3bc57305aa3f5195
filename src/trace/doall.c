/* What running some loops of a traced nest in parallel gives. */
#include "trace/doall.h"

/* The points form a tree with a level for each axis. `steps[a]` gathers the finished subtrees under
   the current point's first a coordinates: their sum, or the longest if they run at once. */
typedef struct {
  guint32 steps[TRACE_MAX_AXES + 1];
  bool at_once[TRACE_MAX_AXES];
} StepCount;

static void total_close(StepCount *total, int from, int down_to) {
  for (int axis = from; axis >= down_to; axis--) {
    guint32 below = total->steps[axis + 1];
    total->steps[axis + 1] = 0;
    total->steps[axis] =
        total->at_once[axis] ? MAX(total->steps[axis], below) : total->steps[axis] + below;
  }
}

guint32 trace_doall_steps(const Trace *trace, const bool *is_doall) {
  StepCount total = {0};
  int innermost = -1;
  for (guint i = 0; i < trace->rows->len; i++) {
    const TraceRow *row = trace_row(trace, i);
    int changed = 0;
    while (changed < innermost &&
           trace_origin(trace, i)[changed] == trace_origin(trace, i - 1)[changed])
      changed++;
    total_close(&total, innermost, changed);
    innermost = trace_loop(trace, row->loop)->axis;
    for (int axis = 0; axis < innermost; axis++)
      total.at_once[axis] = false;
    for (gint64 loop = row->loop; loop >= 0; loop = trace_loop(trace, loop)->parent)
      total.at_once[trace_loop(trace, loop)->axis] = is_doall[loop];
    total.steps[innermost + 1] = is_doall[row->loop] ? 1 : row->count;
  }
  total_close(&total, innermost, 0);
  return total.steps[0];
}
