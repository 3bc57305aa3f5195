/* Which headers belong to the C library or the compiler. Only their functions are known by name,
   and only their macros are taken to mean the same in every build. */
#pragma once

#include <stdbool.h>

/* `name` is as an #include spells it, such as "sys/mman.h". */
bool header_name_is_standard(const char *name);

/* `path` is that of a header that the compiler found among the system's. */
bool header_path_is_standard(const char *path);
