/* Times three versions of the program, and compares their results. */
#include "workbench/trial.h"

#include "measure/compare.h"
#include "support/files.h"
#include "workbench/profile.h"

#include <stdio.h>

/* A short program runs again, and its best time counts. */
enum { MOST_RUNS = 5 };
static const double enough_seconds = 0.5;

typedef struct {
  Launch launch;
  Program *program;
  GRegex *ignored;
  ProcessResult *expected;
  double seconds; /* of the version that was timed last */
} Trial;

static void trial_clear(Trial *trial) {
  g_strfreev(trial->launch.arguments);
  program_free(trial->program);
  g_clear_pointer(&trial->ignored, g_regex_unref);
  process_result_free(trial->expected);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trial, trial_clear)

/* Takes `finding`. */
static void announce(json_t *finding) {
  json_dumpf(finding, stdout, JSON_COMPACT);
  fflush(stdout);
  json_decref(finding);
}

static void announce_progress(const char *action, const char *version) {
  announce(json_pack("{so}", "progress", json_sprintf("%s the %s program", action, version)));
}

static bool time_version(Trial *trial, const char *version, const GString *code, GError **error) {
  announce_progress("Building", version);
  if (!program_build(trial->program, version, code, error))
    return false;
  announce_progress("Running", version);
  const Job *job = trial->launch.job;
  const ProcessOptions options = {.input_path = job->input, .timeout = job->timeout};
  g_autofree char *difference = NULL;
  double best = G_MAXDOUBLE, spent = 0;
  for (int round = 0; round < MOST_RUNS && spent < enough_seconds && !difference; round++) {
    g_autoptr(ProcessResult) run =
        program_run(trial->program, version, trial->launch.arguments, &options, error);
    if (!run)
      return false;
    if (run->timed_out || run->signal) {
      g_autofree char *ending = process_result_describe(run);
      return fail(error, ERROR_INPUT, "the %s program %s\n%s", version, ending,
                  run->timed_out ? "--timeout SECONDS allows more" : run->err->str);
    }
    best = MIN(best, run->seconds);
    spent += run->seconds;
    if (trial->expected)
      difference = compare_runs(trial->expected, run, trial->ignored);
    else
      trial->expected = g_steal_pointer(&run);
  }
  trial->seconds = best;
  announce(json_pack("{s{sf so sb}}", version, "seconds", best, "difference",
                     json_from_text(difference), "has_output",
                     compare_has_output(trial->expected, trial->ignored)));
  return true;
}

static bool time_default(Trial *trial, GError **error) {
  announce_progress("Optimizing", "default");
  const Job *job = trial->launch.job;
  g_autoptr(Optimized) optimized = optimize_file(job->file, &job->options, error);
  return optimized && time_version(trial, "default", optimized->text, error);
}

/* The times stand even if this fails. */
static void add_profile(const Trial *trial, const GString *code, double seconds) {
  g_autoptr(GError) error = NULL;
  announce_progress("Profiling", "current");
  g_autoptr(Profiler) profiler = profiler_new(&trial->launch, code, &error);
  if (profiler && profiler_sample_time(profiler, seconds, &error)) {
    announce(profiler_json(profiler));
    bool has_counters = profiler_has_counters(profiler);
    announce_progress(has_counters ? "Counting events in" : "Simulating the caches for", "current");
    if ((has_counters ? profiler_count_events : profiler_simulate_caches)(profiler, &error))
      announce(profiler_json(profiler));
  }
  if (error)
    announce(json_pack("{so}", "profile_problem", json_from_text(error->message)));
}

bool trial_run(const Job *job, const char *folder, GError **error) {
  g_autofree char *code_path = g_build_filename(folder, TRIAL_CODE, NULL);
  g_autofree char *attributed_path = g_build_filename(folder, TRIAL_ATTRIBUTED_CODE, NULL);
  g_autoptr(GString) code = file_read(code_path, error);
  g_autoptr(GString) attributed = code ? file_read(attributed_path, error) : NULL;
  g_auto(Trial) trial = {.launch.job = job};
  if (!attributed ||
      (job->arguments &&
       !g_shell_parse_argv(job->arguments, NULL, &trial.launch.arguments, error)) ||
      (job->ignored && !(trial.ignored = g_regex_new(job->ignored, G_REGEX_RAW, 0, error))) ||
      !(trial.program = program_new(job->file, job->compiler, job->compiler_words, error)) ||
      !time_version(&trial, "original", NULL, error) ||
      !time_version(&trial, "current", code, error))
    return false;
  double seconds = trial.seconds;
  if (!time_default(&trial, error))
    return false;
  add_profile(&trial, attributed, seconds);
  return true;
}
