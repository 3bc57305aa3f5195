/* Builds a user's program from its source as written or from a rewritten text, and runs it. */
#pragma once

#include "compiler/compiler.h"
#include "support/process.h"

typedef struct {
  char *source;
  char **compiler;
  CompilerLine *line; /* the default flags, then the user's */
  CompilerTraits traits;
  Scratch *scratch;
} Program;

/* `compiler` is a command as in $CC; NULL for $CC or, failing that, cc. `words` are the user's
   flags, other sources and libraries. They override -O3 -march=native -ffp-contract=off -fopenmp.
 */
Program *program_new(const char *source, const char *compiler, char *const *words, GError **error);
void program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)

/* Builds the executable called `version`, with `text` in place of the source unless it is NULL. */
bool program_build(const Program *program, const char *version, const GString *text,
                   GError **error);

/* Runs a built version. All versions see the same argv[0], so they run one at a time. */
ProcessResult *program_run(const Program *program, const char *version, char *const *arguments,
                           const ProcessOptions *options, GError **error);
