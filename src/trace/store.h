/* Saved traces. */
#pragma once

#include "trace/graph.h"

bool trace_save(const Trace *trace, const char *path, GError **error);

/* Whether the file starts as a saved trace of any version does. */
bool trace_is_saved(const char *path);

Trace *trace_load(const char *path, GError **error);
