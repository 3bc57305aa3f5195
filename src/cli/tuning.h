/* `opt --tune`: checks its options, and shows the search's progress on standard error. */
#pragma once

#include "cli/arguments.h"
#include "cli/run_setup.h"

/* `budget` is the text of --budget, or NULL. */
Optimized *tuning_run(const Arguments *arguments, RunSetup *setup, const char *budget,
                      GError **error);
