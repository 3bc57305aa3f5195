/* Whether two runs of a program did the same. */
#pragma once

#include "support/process.h"

/* NULL if both printed and ended alike; otherwise the first difference, in lines ready to print.
   Lines that match `ignored`, which may be NULL and must be G_REGEX_RAW, are passed over. */
char *compare_runs(const ProcessResult *original, const ProcessResult *optimized,
                   const GRegex *ignored);

/* Whether the run printed any line that a comparison would look at. */
bool compare_has_output(const ProcessResult *run, const GRegex *ignored);
