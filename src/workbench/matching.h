/* Which loop or statement of one census is which in another. */
#pragma once

#include "trace/report.h"

/* For each label of `before` whose site is still there: its label in `now`, or else, if it is no
   longer modelled, its line. A site that could be one of several is taken to be gone. */
json_t *census_match(const json_t *before, const json_t *now);

/* Whether most of the statements in the loops of `before` are still there. */
bool census_is_akin(const json_t *before, const json_t *now);
