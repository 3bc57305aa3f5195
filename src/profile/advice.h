/* The next thing to do about each hot loop. */
#pragma once

#include "support/json.h"

/* Sets each loop's "advice" and "edit". Edits are searched for only among the first `most`. */
void profile_advise(json_t *profile, int most);
