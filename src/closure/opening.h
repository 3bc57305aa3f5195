/* What stands above the formulas: a sentence, and a picture of a small case. Free with g_free. */
#pragma once

#include "closure/closure.h"
#include "closure/count.h"

/* `counts` are those at `assignments`, or NULL. `has_doubt`: some dependences may not occur. */
char *slices_opening(isl_union_set *instances, isl_union_map *dependences, char *const *assignments,
                     const Counts *counts, bool has_doubt);

/* `closure` is R+, or the `power` if that is not NULL. `start` is the set of --reach, or NULL. */
char *closure_opening(isl_union_set *instances, isl_union_map *relation, const Closure *closure,
                      const char *power, isl_union_set *start);
