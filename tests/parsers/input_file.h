/* For the parsers that read a file by its name. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

/* NULL for an input with an `@`, which would make a compiler's line read other files. */
static inline const char *input_file(const uint8_t *data, size_t size) {
  static FILE *file;
  static char path[32];
  if (!file)
    file = tmpfile();
  g_assert(file);
  snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(file));
  g_assert(ftruncate(fileno(file), 0) == 0 && pwrite(fileno(file), data, size, 0) == (ssize_t)size);
  return memchr(data, '@', size) || g_strstr_len((const char *)data, (gssize)size, "u0040") ? NULL
                                                                                            : path;
}
