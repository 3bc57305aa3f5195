/* Runs in turn see the same load on the machine, so each pair is compared by itself. */
#include "measure/duel.h"

static const double least_gain = 1.02, hopeless_factor = 1.5, start_up_seconds = 0.1;

RunOutcome version_run(Experiment *experiment, Version *version, double limit, GError **error) {
  g_autoptr(ProcessResult) run = experiment_run(experiment, version->name, limit, error);
  if (!run)
    return RUN_FAILED;
  if (!run->timed_out && !experiment_require_same(experiment, run, error))
    return RUN_WRONG;
  version->seconds = version->seconds ? MIN(version->seconds, run->seconds) : run->seconds;
  return run->timed_out ? RUN_SLOWER : RUN_GOOD;
}

double version_limit(const Version *version) {
  return hopeless_factor * version->seconds + start_up_seconds;
}

/* The challenger must win three rounds in four, and have the best time. */
RunOutcome duel(Experiment *experiment, Version *challenger, Version *holder, int rounds,
                GError **error) {
  for (int round = 0, losses = 0; round < rounds; round++) {
    Version ours = *challenger, theirs = *holder;
    ours.seconds = theirs.seconds = 0;
    if (version_run(experiment, &theirs, 0, error) != RUN_GOOD)
      return RUN_FAILED;
    RunOutcome outcome = version_run(experiment, &ours, version_limit(&theirs), error);
    if (outcome == RUN_FAILED || outcome == RUN_WRONG)
      return outcome;
    holder->seconds = round ? MIN(holder->seconds, theirs.seconds) : theirs.seconds;
    challenger->seconds = round ? MIN(challenger->seconds, ours.seconds) : ours.seconds;
    losses += outcome == RUN_SLOWER || ours.seconds * least_gain > theirs.seconds;
    if (losses > rounds / 4)
      return RUN_SLOWER;
  }
  return challenger->seconds * least_gain <= holder->seconds ? RUN_GOOD : RUN_SLOWER;
}
