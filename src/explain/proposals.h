/* What an author might change to get a loop optimized. These are guesses: remedy.c tries them. */
#pragma once

#include "explain/edits.h"

typedef struct {
  const char *action; /* an order, with what the author must know to be true for it */
  GPtrArray *edits;   /* TextEdit */
  const char *flag;   /* for the compiler, or NULL */
  bool reassociates, rounds_otherwise, gives_profile;
} Proposal;

/* Appends the Proposals that edit the text, the least intrusive first. All belongs to `arena`. */
void propose_edits(Arena *arena, const Source *source, const Node *loop, GPtrArray *proposals);
