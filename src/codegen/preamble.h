/* The macros and functions that generated code uses. They stand once, at the top of a file, and
   are kept apart from the user's names and macros. */
#pragma once

#include "frontend/source.h"

/* The condition for #if under which they exist. */
#define AVAILABLE "defined LW_QUIET"

/* Whether it is one of their names, all of which start with LW_ or lw_. */
bool preamble_has_name(const char *name);

/* Whether the node itself uses one, so that its statement cannot be printed among ours. */
bool preamble_has_name_of(const Node *node);
#define REFUSAL_FOR_NAMES                                                                          \
  "it uses a name that starts with LW_ or lw_, and that generated code needs"

/* `code` with other names for them, if the source has any of theirs. */
char *preamble_renamed(const Source *source, const char *code);

/* `code` between lines that put aside, and bring back, each macro that would change its words. */
char *preamble_shield(const Source *source, const char *code);

/* Puts into `text`, which starts as the source does, what the renamed `code` needs, and then
   `declarations`. */
void preamble_insert(const Source *source, const char *code, const char *declarations,
                     GString *text);

/* Where that goes: after the file's opening comments, where none of its own macros can reach. */
int preamble_offset(const Source *source);

/* Whether `preamble_insert` has put anything into `text`. */
bool preamble_is_in(const Source *source, const GString *text);

/* Leaves that out of builds that fail a condition for #if, and with it all the new loops. */
void preamble_restrict(const Source *source, const char *condition, GString *text);
