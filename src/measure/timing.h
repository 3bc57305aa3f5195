/* Runs versions of a program in turn, and says how much faster one is than another. */
#pragma once

#include "support/diagnostic.h"

typedef enum {
  RUN_FAILED, /* sets the error */
  RUN_WRONG,  /* sets the error */
  RUN_SLOWER,
  RUN_GOOD,
} RunOutcome;

enum { MOST_TIMED_VERSIONS = 2 };

typedef struct Timing Timing;
struct Timing {
  int versions;
  RunOutcome (*run)(Timing *timing, int version, double *seconds, GError **error);
  bool (*is_enough)(const Timing *timing); /* asked after each round; NULL for timing_is_settled */
  int rounds;                              /* exactly so many instead; or 0 */
  void *data;
  GArray *seconds[MOST_TIMED_VERSIONS]; /* double: one for each run so far */
};

void timing_clear(Timing *timing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Timing, timing_clear)

/* Counts a run that was made before; it stands for the version's next turn. */
void timing_add(Timing *timing, int version, double seconds);

/* Good, unless a run fails or is wrong. */
RunOutcome timing_run(Timing *timing, GError **error);

/* Whether the speed-up of the second version is known well enough, or has had its time. */
bool timing_is_settled(const Timing *timing);

double timing_best(const GArray *seconds);
double timing_total(const GArray *seconds);

typedef struct {
  double before, after; /* seconds: geometric means */
  double least, most;   /* of the ratio, with 95% confidence; 0 after one round */
  int rounds;
} SpeedUp;

/* The arrays hold the seconds of the same rounds. */
SpeedUp speed_up_between(const GArray *before, const GArray *after);
bool speed_up_is_noise(SpeedUp speed_up);

/* "1.93x (1.85x to 2.01x in 5 runs)", or "1.01x (no difference beyond noise: ...)" */
char *speed_up_text(SpeedUp speed_up);
