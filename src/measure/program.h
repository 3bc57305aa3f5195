/* Builds a user's program from its source as written or from a rewritten text, and runs it. */
#pragma once

#include "compiler/compiler.h"
#include "support/process.h"

/* Whether the flags that a quick trial wants come before the user's. */
typedef enum { BUILD_WITH_DEFAULTS, BUILD_AS_GIVEN } BuildStyle;

typedef struct {
  char *source;
  char **compiler;
  CompilerLine *line; /* the default flags, then the user's */
  CompilerTraits traits;
  Scratch *scratch;
  GPtrArray *added_words; /* for the compiler, after the user's */
  double build_timeout;   /* seconds; 0 for none */
  const char *host;       /* if each version is a library: the program that it is loaded into */
  GString *messages;      /* of the last build */
} Program;

/* `compiler` is a command as in $CC; NULL for $CC or, failing that, cc. `words` are the user's
   flags, other sources and libraries. The defaults are -O3 -march=native -ffp-contract=off
   -fopenmp. */
Program *program_new(const char *source, const char *compiler, char *const *words, GError **error);
Program *program_new_in_style(const char *source, const char *compiler, char *const *words,
                              BuildStyle style, GError **error);
void program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)

/* Builds the executable called `version`, with `text` in place of the source unless it is NULL. */
bool program_build(const Program *program, const char *version, const GString *text,
                   GError **error);

/* Later builds have `text` in place of `source`, which is one of the other sources. */
bool program_replace_source(Program *program, const char *source, const GString *text,
                            GError **error);

/* Compiles a file of runtime/, such as "sampler.c", out of reach of the user's flags. The source is
   written to `scratch`, and so is `output`. */
bool program_compile_runtime(const Program *program, const Scratch *scratch, const char *name,
                             const char *output, char *const *flags, GError **error);

/* Writes a file of runtime/ to `scratch`, under its own name. */
bool runtime_file_write(const Scratch *scratch, const char *name, GError **error);

/* Runs a built version. All versions see the same argv[0], so they run one at a time. */
ProcessResult *program_run(const Program *program, const char *version, char *const *arguments,
                           const ProcessOptions *options, GError **error);
