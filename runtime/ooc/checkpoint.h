/* The text of a checkpoint file. The planner reads it too. */
#pragma once

#include <stdbool.h>

#define CHECKPOINT_NAME "checkpoint"

enum { CHECKPOINT_SIZE = 256, FINGERPRINT_LENGTH = 64, SPILL_SLOTS = 3 };

typedef struct {
  long pass;  /* counted through all stages; past the last, only renaming is left */
  long strip; /* the first that is not done */
  long slot;  /* of the spill that holds its boundary */
} Progress;

typedef struct {
  char fingerprint[FINGERPRINT_LENGTH + 1]; /* of the plan and the code */
  unsigned long signature;                  /* of the inputs */
  Progress progress;
} Checkpoint;

char *checkpoint_format(const Checkpoint *checkpoint, char text[CHECKPOINT_SIZE]);

/* False if the text is damaged or of another version. */
bool checkpoint_parse(Checkpoint *checkpoint, const char *text);
