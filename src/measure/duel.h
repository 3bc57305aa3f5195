/* Decides which of two built versions is faster, by running them in turn. */
#pragma once

#include "measure/experiment.h"
#include "measure/timing.h"

typedef struct {
  char name[32];
  double seconds; /* the least so far; 0 before its first run */
} Version;

/* One run, whose results are compared with the original's. It is slower if it passes `limit`
   seconds; 0 for none. */
RunOutcome version_run(Experiment *experiment, Version *version, double limit, GError **error);

/* A run that takes longer than this cannot beat the version. */
double version_limit(const Version *version);

/* Good if the challenger is clearly faster. Both versions' seconds become those of this duel; with
   no rounds, those that they have decide. A wrong result from the holder is a failure. */
RunOutcome duel(Experiment *experiment, Version *challenger, Version *holder, int rounds,
                GError **error);
