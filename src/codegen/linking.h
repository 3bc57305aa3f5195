/* Links generated code by its names, as a linker would: to the run-time's paragraphs, and clear of
   the user's names and macros. */
#pragma once

#include "frontend/source.h"
#include "support/writer.h"

const char *node_name(const Node *node); /* NULL if it has none */

/* Whether the node itself uses a name of the run-time, so that it cannot be printed among ours. */
bool node_has_runtime_name(const Node *node, const void *unused);
#define REFUSAL_FOR_NAMES                                                                          \
  "it uses a name that starts with LW_ or lw_, and that generated code needs"

/* What follows LW and lw in the run-time's names: nothing, or a number if the source has any. */
char *runtime_numbering(const Source *source);

GHashTable *symbol_set_new(void);

/* Moves the lines to `text`, with the run-time's names numbered, and adds the names that they use
   to `symbols`, unless that is NULL. */
void link_lines(const Source *source, Writer *lines, GString *text, GHashTable *symbols);

/* The user's macros that would change the words of `code`, or of the run-time's macros in it. */
GPtrArray *macros_in_the_way(const Source *source, const char *code);
void write_pushes(Writer *writer, const GPtrArray *macros);
void write_pops(Writer *writer, const GPtrArray *macros);
