/* loopwright check: builds and runs the original and the optimized program, and compares them. */
#include "cli/arguments.h"
#include "cli/run_setup.h"
#include "trace/inspect/inspect.h"

#include <stdio.h>

static const double shortest_reliable_process = 0.02, shortest_reliable_call = 0.001;

static void print_verdict(const Experiment *experiment, double original, double optimized,
                          int regions_changed) {
  int digits = experiment->driver ? 5 : 3;
  printf("original   %8.*f s\noptimized  %8.*f s\nspeed-up   %8.2fx", digits, original, digits,
         optimized, original / optimized);
  if (regions_changed == 0)
    fputs("  (noise: no loop was changed)", stdout);
  else if (original < (experiment->driver ? shortest_reliable_call : shortest_reliable_process))
    fputs("  (too short a run to time)", stdout);
  bool has_results = experiment_has_results(experiment);
  if (experiment->driver && has_results)
    printf("\nresults identical: all the data of %s, which changed\n%s", experiment->function,
           experiment->changes);
  else if (experiment->driver)
    printf("\n%s changed none of its data: try other --param values\n", experiment->function);
  else if (has_results)
    printf("\nresults identical: standard output, standard error and exit status %d\n",
           experiment->expected->status);
  else
    printf("\nonly the exit status (%d) was compared: make the program print its results\n",
           experiment->expected->status);
}

static bool check_compare(Experiment *experiment, int runs, int regions_changed, GError **error) {
  double original = experiment->expected->seconds, optimized = G_MAXDOUBLE;
  for (int round = 0; round < runs; round++) {
    if (round > 0) {
      g_autoptr(ProcessResult) again = experiment_run(experiment, "original", 0, error);
      if (!again)
        return false;
      original = MIN(original, again->seconds);
    }
    g_autoptr(ProcessResult) run = experiment_run(experiment, "optimized", 0, error);
    if (!run || !experiment_require_same(experiment, run, error))
      return false;
    optimized = MIN(optimized, run->seconds);
  }
  print_verdict(experiment, original, optimized, regions_changed);
  return true;
}

static bool check_run(const Command *command, char **words, GError **error) {
  g_auto(RunSetup) how = {0};
  int runs = 1;
  const GOptionEntry own[] = {{"runs", 0, 0, G_OPTION_ARG_INT, &runs,
                               "Run each program N times and keep the best time (1)", "N"},
                              G_OPTION_ENTRY_NULL};
  g_autoptr(GArray) all = run_setup_entries(&how, own);
  const GOptionEntry *entries = &g_array_index(all, GOptionEntry, 0);
  g_autoptr(Arguments) arguments =
      arguments_parse(command, words, entries,
                      TAKES_SOURCE | TAKES_OPTIMIZE | TAKES_SCRIPT | TAKES_STRATEGY, error);
  if (!arguments || !run_setup_read(&how, error))
    return false;
  if (runs < 1)
    return fail(error, ERROR_USAGE, "--runs must be positive");
  OptimizeOptions options = arguments->options;
  g_autoptr(Experiment) experiment =
      experiment_new(arguments->file, arguments->compiler_words, &how.settings, &options, error);
  if (!experiment)
    return false;
  options.compiler_flags = words_view(experiment->flags);
  g_autoptr(Optimized) optimized =
      (arguments->inspects ? inspect_file : optimize_file)(arguments->file, &options, error);
  if (!optimized)
    return false;
  fputs(optimized->summary->str, stderr);
  return experiment_start(experiment, error) &&
         experiment_build(experiment, "optimized", optimized->text, error) &&
         check_compare(experiment, runs, optimized->regions_changed, error);
}

const Command check_command = {
    .name = "check",
    .usage = "FILE [OPTION...] [-- COMPILER FLAGS, OTHER SOURCES, LIBRARIES]",
    .purpose = "Run the original and the optimized program; compare results and times",
    .example = "prog.c --args '2000' -- -I. util.c",
    .run = check_run,
};
