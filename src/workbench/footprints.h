/* How much data a tile touches, and how large the caches are. */
#pragma once

#include "workbench/sizes.h"

/* For each loop over tiles, the bytes in one tile; for each loop inside, those in one run of it. */
json_t *footprints_json(const Plan *plan, const Sizes *sizes);
