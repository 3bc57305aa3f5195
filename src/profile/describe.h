/* Sentences about a ranked loop, which the terminal and the page share. */
#pragma once

#include "support/json.h"

/* Adds "trips_text" and "ran" to the loop's JSON; each is null if there is nothing to say. */
void loop_describe(json_t *loop);
