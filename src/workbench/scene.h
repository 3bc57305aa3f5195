/* A Plan as the page draws it. web/src/types.ts lists the fields. */
#pragma once

#include "trace/report.h"
#include "workbench/carriers.h"

/* The tree of loops and statements with their labels and formulas, which takes no analysis. */
json_t *outline_json(const Plan *plan);

/* The same with kinds, strides and weights, and the dependences. `costs` is the region's part of a
   profile, or NULL; `wanted` is as for sizes_new. */
json_t *scene_json(const Plan *plan, const json_t *costs, const json_t *wanted, CarrierMemo *memo);
