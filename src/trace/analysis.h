/* All that a report needs to know of the edges. It takes them in batches, so that it can work while
   the program runs, and they need not be kept. */
#pragma once

#include "trace/carriers.h"
#include "trace/cone.h"
#include "trace/dataflow.h"

typedef struct {
  gint64 of[EDGE_KINDS];
} EdgeCounts;

struct Analysis {
  const Trace *trace;
  EdgeCounts *counts; /* for each array */
  Dataflow dataflow;
  Carriers *carriers;
  Cone *cone;
  guint row; /* of the last iteration added */
};

/* The trace has all its arrays. */
Analysis *analysis_new(const Trace *trace);
void analysis_free(Analysis *analysis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Analysis, analysis_free)

/* The runs follow those that were added before, and the trace has their rows. */
void analysis_add(Analysis *analysis, const GArray *runs, const GArray *edges);
