/* Changes to the text of a source. */
#pragma once

#include "frontend/source.h"

/* A replacement for the bytes of the source from `start` up to `end`. */
typedef struct {
  guint start, end;
  GString *text;
  bool fears_fusing; /* its new loops may need -ffp-contract=off to run */
  /* A patch that only rewrites a loop's header has more parts. Other patches may lie in the loop.
   */
  guint closing_at;
  char *closing;
  char *declarations, *definitions; /* for the start and the end of the file */
  GPtrArray *parts; /* further patches that go with it, between which others may lie; or NULL */
} Patch;

Patch *patch_new(guint start, guint end);
void patch_add_part(Patch *patch, Patch *taken);
void patch_free(Patch *patch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Patch, patch_free)

/* The source's text with these patches, and the macros that they need. */
GString *source_patched(const Source *source, const GPtrArray *wholes);

/* The text before `offset` on its line, with spaces for all but its tabs. Unless `is_whole`, only
   as far as the line's first word. */
const char *margin_before(Arena *arena, const Source *source, guint offset, bool is_whole);

/* Indents all but directives, and ends the lines as the source does. Each line of code is given
   the last #line again, if there was one. */
void append_lines(GString *text, const char *lines, const char *margin, const char *ending);
