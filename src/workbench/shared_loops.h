/* The step `share @LINE`. It is for one loop of the source, modelled or not, and has no Plan. A
   list of shared loops is JSON: each has a "line", an "end_line" and an "outcome". */
#pragma once

#include "driver/regions.h"
#include "workbench/history.h"

#define SHARE "share"

bool step_shares(const char *step);

/* The steps by which `opt` shares loops when left to itself. */
char *default_share_steps(const Document *document);

/* Adds the loop to the station's own, or sets its refusal. Sets `line` in either case. */
bool station_share(const Document *document, Station *station, const char *step, unsigned *line);

/* A new list: those of the station and of all before it, in the order of the text. */
json_t *station_shared_loops(const Station *station);

/* The line of a loop of that list which is part of the region; or 0. */
unsigned shared_line_in(const Document *document, const json_t *loops, int region);

void script_append_shares(GString *script, const json_t *loops);

/* The file with only these loops changed. */
Optimized *optimize_shared(const Document *document, const json_t *loops, GError **error);
