/* `opt --tune`: checks its options, and shows the search's progress on standard error. */
#include "cli/tuning.h"

#include "measure/tune.h"

#include <stdio.h>
#include <unistd.h>

enum { DEFAULT_BUDGET = 60, LARGEST_BUDGET = 1000000, BAR_WIDTH = 20, LOG_LINES = 10 };
#define ERASE_LINE "\r\033[K"

typedef struct {
  double budget;
  bool is_terminal;
  int lines_logged;
} Bar;

/* A terminal gets one line that changes; a log gets a line for each tenth of the budget. */
static void draw(const TuneProgress *progress, void *data) {
  Bar *bar = data;
  double done = MIN(progress->seconds / bar->budget, 1);
  if (bar->is_terminal)
    fputs(ERASE_LINE, stderr);
  if (progress->news)
    fprintf(stderr, "%s\n", progress->news);
  if (!bar->is_terminal && (int)(done * LOG_LINES) < bar->lines_logged)
    return;
  bar->lines_logged = (int)(done * LOG_LINES) + 1;
  g_autofree char *filled = g_strnfill((gsize)(done * BAR_WIDTH), '#');
  fprintf(stderr, "tuning [%-*s] %.0f of %g s, %d tried, best %.2fx%s", BAR_WIDTH, filled,
          progress->seconds, bar->budget, progress->tried, progress->gain,
          bar->is_terminal ? "" : "\n");
}

static bool check_options(const Arguments *arguments, const char *budget, double *seconds,
                          GError **error) {
  const OptimizeOptions *options = &arguments->options;
  if (options->scripts || options->strategy || options->only_inspects || options->dump_after)
    return fail(error, ERROR_USAGE,
                "--tune chooses the steps: it takes no --script, --apply, --strategy or "
                "--dump-after");
  char *end = "";
  *seconds = budget ? g_ascii_strtod(budget, &end) : DEFAULT_BUDGET;
  return (!*end && *seconds > 0 && *seconds <= LARGEST_BUDGET) ||
         fail(error, ERROR_USAGE, "--budget takes a positive number of seconds up to %d, not '%s'",
              LARGEST_BUDGET, budget);
}

Optimized *tuning_run(const Arguments *arguments, RunSetup *setup, const char *budget,
                      GError **error) {
  Bar bar = {.is_terminal = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0};
  if (!check_options(arguments, budget, &bar.budget, error) || !run_setup_read(setup, error))
    return NULL;
  g_autoptr(Experiment) experiment = experiment_new(arguments->file, arguments->compiler_words,
                                                    &setup->settings, &arguments->options, error);
  if (!experiment)
    return NULL;
  Optimized *tuned = tune(experiment, &(TuneOptions){bar.budget, draw, &bar}, error);
  if (bar.is_terminal)
    fputs(ERASE_LINE, stderr);
  return tuned;
}
