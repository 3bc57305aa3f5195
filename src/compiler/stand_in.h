/* A temporary file that a compiler takes for the user's own: the same headers are found, and
   __FILE__, debug information and default output names are the same. */
#pragma once

#include "compiler/compiler.h"
#include "support/cleanup.h"

/* Puts `text` in `scratch` in place of the file `original`, and returns the path to compile.
   Appends to `flags` what must follow those of `line` on the command line. */
char *stand_in_write(const Scratch *scratch, const char *original, const GString *text,
                     const CompilerLine *line, const CompilerTraits *traits, GPtrArray *flags,
                     GError **error);
