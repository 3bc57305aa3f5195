/* The checkers for slices and steps. They share no reasoning with the code that finds them.
   Each is true only on proof, and spends one budget on each statement and each pair of them. */
#pragma once

#include "closure/closure.h"

/* `label` gives each instance one value, all in one space, and no dependence changes it. */
bool check_slices(isl_union_set *instances, isl_union_map *dependences, isl_union_map *label,
                  const ClosureOptions *options);

/* `step` gives each instance one value, all in one space, and every dependence raises it. */
bool check_steps(isl_union_set *instances, isl_union_map *dependences, isl_union_map *step,
                 const ClosureOptions *options);
