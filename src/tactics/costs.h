/* The cost model. Work is counted in operations, as statement_cost does. */
#pragma once

#include "tactics/target.h"
#include "transform/plan.h"

/* How many times as fast an operation is in vectors, and in a register kernel. */
enum { VECTOR_GAIN = 4, KERNEL_GAIN = 8 };
int loop_gain(const PlanLoop *loop);

/* Rough cycles for each access that moves so in the innermost loop. */
double stride_cycles(Stride stride);

/* Whether the access walks along rows with one iterator and across them with the other, so that a
   loop over the rows can run in vectors on a transposed copy. */
bool access_is_transposable(const Access *access, int along, int across);

/* The smallest job for which the Plan is taken to beat the loops as written. */
long plan_least_work(const Plan *plan);

/* If it only tiles in time a stencil that has vectors as written, the deepest statement. */
const Statement *plan_tiled_stencil(const Plan *plan);

/* The same for all jobs together, until a program's first new loops with threads have run. */
long scop_first_work(const Scop *scop);

/* False if the loops have constant bounds, and too little work for any Plan. */
bool plan_is_ever_worthwhile(const Plan *plan);

/* Takes the threads from loops whose constant bounds never give them enough to do. */
void plan_drop_idle_threads(Plan *plan);
bool plan_is_too_small_for_threads(const Plan *plan); /* in all its nests */
