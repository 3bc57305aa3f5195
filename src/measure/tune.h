/* Searches, by measurement, for faster Plans than the default pipeline's. */
#pragma once

#include "measure/experiment.h"

typedef struct {
  double seconds;   /* since the start */
  int tried;        /* candidates that were built and run */
  double gain;      /* of the best so far over the default */
  const char *news; /* lines to keep, on an improvement or a fault; or NULL */
} TuneProgress;

typedef struct {
  double budget; /* seconds */
  void (*report)(const TuneProgress *progress, void *data);
  void *data;
} TuneOptions;

/* `experiment` is not started yet. The result has a script, and its summary ends with the times. It
   is the default's unless another version beat that in a last series of runs. */
Optimized *tune(Experiment *experiment, const TuneOptions *options, GError **error);
