/* Reading and writing whole files, with errors that name them. */
#pragma once

#include "support/diagnostic.h"

GString *file_read(const char *path, GError **error);

/* Writes all of `text` or nothing. A link is followed, an existing file keeps its permissions, and
   a device or pipe is written directly. A NULL path or "-" is standard output. */
bool file_write(const char *path, const GString *text, GError **error);

/* Puts a new file in the place of a regular one, as a compiler does, and does not wait for the
 * disk. */
bool file_replace(const char *path, const GString *text, GError **error);

/* Whether both paths lead to one existing file, through any links. */
bool file_same(const char *first, const char *second);

/* An absolute path, from the current folder if it lies in that. */
char *path_for_people(const char *path);

/* 3 if the text starts with UTF-8's byte order mark, otherwise 0. */
static inline gsize byte_order_mark_length(const GString *text) {
  return g_str_has_prefix(text->str, "\xEF\xBB\xBF") ? 3 : 0;
}
