/* What the changed regions counted in a run. */
#pragma once

#include "profile/catalog.h"

/* A region's key -> GArray of guint64: its tally, summed over modules and processes. */
GHashTable *tallies_sum(const GPtrArray *readings);

/* Of all the loops in a changed region, as far as they were counted. */
double tally_iterations(GHashTable *tallies, const SourceLoop *first);

/* Adds "entries", "endings" and "work" to the JSON of a changed loop, and trips to its "nest".
   `members` are the SourceLoops of that nest. */
void counts_describe(GHashTable *tallies, const GPtrArray *members, json_t *loop);

/* "their arrays overlap": why the entries under this name in "endings" ran as written. */
const char *ending_text(const char *name);

/* The name of the loop's most frequent ending other than its new loops, or NULL. */
const char *loop_usual_failure(const json_t *loop);
