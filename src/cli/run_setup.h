/* The options that say how a program is built and run, for `check` and `opt --tune`. */
#pragma once

#include "measure/experiment.h"

typedef struct {
  RunSettings settings;
  char *argument_text, *ignored_text;
} RunSetup;

/* GOptionEntry: the command's `own`, then those that fill `setup`. */
GArray *run_setup_entries(RunSetup *setup, const GOptionEntry *own);

/* After parsing: checks the options, and completes the settings. */
bool run_setup_read(RunSetup *setup, GError **error);

bool run_setup_is_given(const RunSetup *setup);

void run_setup_clear(RunSetup *setup);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunSetup, run_setup_clear)
