/* loopwright check: builds and runs the original and the optimized program, and compares them. */
#include "cli/arguments.h"
#include "cli/compare_setup.h"
#include "cli/run_setup.h"
#include "measure/timing.h"

#include <stdio.h>

static const double shortest_reliable_process = 0.02, shortest_reliable_call = 0.001;

static bool is_too_short(const Experiment *experiment) {
  return experiment->expected->seconds <
         (experiment->driver ? shortest_reliable_call : shortest_reliable_process);
}

static void print_verdict(const Experiment *experiment, SpeedUp found, int regions_changed) {
  int digits = experiment->driver ? 5 : 3;
  const char *caveat = !regions_changed           ? "noise: no loop was changed"
                       : is_too_short(experiment) ? "too short a run to time"
                                                  : NULL;
  g_autofree char *ratio = caveat
                               ? g_strdup_printf("%.2fx  (%s)", found.before / found.after, caveat)
                               : speed_up_text(found);
  printf("original   %8.*f s\noptimized  %8.*f s\nspeed-up   %*s%s\n", digits, found.before, digits,
         found.after, MAX(8 - (int)strcspn(ratio, "x"), 0), "", ratio);
  g_autofree char *agreement = compare_agreement_text(
      experiment->expected, &experiment->settings->rules, experiment->deviation);
  if (!experiment->driver)
    puts(agreement);
  else if (experiment_has_results(experiment))
    printf("results identical: all the data of %s, which changed\n%s", experiment->function,
           experiment->changes);
  else
    printf("%s changed none of its data: try other --param values\n", experiment->function);
}

static RunOutcome run_version(Timing *timing, int is_optimized, double *seconds, GError **error) {
  Experiment *experiment = timing->data;
  g_autoptr(ProcessResult) run =
      experiment_run(experiment, is_optimized ? "optimized" : "original", 0, error);
  *seconds = run ? run->seconds : 0;
  return !run                                                               ? RUN_FAILED
         : is_optimized && !experiment_require_same(experiment, run, error) ? RUN_WRONG
                                                                            : RUN_GOOD;
}

static bool check_compare(Experiment *experiment, int runs, int regions_changed, GError **error) {
  bool is_pointless = !regions_changed || is_too_short(experiment);
  g_auto(Timing)
      timing = {2, run_version, .rounds = runs ? runs : is_pointless, .data = experiment};
  timing_add(&timing, 0, experiment->expected->seconds);
  if (timing_run(&timing, error) != RUN_GOOD)
    return false;
  print_verdict(experiment, speed_up_between(timing.seconds[0], timing.seconds[1]),
                regions_changed);
  return true;
}

/* Options that name functions or lines are for the first file alone. One that cannot be read is
   compiled as written, as under `cc`. Adds to `regions_changed`. */
static bool optimize_other_sources(Experiment *experiment, int *regions_changed, GError **error) {
  const OptimizeOptions *options = experiment->options;
  if (options->functions || options->scripts || experiment->driver)
    return true;
  g_autoptr(GPtrArray) sources = words_new();
  compiler_line_select(experiment->program->line, ROLE_SOURCE, sources);
  for_each (char, source, sources) {
    g_autoptr(GError) reason = NULL;
    g_autoptr(Optimized) optimized = optimize_file(source, options, &reason);
    if (!optimized) {
      fprintf(stderr, "loopwright: %s is compiled as written: %s\n", source,
              message_body(reason->message));
      continue;
    }
    fputs(optimized->summary->str, stderr);
    *regions_changed += optimized->regions_changed;
    if (optimized->regions_changed &&
        !program_replace_source(experiment->program, source, optimized->text, error))
      return false;
  }
  return true;
}

static bool check_run(const Command *command, char **words, GError **error) {
  g_auto(RunSetup) how = {0};
  g_auto(CompareSetup) comparing = {0};
  g_autoptr(GArray) own = compare_setup_entries(&comparing, NULL);
  g_autoptr(GArray) all = run_setup_entries(&how, &g_array_index(own, GOptionEntry, 0));
  const GOptionEntry *entries = &g_array_index(all, GOptionEntry, 0);
  g_autoptr(Arguments) arguments =
      arguments_parse(command, words, entries,
                      TAKES_SOURCE | TAKES_OPTIMIZE | TAKES_SCRIPT | TAKES_STRATEGY, error);
  if (!arguments || !run_setup_read(&how, error) ||
      !compare_setup_read(&comparing, &how.settings.rules, error))
    return false;
  OptimizeOptions options = arguments->options;
  options.compiler = how.settings.compiler;
  g_autoptr(Experiment) experiment =
      experiment_new(arguments->file, arguments->compiler_words, &how.settings, &options, error);
  if (!experiment)
    return false;
  options.compiler_flags = words_view(experiment->flags);
  g_autoptr(Optimized) optimized = optimize_file(arguments->file, &options, error);
  if (!optimized)
    return false;
  fputs(optimized->summary->str, stderr);
  int regions_changed = optimized->regions_changed;
  return experiment_start(experiment, error) &&
         optimize_other_sources(experiment, &regions_changed, error) &&
         experiment_build(experiment, "optimized", optimized->text, error) &&
         check_compare(experiment, comparing.runs, regions_changed, error);
}

const Command check_command = {
    .name = "check",
    .usage = "FILE [OPTION...] [-- COMPILER FLAGS, OTHER SOURCES, LIBRARIES]",
    .purpose = "Run the original and the optimized program; compare results and times",
    .example = "prog.c --args '2000' -- -I. util.c",
    .run = check_run,
};
