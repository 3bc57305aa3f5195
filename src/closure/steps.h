/* The free schedule: each instance runs at the first step at which all that it needs is done. */
#pragma once

#include "closure/closure.h"

/* { instance -> [step] }, counted from 0; check_steps holds for it, so the instances of one step
   can run in parallel. Over means that some may run later than they could. NULL if no such map is
   found: the dependences have a cycle, or the steps are not affine (t * n + i).
   For steps over tiles, pass the tiles and relation_between(dependences, tile). */
Closure *steps_find(isl_union_set *instances, isl_union_map *dependences,
                    const ClosureOptions *options);
