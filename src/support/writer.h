/* Lines of C, each laid out as it is written. */
#pragma once

#include "support/arena.h"

typedef struct {
  GString *text;
  int indent;         /* in steps of two spaces */
  const char *margin; /* what comes before that */
  const char *ending;
  const char *origin; /* the operands of a #line before each line of code, or NULL */
} Writer;

Writer writer_new(GString *text, const char *margin, const char *ending);

/* For lines that `writer_insert` will later put into `outer`, `deeper` steps further in. */
Writer writer_aside(Arena *arena, const Writer *outer, int deeper);
void writer_insert(Writer *writer, const Writer *aside);

void writer_line(Writer *writer, const char *pattern, ...) G_GNUC_PRINTF(2, 3);
void writer_directive(Writer *writer, const char *pattern, ...) G_GNUC_PRINTF(2, 3);
void writer_open(Writer *writer, const char *head);  /* "head {" */
void writer_close(Writer *writer, const char *tail); /* "} tail" */

/* Within a line of code, continues it on the next, at the margin. */
const char *writer_break(Arena *arena, const Writer *writer);
