/* The options that say how runs are compared and timed, for `check` and `profile --compare`. */
#pragma once

#include "measure/compare.h"

typedef struct {
  char **files, *tolerance;
  int runs; /* G_MININT unless given */
} CompareSetup;

/* GOptionEntry: the command's `own`, then those that fill `setup`. */
GArray *compare_setup_entries(CompareSetup *setup, const GOptionEntry *own);

/* After parsing: checks the options, and completes `rules`, which borrow from `setup`. Its `runs`
   becomes 0 for as many as are needed. */
bool compare_setup_read(CompareSetup *setup, CompareRules *rules, GError **error);

/* The value of --ignore, which may be NULL. */
bool compare_setup_ignore(const char *pattern, CompareRules *rules, GError **error);

void compare_setup_clear(CompareSetup *setup);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CompareSetup, compare_setup_clear)
