#include "trace/pipeline.h"

#include "trace/analysis.h"

enum { BATCHES = 8 };

struct Pipeline {
  Trace *trace;
  bool keeps_edges;
  GThread *thread;
  GAsyncQueue *filled, *emptied; /* of Traces; the pipeline itself marks the end */
  gsize bytes;
  guint32 count;
};

/* A batch starts with the row that the one before it ended with. */
static void add_rows(Trace *trace, const Trace *batch) {
  guint kept = MAX(trace->rows->len, 1) - 1;
  g_array_append_vals(g_array_set_size(trace->rows, kept), batch->rows->data, batch->rows->len);
  g_array_append_vals(g_array_set_size(trace->origins, kept * trace->axis_count),
                      batch->origins->data, batch->origins->len);
  trace->count = batch->count;
}

static void add_edges(Trace *trace, const Trace *batch) {
  for (guint i = 0; i < batch->runs->len; i++) {
    TraceRun run = *trace_run(batch, i);
    run.first_edge += trace->edges->len;
    g_array_append_val(trace->runs, run);
  }
  g_array_append_vals(trace->edges, batch->edges->data, batch->edges->len);
}

static gpointer analyse_batches(gpointer data) {
  Pipeline *pipeline = data;
  Trace *trace = pipeline->trace;
  trace->analysis = analysis_new(trace);
  for (Trace *batch; (batch = g_async_queue_pop(pipeline->filled)) != data;) {
    add_rows(trace, batch);
    analysis_add(trace->analysis, batch->runs, batch->edges);
    if (pipeline->keeps_edges)
      add_edges(trace, batch);
    GArray *arrays[] = {batch->rows, batch->origins, batch->runs, batch->edges};
    for (gsize i = 0; i < G_N_ELEMENTS(arrays); i++)
      g_array_set_size(arrays[i], 0);
    g_async_queue_push(pipeline->emptied, batch);
  }
  return NULL;
}

Pipeline *pipeline_new(Trace *trace, bool keeps_edges) {
  Pipeline *pipeline = g_new(Pipeline, 1);
  *pipeline = (Pipeline){.trace = trace,
                         .keeps_edges = keeps_edges,
                         .filled = g_async_queue_new(),
                         .emptied = g_async_queue_new_full((GDestroyNotify)trace_free)};
  for (int i = 0; i < BATCHES; i++)
    g_async_queue_push(pipeline->emptied, trace_new(trace->loops));
  pipeline->thread = g_thread_new("analysis", analyse_batches, pipeline);
  return pipeline;
}

void pipeline_free(Pipeline *pipeline) {
  g_async_queue_push(pipeline->filled, pipeline);
  g_thread_join(pipeline->thread);
  g_async_queue_unref(pipeline->filled);
  g_async_queue_unref(pipeline->emptied);
  g_free(pipeline);
}

static void swap(GArray **one, GArray **other) {
  GArray *first = *one;
  *one = *other;
  *other = first;
}

void pipeline_take(Pipeline *pipeline, Trace *recent) {
  if (!recent->rows->len)
    return;
  Trace *batch = g_async_queue_pop(pipeline->emptied);
  pipeline->bytes += pipeline->keeps_edges ? trace_bytes(recent)
                                           : recent->rows->len * sizeof(TraceRow) +
                                                 recent->origins->len * sizeof(gint64);
  batch->count = pipeline->count = recent->count;
  swap(&batch->rows, &recent->rows);
  swap(&batch->origins, &recent->origins);
  swap(&batch->runs, &recent->runs);
  swap(&batch->edges, &recent->edges);
  g_array_append_vals(recent->rows, trace_row(batch, batch->rows->len - 1), 1);
  g_array_append_vals(recent->origins, trace_origin(batch, batch->rows->len - 1),
                      recent->axis_count);
  g_async_queue_push(pipeline->filled, batch);
}

gsize pipeline_bytes(const Pipeline *pipeline) {
  return pipeline->bytes + pipeline->count * sizeof(Placement);
}
