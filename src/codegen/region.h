/* From a verified Plan to the C that replaces its region. */
#pragma once

#include "codegen/patch.h"
#include "transform/plan.h"

/* One block: the tests, the new loops and, for when a test fails, the original. `description` goes
   in its opening comment. NULL, with a static `reason`, if it cannot be generated. */
Patch *region_patch(const Plan *plan, const char *description, const char **reason);
