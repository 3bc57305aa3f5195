/* Runs an instrumented program and feeds its events to a recorder. */
#pragma once

#include "measure/program.h"
#include "trace/recorder.h"
#include "trace/tracer.h"

typedef struct {
  ProcessResult *process;
  RecorderState state;
  guint64 executions; /* how often the program reached the nest */
  guint64 executions_traced;
  bool is_finished; /* all events of the chosen execution arrived */
  bool saw_alias;   /* a watched site read what the nest wrote, so the graph is void */
} Outcome;

/* Runs the version "traced". Adds the sites that were wrongly watched to `aliased`. */
bool listen_to_program(const Program *program, const TraceOptions *options, Recorder *recorder,
                       const GArray *sites, GHashTable *aliased, Outcome *outcome, GError **error);
