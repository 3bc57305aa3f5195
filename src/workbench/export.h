/* What a station gives the user to take home. */
#pragma once

#include "workbench/history.h"

/* The script that leads to it, with tactics written as the steps that they took. */
GString *station_script(const History *history, const Station *station);

/* What `opt` makes of that script. `places`, unless it is NULL, takes for each region that has new
   loops its "line" and "end_line" in the source, and the "loops_line" at which those start. */
GString *station_code(const History *history, const Station *station, json_t *places,
                      GError **error);
