/* Asks gcc 12 about the pairs (see model/rounding.h) of a file that may yet be built in any way. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Whether the compiler has that fault, and still fuses nothing in `text`, as the file at `path`,
   under flags that invite it to. False if it cannot tell. `command` is for compiler_command.
   Text that `has_threads` is tried with and without -fopenmp. */
bool compiler_spares_pairs(const char *command, char *const *flags, const char *path,
                           const GString *text, bool has_threads);
