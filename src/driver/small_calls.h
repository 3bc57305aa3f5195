/* A compiler inlines a function that is called with small constant sizes, and unrolls its loops
   there. New loops would make the function too large for that, and such calls several times slower.
 */
#pragma once

#include "frontend/source.h"

typedef GHashTable CallTable; /* Function -> the nodes that call it */

CallTable *calls_find(Arena *arena, const Source *source);

/* A repeated call that makes this loop tiny, unless a profile has seen it long; else NULL. */
const Node *small_call_of(CallTable *calls, const Node *loop);
