/* The data-flow schedule and the slices of an iteration graph. Every edge points forward, so each
   takes one pass. */
#include "trace/dataflow.h"

guint32 trace_steps(const Trace *trace, guint32 *of) {
  guint32 steps = 0;
  for (guint i = 0; i < trace->runs->len; i++) {
    const TraceRun run = *trace_run(trace, i);
    for (guint32 n = 0; n < run.count; n++) {
      guint32 latest = 0;
      for (guint e = 0; e < run.edge_count; e++) {
        const TraceEdge *edge = trace_edge(trace, run.first_edge + e);
        guint32 step = of[edge->source + n * edge->stride];
        latest = MAX(latest, step);
      }
      of[run.first + n] = latest + 1;
      steps = MAX(steps, latest + 1);
    }
  }
  return steps;
}

static guint32 find_first(guint32 *earlier, guint32 iteration) {
  while (earlier[iteration] != iteration)
    iteration = earlier[iteration] = earlier[earlier[iteration]];
  return iteration;
}

guint32 trace_slices(const Trace *trace, guint32 *of) {
  for (guint i = 0; i < trace->runs->len; i++) {
    const TraceRun run = *trace_run(trace, i);
    for (guint32 n = 0; n < run.count; n++) {
      guint32 first = of[run.first + n] = run.first + n;
      for (guint e = 0; e < run.edge_count; e++) {
        const TraceEdge *edge = trace_edge(trace, run.first_edge + e);
        guint32 other = of[edge->source + n * edge->stride];
        if (other == first)
          continue;
        other = find_first(of, other);
        of[MAX(first, other)] = MIN(first, other);
        first = MIN(first, other);
      }
      of[run.first + n] = first;
    }
  }
  guint32 slices = 0;
  for (guint32 i = 0, count = trace->count; i < count; i++) {
    slices += of[i] == i;
    of[i] = of[of[i]];
  }
  return slices;
}
