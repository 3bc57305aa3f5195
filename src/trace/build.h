/* The compiler's part in tracing: expanding a program's sources, and building them with probes. */
#pragma once

#include "trace/expansion.h"
#include "trace/tracer.h"

/* An Expansion for the main source, then for each other C source, then for the project's. Those
   others that libclang cannot read have no `source`. */
GPtrArray *build_expand(const Program *program, const TraceOptions *options, GError **error);

/* Builds the version "traced". `texts` has a GString to stand for each source, or NULL. */
bool build_traced(const Program *program, const GPtrArray *units, const GPtrArray *texts,
                  GError **error);
