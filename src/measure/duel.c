/* Decides which of two built versions is faster. */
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

typedef struct {
  Experiment *experiment;
  Version versions[2]; /* the holder and the challenger, with the seconds of this round */
  int rounds, losses;
} Duel;

static RunOutcome take_turn(Timing *timing, int turn, double *seconds, GError **error) {
  Duel *duel = timing->data;
  Version *holder = &duel->versions[0], *version = &duel->versions[turn];
  version->seconds = 0;
  RunOutcome outcome =
      version_run(duel->experiment, version, turn ? version_limit(holder) : 0, error);
  *seconds = version->seconds;
  duel->losses += turn && (outcome == RUN_SLOWER || *seconds * least_gain > holder->seconds);
  return turn || outcome == RUN_GOOD ? outcome : RUN_FAILED;
}

static bool is_lost(const Duel *duel) { return duel->losses > duel->rounds / 4; }

static bool is_decided(const Timing *timing) {
  const Duel *duel = timing->data;
  return is_lost(duel) || (int)timing->seconds[0]->len >= duel->rounds;
}

/* The challenger must win three rounds in four, and have the best time. */
RunOutcome duel(Experiment *experiment, Version *challenger, Version *holder, int rounds,
                GError **error) {
  Duel state = {experiment, {*holder, *challenger}, .rounds = rounds};
  g_auto(Timing) timing = {2, take_turn, is_decided, .data = &state};
  RunOutcome outcome = rounds ? timing_run(&timing, error) : RUN_GOOD;
  if (outcome != RUN_GOOD)
    return outcome;
  if (rounds) {
    holder->seconds = timing_best(timing.seconds[0]);
    challenger->seconds = timing_best(timing.seconds[1]);
  }
  return !is_lost(&state) && challenger->seconds * least_gain <= holder->seconds ? RUN_GOOD
                                                                                 : RUN_SLOWER;
}
