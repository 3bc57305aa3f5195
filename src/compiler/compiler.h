/* The user's C compiler, and what it would do under given flags. */
#pragma once

#include "compiler/line.h"
#include "compiler/traits.h"
#include "support/process.h"

/* Set for the compilers that we run. One that is `loopwright cc` then passes its call on. */
#define AS_GIVEN "LOOPWRIGHT_AS_GIVEN"

/* The words of `command`, or else of $CC, or else `cc`. */
char **compiler_command(const char *command, GError **error);

/* `macros` are those that the compiler predefines: name -> value. */
CompilerTraits compiler_traits(GHashTable *macros);

/* Asks the compiler. `compiler` is its name and any words that must follow, as in `ccache gcc`. */
bool compiler_probe(char *const *compiler, const CompilerLine *line, CompilerTraits *traits,
                    GError **error);

/* Sets `traits->fusing`. If need be, has it compile a product and a sum, and reads the
 * instructions. */
bool compiler_find_fusing(char *const *compiler, const CompilerLine *line, CompilerTraits *traits,
                          GError **error);

/* Runs it with its output captured. Arguments that may be too long for a command line go
   `through_file`. */
ProcessResult *compiler_try(char *const *compiler, char *const *arguments, bool through_file,
                            const Scratch *scratch, GError **error);
/* Also fails unless it succeeds. */
ProcessResult *compiler_run(char *const *compiler, char *const *arguments, bool through_file,
                            const Scratch *scratch, GError **error);
