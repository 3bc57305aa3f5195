/* Applies stations a little at a time, so that the server can answer the page in between. */
#pragma once

#include "workbench/history.h"

typedef struct Effort Effort;
void effort_free(Effort *effort);

/* Works on the waiting stations up to this one, which may be a draft, until about this monotonic
   time. Returns the one that is unfinished then, or NULL. */
const Station *station_advance(const History *history, Station *station, gint64 deadline);

/* Applies a new draft for one region at once, and spares the search for why it would be refused.
   Then it is left waiting. */
bool station_try(const History *history, Station *station, int region);
