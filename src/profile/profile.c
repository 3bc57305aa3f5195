/* To compare, one executable runs with its new loops and without, in turn. Both are sampled, so
   both bear the same cost, and each loop has a time in each run. */
#include "profile/profile.h"

#include "codegen/tally.h"
#include "measure/timing.h"
#include "profile/replay.h"
#include "profile/report.h"
#include "support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { AS_WRITTEN, OPTIMIZED };

typedef struct {
  const ProfileOptions *options;
  Catalog *catalog;
  Shares *shares;     /* of the optimized runs */
  Recording *first;   /* of those */
  GPtrArray *runs[2]; /* for each run, the seconds of each loop */
  Scratch *scratch;
  Replay *input;
  ProcessResult *expected;
  char *difference;
  double deviation;
  bool was_interrupted;
} Profiler;

static void profiler_clear(Profiler *profiler) {
  shares_free(profiler->shares);
  catalog_free(profiler->catalog);
  g_clear_pointer(&profiler->first, recording_free);
  g_ptr_array_unref(profiler->runs[AS_WRITTEN]);
  g_ptr_array_unref(profiler->runs[OPTIMIZED]);
  scratch_free(profiler->scratch);
  g_clear_pointer(&profiler->input, replay_free);
  process_result_free(profiler->expected);
  g_free(profiler->difference);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Profiler, profiler_clear)

static bool read_stream(const char *path, GString *text, GError **error) {
  g_autoptr(GString) read = file_read(path, error);
  return read && g_string_append_len(text, read->str, (gssize)read->len);
}

static Recording *run_captured(Profiler *profiler, int version, GError **error) {
  const CompareRules *rules = &profiler->options->rules;
  g_autofree char *out = scratch_path(profiler->scratch, "out"),
                  *err = scratch_path(profiler->scratch, "err");
  g_autoptr(GArray) watch = compare_watch_files(rules);
  const int flags = O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC;
  char *setting = version == AS_WRITTEN ? "LOOPWRIGHT_OFF=1" : "LOOPWRIGHT_OFF=0";
  SampledProgram program = {
      profiler->options->command,
      (char *[]){PROFILING, profiler->options->compares ? setting : NULL, NULL},
      {replay_begin(profiler->input, error), open(out, flags, 0600), open(err, flags, 0600)}};
  g_autoptr(Recording) recording = program.streams[0] >= 0 ? sampler_run(&program, error) : NULL;
  replay_end(profiler->input);
  close(program.streams[1]);
  close(program.streams[2]);
  return recording && read_stream(out, recording->result->out, error) &&
                 read_stream(err, recording->result->err, error) &&
                 compare_read_files(rules, watch, recording->result, error)
             ? g_steal_pointer(&recording)
             : NULL;
}

static void add_run(Profiler *profiler, int version, const Recording *recording) {
  g_autoptr(Shares) alone = shares_new(profiler->catalog);
  shares_add(alone, recording);
  g_ptr_array_add(profiler->runs[version], shares_seconds(alone));
  if (version == OPTIMIZED)
    shares_add(profiler->shares, recording);
}

static void explain_difference(Profiler *profiler, const char *difference, bool is_unsteady) {
  bool reassociates = false;
  for_each_json (unit, profiler->catalog->units)
    reassociates |= field_is_true(unit, "reassociate");
  profiler->difference = g_strconcat(difference,
                                     is_unsteady    ? UNSTEADY_ORIGINAL
                                     : reassociates ? REORDERED_SUMS
                                                    : "",
                                     NULL);
}

static bool original_is_unsteady(Profiler *profiler) {
  g_autoptr(Recording) again = run_captured(profiler, AS_WRITTEN, NULL);
  g_autofree char *difference =
      again ? compare_runs(profiler->expected, again->result, &profiler->options->rules, NULL)
            : NULL;
  return difference;
}

static void judge(Profiler *profiler, const ProcessResult *optimized) {
  g_autofree char *difference = profiler->difference
                                    ? NULL
                                    : compare_runs(profiler->expected, optimized,
                                                   &profiler->options->rules, &profiler->deviation);
  if (difference)
    explain_difference(profiler, difference, original_is_unsteady(profiler));
}

static RunOutcome run_version(Timing *timing, int version, double *seconds, GError **error) {
  Profiler *profiler = timing->data;
  g_autoptr(Recording) recording = run_captured(profiler, version, error);
  if (!recording || (profiler->was_interrupted = recording->was_interrupted))
    return RUN_FAILED;
  *seconds = recording->result->seconds;
  add_run(profiler, version, recording);
  if (version == OPTIMIZED && profiler->expected) {
    judge(profiler, recording->result);
  } else if (version == AS_WRITTEN && !profiler->expected) {
    profiler->expected = g_steal_pointer(&recording->result);
    if (!profiler->expected->status &&
        !compare_require_files(&profiler->options->rules, profiler->expected, error))
      return RUN_FAILED;
    judge(profiler, profiler->first->result);
  }
  return RUN_GOOD;
}

