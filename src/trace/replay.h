/* The quick way through a regular innermost loop: iterations whose events are those of the one
   before, each moved by a constant. */
#pragma once

#include "trace/touch.h"

enum { REPLAY_MOST_EVENTS = 32, REPLAY_LEAST_ITERATIONS = 6 };

/* One access of each iteration. */
typedef struct {
  Cell *cell;
  Temporary *temporary; /* or else */
  gssize step;          /* in cells */
  Site site;
} Replayed;

typedef struct {
  const GArray *sites;
  const Shadow *shadow;
  Temporary *temporaries;

  guint period;  /* the events of one iteration */
  guint32 count; /* of iterations */
  guint access_count;
  Replayed accesses[REPLAY_MOST_EVENTS];
} Replay;

/* `events` starts with an iteration. Sets `period` to 0 unless at least a few of the next `most`
   are regular and touch only temporaries, and memory that has its cells. */
void replay_find(Replay *replay, const guint64 *events, const guint64 *end, guint32 most);

/* Makes the accesses of the sink's iteration and those after it, for as long as each has the
   predicted edges. Returns how many it ran; the edges of the last are left in the sink. A temporary
   with a serial must have no sources to pass on. */
guint32 replay_run(Replay *replay, Sink *outer);
