/* The cost model. Work is counted in operations, as statement_cost does. */
#pragma once

#include "tactics/target.h"
#include "transform/plan.h"

/* Rough cycles for each access that moves so in the innermost loop. */
double stride_cycles(Stride stride);

/* The smallest job for which the Plan is taken to beat the loops as written. */
long plan_least_work(const Plan *plan);

/* False if the loops have constant bounds, and too little work for any Plan. */
bool plan_is_ever_worthwhile(const Plan *plan);

/* Takes the threads from loops whose constant bounds never give them enough to do. */
void plan_drop_idle_threads(Plan *plan);
