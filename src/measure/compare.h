/* Whether two runs of a program did the same. */
#pragma once

#include "support/process.h"

/* All zero: the two streams and the ending, byte for byte. */
typedef struct {
  GRegex *ignored;           /* G_REGEX_RAW: lines that match are passed over */
  char **files;              /* that the program writes */
  double relative, absolute; /* by how much numbers may differ */
} CompareRules;

/* Before a run: notes the state of the files, to tell afterwards whether it wrote them. */
GArray *compare_watch_files(const CompareRules *rules);

/* After it: reads those that it wrote into its `files`. */
bool compare_read_files(const CompareRules *rules, const GArray *watch, ProcessResult *run,
                        GError **error);

/* Fails if the run did not write each of the files. */
bool compare_require_files(const CompareRules *rules, const ProcessResult *run, GError **error);

/* NULL if both printed, wrote and ended alike; otherwise the first difference, in lines ready to
   print. `deviation`, which may be NULL, grows to the largest relative difference let pass. */
char *compare_runs(const ProcessResult *original, const ProcessResult *optimized,
                   const CompareRules *rules, double *deviation);

/* Whether the run printed or wrote any line that a comparison would look at. */
bool compare_has_output(const ProcessResult *run, const CompareRules *rules);

/* "results identical: standard output, ..." for runs like this one that did not differ. */
char *compare_agreement_text(const ProcessResult *run, const CompareRules *rules, double deviation);

/* The likely cause when two runs of the original differ. */
#define UNSTEADY_ORIGINAL                                                                          \
  "Two runs of the original differ too. --ignore REGEX passes over lines such as times."
#define REORDERED_SUMS                                                                             \
  "You allowed floating-point operations to be reordered, which changes their rounding. "          \
  "--tolerance 1e-9 lets numbers differ by that much."
