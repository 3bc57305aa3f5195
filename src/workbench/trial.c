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

/* Returns its best time, or 0 on an error. The original has run once already. */
static double time_built(Experiment *experiment, const char *version, GError **error) {
  announce_progress("Running", version);
  Timed timed = {experiment, version, NULL};
  g_auto(Timing) timing = {1, run_once, is_enough, .data = &timed};
  if (g_str_equal(version, "original"))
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

static double time_version(Experiment *experiment, const char *version, const GString *code,
                           GError **error) {
  announce_progress("Building", version);
  return experiment_build(experiment, version, code, error) ? time_built(experiment, version, error)
                                                            : 0;
}

/* As the project's own build would, given `script`, which may be NULL. */
static bool build_through_cc(Experiment *experiment, const char *version, const char *script,
                             GError **error) {
  announce_progress("Building", version);
  g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
  g_autoptr(GPtrArray) compiler = words_new();
  WORDS_ADD(compiler, self, "cc", "-q", experiment->options->reassociate ? "--reassociate" : NULL);
  if (script)
    WORDS_ADD(compiler, "--script", script);
  words_add_all(compiler, experiment->program->compiler);
  Program program = *experiment->program;
  program.compiler = words_view(compiler);
  return program_build(&program, version, NULL, error);
}

/* A script that `cc` cannot take makes it say more than it does without. */
static bool time_project(Experiment *experiment, const char *folder, GError **error) {
  g_autofree char *script = g_build_filename(folder, TRIAL_SCRIPT, NULL);
  const GString *messages = experiment->program->messages;
  announce(json_pack("{sb}", "is_of_project", true));
  if (!build_through_cc(experiment, "default", NULL, error))
    return false;
  g_autofree char *usual = g_strdup(messages->str);
  return build_through_cc(experiment, "current", script, error) &&
         (strlen(usual) >= messages->len || fail(error, ERROR_INPUT, "%s", messages->str)) &&
         time_built(experiment, "default", error) > 0 &&
         time_built(experiment, "current", error) > 0;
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
  if (time_built(experiment, "original", error) <= 0)
    return false;
  if (job->run.style == BUILD_AS_GIVEN)
    return time_project(experiment, folder, error);
  double seconds = time_version(experiment, "current", code, error);
  if (seconds <= 0 || !time_default(experiment, job, error))
    return false;
  add_profile(experiment, attributed, seconds);
  return true;
}
