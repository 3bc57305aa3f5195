/* What the files of a program say about themselves: the lines of their code, and cc's records. */
#pragma once

#include "profile/image.h"
#include "support/json.h"

typedef struct {
  const char *file, *function; /* interned; the second may be NULL */
  unsigned line;
} CodeLine;

typedef struct Symbols Symbols;

Symbols *symbols_new(void);
void symbols_free(Symbols *symbols);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Symbols, symbols_free)

/* CodeLine: where the frame is, then each call by which that was inlined. Empty if unknown. */
const GArray *symbols_lines(Symbols *symbols, Frame frame);

/* A new array of the records in a module; see launcher/record.h. */
json_t *symbols_records(Symbols *symbols, const char *module);

/* The one name of a file, interned. `folder` may be NULL. */
const char *source_path_resolve(const char *path, const char *folder);
