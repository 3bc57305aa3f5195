/* Takes a growing graph from the recorder in batches, and analyses them on a thread of its own. */
#pragma once

#include "trace/graph.h"

typedef struct Pipeline Pipeline;

/* `trace` gets the rows and its analysis, and the edges too if they are to be kept. It is the
   pipeline's until that is freed, which waits for the last batch. */
Pipeline *pipeline_new(Trace *trace, bool keeps_edges);
void pipeline_free(Pipeline *pipeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pipeline, pipeline_free)

/* Takes all that `recent` holds but its last row, which may still grow. */
void pipeline_take(Pipeline *pipeline, Trace *recent);

/* What the batches so far will take in the end. */
gsize pipeline_bytes(const Pipeline *pipeline);
