/* Chooses between a region's Plan and sharing its loops as Bodies. */
#pragma once

#include "driver/sharer.h"
#include "transform/plan.h"

enum { DEEP = 3 }; /* a nest whose tiles are worth more than threads alone */

/* What sharing may do where the region stands. */
typedef struct {
  Sharer *sharer;
  bool may_thread;
  ShareScope scope;
} Rivalry;

bool may_share(Rivalry rivalry, const Node *loop);

/* `plan` is NULL if the region would stay as written. */
bool is_better_shared(Rivalry rivalry, const Scop *scop, const Plan *plan);

bool plan_has_threads(const Plan *plan);
int scop_nest_depth(const Scop *scop); /* with the loops in its boxes and helpers */
