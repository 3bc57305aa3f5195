#include "trace/analysis.h"

Analysis *analysis_new(const Trace *trace) {
  Analysis *analysis = g_new(Analysis, 1);
  *analysis = (Analysis){.trace = trace,
                         .counts = g_new0(EdgeCounts, trace->arrays->len + 1),
                         .carriers = carriers_new(trace),
                         .cone = cone_new(trace)};
  return analysis;
}

void analysis_free(Analysis *analysis) {
  if (!analysis)
    return;
  g_free(analysis->counts);
  dataflow_clear(&analysis->dataflow);
  carriers_free(analysis->carriers);
  cone_free(analysis->cone);
  g_free(analysis);
}

void analysis_add(Analysis *analysis, const GArray *runs, const GArray *edges) {
  dataflow_add(&analysis->dataflow, runs, edges);
  Stretch stretch = {.row = analysis->row};
  for (guint i = 0; i < runs->len; i++) {
    const TraceRun *run = &g_array_index(runs, TraceRun, i);
    stretch_start(&stretch, run, edges);
    for (guint e = 0; e < run->edge_count; e++)
      analysis->counts[stretch.edges[e].array].of[stretch.edges[e].kind] += run->count;
    while (run->edge_count && stretch_next(&stretch, analysis->trace, run)) {
      carriers_add_stretch(analysis->carriers, &stretch);
      cone_add_stretch(analysis->cone, &stretch);
    }
  }
  analysis->row = stretch.row;
}
