/* Times three versions of the program, and compares their results as `check` does. */
#include "workbench/trial.h"

#include "measure/timing.h"
#include "profile/loop_costs.h"
#include "support/files.h"

#include <stdio.h>

/* A short program runs again, and its best time counts. */
enum { MOST_RUNS = 5, LONGEST_COMPLAINT = 400 };
static const double enough_seconds = 0.5;

/* Takes `finding`. */
static void announce(json_t *finding) {
  json_dumpf(finding, stdout, JSON_COMPACT);
  fflush(stdout);
  json_decref(finding);
}

static void announce_progress(const char *action, const char *version) {
  announce(json_pack("{so}", "progress", json_sprintf("%s the %s program", action, version)));
}

/* What a comparison with the original's run is worth. */
static void announce_original(const Experiment *experiment) {
  const ProcessResult *run = experiment->expected;
  const GString *said = run->err->len ? run->err : run->out;
  char **parameters = experiment->settings->parameters;
  g_autofree char *values = parameters ? g_strjoinv(", ", parameters) : g_strdup("");
  announce(json_pack(
      "{si so so}", "status", run->status, "complaint",
      json_from_owned_text(run->status ? g_strndup(said->str, LONGEST_COMPLAINT) : NULL), "call",
      json_from_owned_text(
          experiment->driver ? g_strdup_printf("%s(%s)", experiment->function, values) : NULL)));
}

typedef struct {
  Experiment *experiment;
  const char *version;
  char *difference;
} Timed;

static RunOutcome run_once(Timing *timing, int index G_GNUC_UNUSED, double *seconds,
                           GError **error) {
  Timed *timed = timing->data;
  g_autoptr(ProcessResult) run = experiment_run(timed->experiment, timed->version, 0, error);
  g_autofree char *ending = run && run->signal ? process_result_describe(run) : NULL;
  if (!run || (ending && !fail(error, ERROR_INPUT, "the %s program %s\n%s", timed->version, ending,
                               run->err->str)))
    return RUN_FAILED;
  *seconds = run->seconds;
  timed->difference =
      compare_runs(timed->experiment->expected, run, &timed->experiment->settings->rules, NULL);
  return RUN_GOOD;
}

static bool is_enough(const Timing *timing) {
  return ((Timed *)timing->data)->difference || timing->seconds[0]->len >= MOST_RUNS ||
         timing_total(timing->seconds[0]) >= enough_seconds;
}

/* Returns its best time, or 0 on an error. `code` is NULL for the original, which has run once. */
static double time_version(Experiment *experiment, const char *version, const GString *code,
                           GError **error) {
  if (code)
    announce_progress("Building", version);
  if (code && !experiment_build(experiment, version, code, error))
    return 0;
  announce_progress("Running", version);
  Timed timed = {experiment, version, NULL};
  g_auto(Timing) timing = {1, run_once, is_enough, .data = &timed};
  if (!code)
    timing_add(&timing, 0, experiment->expected->seconds);
  if (timing_run(&timing, error) != RUN_GOOD)
    return 0;
  g_autofree char *difference = timed.difference;
  double best = timing_best(timing.seconds[0]);
  bool is_unsteady = false;
  const char *cause = difference ? experiment_likely_cause(experiment, &is_unsteady) : NULL;
  announce(json_pack("{s{sf so ss? sb sb}}", version, "seconds", best, "difference",
                     json_from_text(difference), "cause", cause, "is_unsteady", is_unsteady,
                     "has_output", experiment_has_results(experiment)));
  return best;
}

static bool time_default(Experiment *experiment, const Job *job, GError **error) {
  announce_progress("Optimizing", "default");
  g_autoptr(Optimized) optimized = optimize_file(job->file, &job->options, error);
  return optimized && time_version(experiment, "default", optimized->text, error) > 0;
}

/* The times stand even if this fails. */
static void add_profile(Experiment *experiment, const GString *code, double seconds) {
  g_autoptr(GError) error = NULL;
  announce_progress("Profiling", "current");
  g_autoptr(LoopCosts) costs = loop_costs_new(experiment, code, &error);
  if (costs && loop_costs_sample_time(costs, seconds + experiment->driver_seconds, &error)) {
    announce(loop_costs_json(costs));
    bool has_counters = loop_costs_has_counters(costs);
    announce_progress(has_counters ? "Counting events in" : "Simulating the caches for", "current");
    if ((has_counters ? loop_costs_count_events : loop_costs_simulate_caches)(costs, &error))
      announce(loop_costs_json(costs));
  }
  if (error)
    announce(json_pack("{so}", "profile_problem", json_from_text(error->message)));
}

bool trial_run(const Job *job, const char *folder, char *function, GError **error) {
  g_autofree char *code_path = g_build_filename(folder, TRIAL_CODE, NULL);
  g_autofree char *attributed_path = g_build_filename(folder, TRIAL_ATTRIBUTED_CODE, NULL);
  g_autoptr(GString) code = file_read(code_path, error);
  g_autoptr(GString) attributed = code ? file_read(attributed_path, error) : NULL;
  char *called[] = {function, NULL};
  OptimizeOptions options = job->options;
  options.functions = function ? called : options.functions;
  g_autoptr(Experiment) experiment =
      attributed ? experiment_new(job->file, job->compiler_words, &job->run, &options, error)
                 : NULL;
  announce_progress("Building and running", "original");
  if (!experiment || !experiment_start(experiment, error))
    return false;
  announce_original(experiment);
  double seconds = time_version(experiment, "original", NULL, error) > 0
                       ? time_version(experiment, "current", code, error)
                       : 0;
  if (seconds <= 0 || !time_default(experiment, job, error))
    return false;
  add_profile(experiment, attributed, seconds);
  return true;
}
