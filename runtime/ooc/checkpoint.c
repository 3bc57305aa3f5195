#include "checkpoint.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHECKPOINT_VERSION = 1 };

char *checkpoint_format(const Checkpoint *checkpoint, char text[CHECKPOINT_SIZE]) {
  const Progress *progress = &checkpoint->progress;
  snprintf(text, CHECKPOINT_SIZE,
           "loopwright checkpoint %d\nplan %s\ninputs %lx\npass %ld strip %ld slot %ld\n",
           CHECKPOINT_VERSION, checkpoint->fingerprint, checkpoint->signature, progress->pass,
           progress->strip, progress->slot);
  return text;
}

static const char *text_after(const char *text, const char *key) {
  const char *found = strstr(text, key);
  return found ? found + strlen(key) : "";
}

/* Only what would be written again, byte for byte, is believed. */
bool checkpoint_parse(Checkpoint *checkpoint, const char *text) {
  Progress progress = {strtol(text_after(text, "\npass "), NULL, 10),
                       strtol(text_after(text, " strip "), NULL, 10),
                       strtol(text_after(text, " slot "), NULL, 10)};
  *checkpoint = (Checkpoint){.signature = strtoul(text_after(text, "\ninputs "), NULL, 16),
                             .progress = progress};
  snprintf(checkpoint->fingerprint, sizeof checkpoint->fingerprint, "%.*s", FINGERPRINT_LENGTH,
           text_after(text, "\nplan "));
  char again[CHECKPOINT_SIZE];
  return progress.pass >= 0 && progress.strip >= 0 && progress.slot >= 0 &&
         progress.slot < SPILL_SLOTS && strcmp(checkpoint_format(checkpoint, again), text) == 0;
}
