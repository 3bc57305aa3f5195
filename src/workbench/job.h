/* What the command line says about the file in the workbench, and how its program is run. */
#pragma once

#include "measure/experiment.h"
#include "support/json.h"

typedef struct {
  const char *file; /* NULL to offer the examples */
  OptimizeOptions options;
  char **compiler_words;
  const char *database; /* -p, or NULL */
  const char *history;  /* where it is saved; NULL for the usual place */
  RunSettings run;
  const char *argument_text, *ignored_text; /* as they were typed, or NULL */
  const char *profile;    /* the path of a saved one, whose units are offered; or NULL */
  const char *cannot_run; /* why, or NULL */
} Job;
