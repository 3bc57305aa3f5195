/* The flags that compile_commands.json records for a file. */
#pragma once

#include "compiler/line.h"

/* Appends them to `flags`, with their paths made absolute. `location` is the file or its folder. */
bool database_add_flags(const char *location, const char *source, GPtrArray *flags, GError **error);

/* The paths of all the C files that it lists; none if it cannot be read. */
GPtrArray *database_sources(const char *location);

/* The same for `words`, which followed the name of a compiler that ran in `directory`. */
void database_add_command_flags(char *const *words, const char *directory, GPtrArray *flags);
