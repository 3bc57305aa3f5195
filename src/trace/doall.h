/* What running some loops of a traced nest in parallel gives. */
#pragma once

#include "trace/graph.h"

/* The steps that the nest takes when the iterations of each loop in `is_doall` run at once. */
guint32 trace_doall_steps(const Trace *trace, const bool *is_doall);
