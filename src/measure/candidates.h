/* The Plans that tuning tries for one region: other tactics, and small changes to the best so far.
 */
#pragma once

#include "driver/regions.h"

/* A verified Plan, as code and as steps. */
typedef struct {
  char *move; /* what led to it */
  Plan *plan; /* this and the rest are NULL for the loops as written */
  Patch *patch;
  char *script;
} Candidate;

void candidate_free(Candidate *candidate);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Candidate, candidate_free)

typedef struct Candidates Candidates;

/* `region` is as the default pipeline left it. Nothing is computed until the first is asked for.
   If the default `has_lost` to the original, that one is the loops as written. */
Candidates *candidates_new(isl_ctx *ctx, const Source *source, const Region *region,
                           Tactics tactics, bool has_lost);
void candidates_free(Candidates *candidates);

bool candidates_remain(const Candidates *candidates);

/* Makes the next move; NULL if that is not legal. Free the result before `candidates`. */
Candidate *candidates_next(Candidates *candidates);

/* The candidate that was made last is the best so far: small changes now start from it. */
void candidates_prefer(Candidates *candidates, const Candidate *candidate);
