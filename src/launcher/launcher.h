/* Stands in front of a compiler, and has it compile optimized text in place of each C source. */
#pragma once

#include "driver/optimize.h"
#include "support/json.h"

typedef enum { VERBOSITY_QUIET, VERBOSITY_NOTES, VERBOSITY_SUMMARIES } Verbosity;

typedef struct {
  Verbosity verbosity;
  bool one_thread;
  char *const *words;    /* the options of `cc` as typed, which the cache tells apart */
  const json_t *profile; /* a saved one, or NULL */
} LaunchOptions;

/* `words` are the compiler and its arguments; `options->compiler_flags` is not used. The compiler
   shares our streams. Sets `status` to its exit status, and fails only if it cannot be run. */
bool launcher_run(char *const *words, const OptimizeOptions *options, LaunchOptions how,
                  int *status, GError **error);