/* A short program goes on running until its loops, too, have times worth stating. */
static bool is_enough(const Timing *timing) {
  enum { WANTED_SAMPLES = 300, MOST_RUNS = 20, MOST_SECONDS = 15 };
  const Profiler *profiler = timing->data;
  bool wants_samples = profiler->shares->sample_count < WANTED_SAMPLES &&
                       timing->seconds[OPTIMIZED]->len < MOST_RUNS &&
                       timing_total(timing->seconds[AS_WRITTEN]) < MOST_SECONDS;
  return profiler->expected->signal || (!wants_samples && timing_is_settled(timing));
}

static json_t *speed_up_json(SpeedUp speed_up) {
  return json_pack("{sf sf sf sf sf sb so}", "seconds_before", speed_up.before, "seconds_after",
                   speed_up.after, "speed_up", speed_up.before / speed_up.after, "least",
                   speed_up.least, "most", speed_up.most, "is_noise", speed_up_is_noise(speed_up),
                   "text", json_from_owned_text(speed_up_text(speed_up)));
}

/* A run with no sample in the loop counts as half of one. NULL if too few were in it. */
static json_t *loop_speed_up(const Profiler *profiler, const SourceLoop *loop) {
  enum { FEWEST_SAMPLES = 3 };
  double sample = profiler->shares->seconds / (double)MAX(profiler->shares->sample_count, 1);
  g_auto(Timing) times = {0};
  for (int version = AS_WRITTEN; version <= OPTIMIZED; version++)
    for_each (GArray, run, profiler->runs[version])
      timing_add(
          &times, version,
          MAX(loop->index < run->len ? g_array_index(run, double, loop->index) : 0, sample / 2));
  SpeedUp found = speed_up_between(times.seconds[AS_WRITTEN], times.seconds[OPTIMIZED]);
  return sample && MAX(found.before, found.after) > FEWEST_SAMPLES * sample ? speed_up_json(found)
                                                                            : NULL;
}

static json_t *comparison_json(const Profiler *profiler, const Timing *timing) {
  SpeedUp whole = speed_up_between(timing->seconds[AS_WRITTEN], timing->seconds[OPTIMIZED]);
  json_t *comparison = speed_up_json(whole);
  char *results = profiler->difference
                      ? g_strconcat("results differ: ", profiler->difference, NULL)
                      : compare_agreement_text(profiler->expected, &profiler->options->rules,
                                               profiler->deviation);
  json_object_update_new(comparison, json_pack("{si sb so}", "runs", whole.rounds, "same",
                                               !profiler->difference, "results",
                                               json_from_owned_text(g_strchomp(results))));
  return comparison;
}

/* Without a comparison there is one version, whose runs only add samples. */
static RunOutcome run_again(Timing *timing, int version G_GNUC_UNUSED, double *seconds,
                            GError **error) {
  return run_version(timing, OPTIMIZED, seconds, error);
}

static json_t *repeated(Profiler *profiler, GError **error) {
  bool compares = profiler->options->compares;
  profiler->input = replay_new();
  if (!(profiler->scratch = scratch_new(error)) ||
      !(profiler->first = run_captured(profiler, OPTIMIZED, error)))
    return NULL;
  add_run(profiler, OPTIMIZED, profiler->first);
  g_auto(Timing) timing = {1 + compares, compares ? run_version : run_again, is_enough,
                           profiler->options->runs, .data = profiler};
  timing_add(&timing, timing.versions - 1, profiler->first->result->seconds);
  profiler->was_interrupted = profiler->first->was_interrupted;
  if (!profiler->was_interrupted && timing_run(&timing, error) != RUN_GOOD &&
      !profiler->was_interrupted)
    return NULL;
  g_autoptr(GPtrArray) loops = g_ptr_array_new();
  json_t *profile = profile_json(profiler->shares, profiler->options->command, profiler->first,
                                 (int)profiler->runs[OPTIMIZED]->len, loops);
  if (profiler->was_interrupted)
    json_array_append_new(json_object_get(profile, "notes"),
                          json_string("the runs were interrupted"));
  if (profiler->first->result->status)
    fputs(profiler->first->result->err->str, stderr);
  if (!profiler->expected)
    return profile;
  json_object_set_new(profile, "comparison", comparison_json(profiler, &timing));
  for_each (SourceLoop, loop, loops) {
    json_t *speed_up = loop_speed_up(profiler, loop);
    json_object_set_new(json_array_get(json_object_get(profile, "loops"), loop_index), "comparison",
                        speed_up ? speed_up : json_null());
  }
  return profile;
}

json_t *profile_take(const ProfileOptions *options, GError **error) {
  Catalog *catalog = catalog_new();
  g_auto(Profiler)
      profiler = {options, catalog, shares_new(catalog),
                  .runs = {g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                           g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)}};
  if (options->compares || options->runs > 1)
    return repeated(&profiler, error);
  const SampledProgram program = {
      options->command,
      (char *[]){PROFILING, NULL},
      {STDIN_FILENO, options->keeps_output_clean ? STDERR_FILENO : STDOUT_FILENO, STDERR_FILENO}};
  if (!(profiler.first = sampler_run(&program, error)))
    return NULL;
  shares_add(profiler.shares, profiler.first);
  g_autoptr(GPtrArray) loops = g_ptr_array_new();
  return profile_json(profiler.shares, options->command, profiler.first, 1, loops);
}
