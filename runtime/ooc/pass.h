/* One pass over the disk. Strips are dealt to the ranks in rounds. Within a round, boundaries go
   from each rank to the next in a pipeline; the last rank spills its own for the next round. So
   between rounds all state is in files, and a checkpoint only has to sync them. */
#pragma once

#include "windows.h"
#include "worker.h"

typedef struct {
  const Job *job;
  unsigned long signature; /* of the inputs */
  Progress saved;          /* the last checkpoint */
  long *versions;          /* of each array */
  bool shows_progress;
  double start_time, checkpoint_time, progress_time;
  double tiles_in_all, tiles_before, tiles_skipped; /* before this pass; before this process */
} Execution;

void execution_run(Execution *execution);
