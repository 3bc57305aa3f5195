/* Changes to the text of a source. */
#pragma once

#include "codegen/linking.h"
#include "codegen/preamble.h"

/* A replacement for the bytes of the source from `start` up to `end`. */
typedef struct {
  guint start, end;
  GString *text;
  GHashTable *symbols; /* the names that its generated code uses */
  guint loops_at;      /* where the new loops start: in `definitions` if it has any, or in `text` */
  bool fears_fusing;   /* its new loops may need -ffp-contract=off to run */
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

/* The source's text with these patches, and the preamble that they need. `loop_lines`, unless it is
   NULL, takes for each patch the line of that text at which its new loops start. */
GString *source_patched(const Source *source, const GPtrArray *wholes, Preamble form,
                        guint *loop_lines);

/* The text before `offset` on its line, with spaces for all but its tabs. Unless `is_whole`, only
   as far as the line's first word. */
const char *margin_before(Arena *arena, const Source *source, guint offset, bool is_whole);

/* For lines that stand in the place of `node`. */
Writer writer_at(Arena *arena, const Source *source, const Node *node);

/* For debuggers: what follows is from `node`. Source to keep has lines of its own. */
void writer_set_origin(Arena *arena, Writer *writer, const Source *source, const Node *node);

/* The condition for #if that all the `pins` hold, and `test` too. */
const char *pinned_condition(Arena *arena, const Writer *writer, const char *test,
                             const GPtrArray *pins);
