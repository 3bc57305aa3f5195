/* Versions of a program, each built, run and compared with the original in the same way. A file
   without a main is run through a driver, which calls one function on generated data. */
#pragma once

#include "driver/optimize.h"
#include "measure/compare.h"
#include "measure/program.h"

/* How the program is built and run. Each pointer may be NULL. */
typedef struct {
  char *compiler;
  char **arguments;
  char *input;
  CompareRules rules;
  char **parameters; /* "NAME=VALUE"; with any, the driver is used even if there is a main */
  int threads;       /* 0 leaves it to the environment */
  double timeout;    /* for each run */
  BuildStyle style;
  char *host; /* see Program */
} RunSettings;

typedef struct {
  const RunSettings *settings;
  const OptimizeOptions *options;
  Program *program;
  GPtrArray *flags;        /* those that the compiler gets: the defaults define macros too */
  ProcessResult *expected; /* the original's first run */
  double deviation;        /* the largest that the rules have let pass */
  /* With a driver: */
  const char *function;
  GString *driver;
  char *changes;         /* a line for each variable that the function changed */
  double driver_seconds; /* the longest that it took besides the call */
} Experiment;

/* `settings` and `options` must outlive it. */
Experiment *experiment_new(const char *file, char *const *compiler_words,
                           const RunSettings *settings, const OptimizeOptions *options,
                           GError **error);
void experiment_free(Experiment *experiment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Experiment, experiment_free)

/* Builds the version "original", with a driver if it needs one, and runs it. */
bool experiment_start(Experiment *experiment, GError **error);

bool experiment_build(const Experiment *experiment, const char *version, const GString *text,
                      GError **error);

/* With a driver, `seconds` are those of the call alone. A run may be stopped once they pass
   `limit`; if that is 0, the settings' time-out holds, and is an error. */
ProcessResult *experiment_run(Experiment *experiment, const char *version, double limit,
                              GError **error);

/* Adds the arguments that a version is run with. */
void experiment_add_arguments(const Experiment *experiment, GPtrArray *words);

/* What other than a wrong optimization may explain a difference, or "". To find out, it runs the
   original again; `is_unsteady` is whether that differed too. */
const char *experiment_likely_cause(Experiment *experiment, bool *is_unsteady);

/* Fails with the first difference from the original's run, and what may have caused it. */
bool experiment_require_same(Experiment *experiment, const ProcessResult *run, GError **error);

/* Whether a comparison looks at anything but the exit status. */
bool experiment_has_results(const Experiment *experiment);
