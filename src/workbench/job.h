/* What the command line says about the file in the workbench, and how its program is run. */
#pragma once

#include "driver/optimize.h"

typedef struct {
  const char *file; /* NULL to offer the examples */
  OptimizeOptions options;
  char **compiler_words;
  const char *history; /* where it is saved; NULL for the usual place */
  /* As for `check`; each may be NULL. */
  const char *compiler, *arguments, *input, *ignored;
  double timeout;
} Job;
