/* Keeps a link working when a build compiles with -fopenmp but links without it, as a build whose
   own code has no OpenMP may. */
#pragma once

#include "compiler/compiler.h"

/* Marks a source text, so that its object file is known to need the OpenMP library. */
void runtime_mark(GString *text);

/* Whether the line links a marked object file or archive. */
bool runtime_needed(const CompilerLine *line);

/* Appends the flags that link the library. Unlike -fopenmp, they leave the user's pragmas off. */
bool runtime_add_flags(char *const *compiler, const CompilerTraits *traits, GPtrArray *flags,
                       GError **error);
