/* Times three versions of the program, and compares their results as `check` does. */
#include "workbench/trial.h"

#include "measure/compare.h"
#include "support/files.h"
#include "workbench/profile.h"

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

/* Returns its best time, or 0 on an error. `code` is NULL for the original, which has run once. */
static double time_version(Experiment *experiment, const char *version, const GString *code,
                           GError **error) {
  if (code)
    announce_progress("Building", version);
  if (code && !experiment_build(experiment, version, code, error))
    return 0;
  announce_progress("Running", version);
  g_autofree char *difference = NULL;
  double spent = code ? 0 : experiment->expected->seconds, best = code ? G_MAXDOUBLE : spent;
  for (int round = !code; round < MOST_RUNS && spent < enough_seconds && !difference; round++) {
    g_autoptr(ProcessResult) run = experiment_run(experiment, version, 0, error);
    g_autofree char *ending = run && run->signal ? process_result_describe(run) : NULL;
    if (!run || (ending && !fail(error, ERROR_INPUT, "the %s program %s\n%s", version, ending,
                                 run->err->str)))
      return 0;
    best = MIN(best, run->seconds);
    spent += run->seconds;
    difference = compare_runs(experiment->expected, run, experiment->settings->ignored);
  }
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
  g_autoptr(Profiler) profiler = profiler_new(experiment, code, &error);
  if (profiler && profiler_sample_time(profiler, seconds + experiment->driver_seconds, &error)) {
    announce(profiler_json(profiler));
    bool has_counters = profiler_has_counters(profiler);
    announce_progress(has_counters ? "Counting events in" : "Simulating the caches for", "current");
    if ((has_counters ? profiler_count_events : profiler_simulate_caches)(profiler, &error))
      announce(profiler_json(profiler));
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
