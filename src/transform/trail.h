/* A Plan, together with the steps that lead to it from the loops as written. */
#pragma once

#include "transform/step.h"

typedef struct {
  Plan *plan;     /* labelled */
  GString *steps; /* a script's lines */
} Trail;

/* Takes `plan`. */
Trail trail_start(Plan *plan);
void trail_clear(Trail *trail);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trail, trail_clear)

/* These leave the trail as it was if they return false. `refusal` may be NULL. */
bool trail_step(Trail *trail, const char *step, Refusal *refusal);

/* All of "STEP; STEP" or none. */
bool trail_try(Trail *trail, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Adds a trail that started at this one's Plan, and takes the Plan that it ends at. */
void trail_follow(Trail *trail, Trail *branch);

/* The `schedule` step that states the loops of a labelled Plan. */
char *plan_schedule_step(const Plan *plan, bool with_marks);

/* Goes on to `target`, another Plan of the same Scop, by steps that say what it does. */
bool trail_reach(Trail *trail, const Plan *target);
