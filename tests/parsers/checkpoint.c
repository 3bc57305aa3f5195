/* Checkpoints of out-of-core runs. One that is accepted names a spill that can exist. */
#include "target.h"

#include "../../runtime/ooc/checkpoint.h"

#include <glib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autofree char *text = g_strndup((const char *)data, size);
  Checkpoint checkpoint;
  if (checkpoint_parse(&checkpoint, text))
    g_assert(checkpoint.progress.slot < SPILL_SLOTS && g_str_has_suffix(text, "\n"));
  return 0;
}
