/* The macros and functions that generated code uses. They stand once, at the top of a file. */
#pragma once

#include "frontend/source.h"

/* The condition for #if under which they exist. */
#define AVAILABLE "defined LW_QUIET"

typedef struct {
  const char *condition; /* for #if: builds that fail it get no new loops; or NULL */
  bool is_prebuilt;      /* its functions are only declared, as prebuilt.h tells */
} Preamble;

/* Appends the paragraphs that define the `symbols`, and then `declarations`. */
void preamble_append(GString *text, const Source *source, Preamble form, GHashTable *symbols,
                     const char *declarations);

/* Where that goes: after the file's opening comments, where none of its own macros can reach. */
guint preamble_offset(const Source *source);
