/* Every edge points forward, so one pass finds both the steps and, by union-find, the slices. */
#include "trace/dataflow.h"

#include "trace/pages.h"

enum { PREFETCH_DISTANCE = 24, LONG_RUN = 8, MOST_MERGED = 32 };

void dataflow_clear(Dataflow *dataflow) { pages_free(dataflow->of, dataflow->mapped_bytes); }

static guint32 find_first(Placement *of, guint32 iteration) {
  while (of[iteration].slice != iteration)
    iteration = of[iteration].slice = of[of[iteration].slice].slice;
  return iteration;
}

G_GNUC_NO_INLINE static guint32 join(Dataflow *dataflow, guint32 one, guint32 other) {
  one = find_first(dataflow->of, one);
  other = find_first(dataflow->of, other);
  dataflow->slices -= one != other;
  return dataflow->of[MAX(one, other)].slice = MIN(one, other);
}

static inline void add_run(Dataflow *dataflow, TraceRun run, const TraceEdge *edges, guint count) {
  Placement *of = dataflow->of;
  guint32 steps = dataflow->steps;
  for (guint32 n = 0; n < run.count; n++) {
    Placement latest = of[edges[0].source + n * edges[0].stride];
    for (guint e = 1; e < count; e++) {
      Placement source = of[edges[e].source + n * edges[e].stride];
      latest.step = MAX(latest.step, source.step);
      if (G_UNLIKELY(source.slice != latest.slice))
        latest.slice = join(dataflow, latest.slice, source.slice);
    }
    latest.step++;
    steps = MAX(steps, latest.step);
    of[run.first + n] = latest;
  }
  dataflow->steps = steps;
}

/* Edges of different kinds often join the same two iterations. */
static void add_long_run(Dataflow *dataflow, TraceRun run, const TraceEdge *edges) {
  TraceEdge distinct[MOST_MERGED] = {edges[0]};
  guint count = 1;
  for (const TraceEdge *edge = edges + 1; edge < edges + run.edge_count; edge++) {
    guint same = 0;
    while (same < count &&
           (distinct[same].source != edge->source || distinct[same].stride != edge->stride))
      same++;
    distinct[same] = *edge;
    count += same == count;
  }
  add_run(dataflow, run, distinct, count);
}

static void add_sources(Dataflow *dataflow, TraceRun run) {
  for (guint32 i = run.first; i < run.first + run.count; i++)
    dataflow->of[i] = (Placement){1, i};
  dataflow->steps = MAX(dataflow->steps, 1);
  dataflow->slices += run.count;
}

void dataflow_add(Dataflow *dataflow, const GArray *runs, const GArray *edges) {
  if (!runs->len)
    return;
  const TraceRun *last = &g_array_index(runs, TraceRun, runs->len - 1);
  const TraceEdge *all = (const TraceEdge *)edges->data;
  dataflow->of = pages_grow(dataflow->of, &dataflow->mapped_bytes,
                            (last->first + last->count) * sizeof(Placement));
  for (guint i = 0, ahead = 0; i < runs->len; i++) {
    TraceRun run = g_array_index(runs, TraceRun, i);
    for (; ahead < MIN(edges->len, run.first_edge + run.edge_count + PREFETCH_DISTANCE); ahead++) {
      __builtin_prefetch(&dataflow->of[all[ahead].source]);
      __builtin_prefetch(&dataflow->of[MIN(all[ahead].source + all[ahead].stride, last->first)]);
    }
    if (!run.edge_count)
      add_sources(dataflow, run);
    else if (run.count >= LONG_RUN && run.edge_count <= MOST_MERGED)
      add_long_run(dataflow, run, all + run.first_edge);
    else
      add_run(dataflow, run, all + run.first_edge, run.edge_count);
  }
}

guint32 trace_steps(const Trace *trace) {
  g_auto(Dataflow) dataflow = {0};
  dataflow_add(&dataflow, trace->runs, trace->edges);
  return dataflow.steps;
}
