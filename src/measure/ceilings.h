/* How fast this machine computes and loads. */
#pragma once

#include "support/json.h"

/* {"one": C, "all": C}, where C has "threads", and the "operations", and the bytes from "cache" and
   from "memory", of a second. It takes about a second. `compiler` is as for program_new. */
json_t *ceilings_measure(const char *compiler, GError **error);
