/* What `trace` learns of a project from compile_commands.json, or from a saved profile. */
#pragma once

#include "cli/arguments.h"
#include "trace/tracer.h"

/* Adds its other sources and, from a profile, the loop and the run. They belong to `arena`. */
bool trace_options_add_project(TraceOptions *options, const Arguments *arguments, Arena *arena,
                               GError **error);
