/* Saved traces. */
#pragma once

#include "trace/graph.h"

bool trace_save(const Trace *trace, const char *path, GError **error);

/* Whether the file seems to be a saved trace of any version, even a damaged one. */
bool trace_is_saved(const char *path);

Trace *trace_load(const char *path, GError **error);
Trace *trace_parse(const char *path, const GString *text, GError **error);
