/* Traces a program at several sizes. */
#pragma once

#include "trace/tracer.h"

enum { SWEEP_MAX_SIZES = 64 };

/* Takes a trace and returns the one to analyse, or NULL. */
typedef Trace *TraceChange(Trace *trace, const void *data, GError **error);

/* `text` is "N=4..8" or "N=4,8,16". Each size replaces `{N}` in the program's arguments or, if they
   have none, is given as -DN=SIZE. */
json_t *trace_sweep(const TraceOptions *options, const char *text, TraceChange *change,
                    const void *data, GError **error);
