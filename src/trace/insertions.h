/* Text to be put into a file, round ranges that nest. */
#pragma once

#include <glib.h>

typedef GArray Insertions;

Insertions *insertions_new(void);

/* Of two pairs round one range, the earlier is the outer. The strings are not copied. */
void insert_round(Insertions *insertions, guint start, guint end, const char *before,
                  const char *after);

/* Appends `text` with the insertions made. */
void insertions_apply(Insertions *insertions, const GString *text, GString *result);
