/* A threaded or vector loop may carry associative updates of cells that are fixed while it runs:
   each thread or lane then has an accumulator of its own. */
#pragma once

#include "transform/plan.h"

/* Whether, within the loop, the array is only updated, each cell in one way, at fixed cells. */
bool nest_may_accumulate(const Plan *plan, Nest nest, const Array *array);

/* Whether reordered updates can be made in the cell itself without a signed overflow. */
bool update_may_wrap_in_place(const Access *access);

/* [counters outside the loop] -> [cell] for an access that is fixed in it; else NULL. */
isl_multi_pw_aff *fixed_cell(const Piece *piece, const Access *access, int level);
