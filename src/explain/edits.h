/* Changes to a source's text that we suggest to its author, and how they are shown. */
#pragma once

#include "frontend/source.h"
#include "support/json.h"

typedef struct {
  guint start, end; /* the bytes that it replaces */
  const char *text;
} TextEdit;

/* Puts an array of TextEdit in order, and drops each that starts inside another. */
void edits_settle(GPtrArray *edits);

GString *edits_applied(const Source *source, const GPtrArray *edits);

/* The line of the edited text on which this byte of the source then stands. */
unsigned edits_moved_line(const Source *source, const GPtrArray *edits, guint offset);

/* As whole lines: each change puts its "text" in place of "count" lines from "line" on. */
json_t *edits_json(const Source *source, const GPtrArray *edits);

/* A unified diff, for `patch -p0`, in which the file is called `path`. */
char *edits_diff(const Source *source, const GPtrArray *edits, const char *path);
