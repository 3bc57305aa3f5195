/* The weights that a script has set, summed over lists of pieces. */
#pragma once

#include "transform/plan.h"

int fusion_score(const Plan *plan, const GPtrArray *first, const GPtrArray *second);
int heaviest_weight(const Plan *plan, WeightKind kind, const GPtrArray *pieces);
