/* A Plan's dependences, piece by piece: which loops carry them, how far, and how much data. */
#pragma once

#include "model/verdict.h"
#include "workbench/carriers.h"
#include "workbench/sizes.h"

typedef struct {
  GHashTable *kinds; /* PlanLoop -> LoopKind; absent, like LOOP_PARALLEL, is 0 */
  json_t *edges;     /* one for each pair of pieces, array and kind */
} Flows;

Flows flows_find(const Plan *plan, const Sizes *sizes, CarrierMemo *memo);
void flows_clear(Flows *flows);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Flows, flows_clear)
