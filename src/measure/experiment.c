/* Builds, runs and compares versions of a program, through a driver if it has no main. */
#include "measure/experiment.h"

#include "measure/driver_text.h"
#include "support/files.h"

#include <glib/gstdio.h>

Experiment *experiment_new(const char *file, char *const *compiler_words,
                           const RunSettings *settings, const OptimizeOptions *options,
                           GError **error) {
  Program *program =
      program_new_in_style(file, settings->compiler, compiler_words, settings->style, error);
  if (!program)
    return NULL;
  program->host = settings->host;
  Experiment *experiment = g_new(Experiment, 1);
  *experiment = (Experiment){settings, options, program, .flags = words_new()};
  compiler_line_select(program->line, ROLE_FLAG, experiment->flags);
  return experiment;
}

void experiment_free(Experiment *experiment) {
  program_free(experiment->program);
  g_ptr_array_unref(experiment->flags);
  process_result_free(experiment->expected);
  if (experiment->driver)
    g_string_free(experiment->driver, TRUE);
  g_free(experiment->changes);
  g_free(experiment);
}

bool experiment_build(const Experiment *experiment, const char *version, const GString *text,
                      GError **error) {
  g_autoptr(GString) whole = g_string_new_len(text->str, (gssize)text->len);
  g_string_append(whole, experiment->driver ? experiment->driver->str : "");
  return program_build(experiment->program, version, whole, error);
}

/* The report has the call's nanoseconds, and then the changes. */
static void read_report(Experiment *experiment, const char *path, ProcessResult *run) {
  g_autoptr(GString) report = file_read(path, NULL);
  g_remove(path);
  if (!report)
    return;
  char *end;
  double seconds = MAX(g_ascii_strtod(report->str, &end), 1) / 1e9;
  experiment->driver_seconds = MAX(experiment->driver_seconds, run->seconds - seconds);
  run->seconds = seconds;
  if (!experiment->changes)
    experiment->changes = g_strdup(end + (*end == '\n'));
}

void experiment_add_arguments(const Experiment *experiment, GPtrArray *words) {
  if (!experiment->driver) {
    words_add_all(words, experiment->settings->arguments);
    return;
  }
  g_ptr_array_add(words, scratch_path(experiment->program->scratch, "sizes"));
  g_ptr_array_add(words, scratch_path(experiment->program->scratch, "report"));
}

static ProcessResult *run_on_threads(Experiment *experiment, const char *version, int threads,
                                     double limit, GError **error) {
  const RunSettings *settings = experiment->settings;
  g_autoptr(GPtrArray) arguments = words_new();
  experiment_add_arguments(experiment, arguments);
  g_autofree char *variable = threads ? g_strdup_printf("OMP_NUM_THREADS=%d", threads) : NULL;
  const ProcessOptions options = {.environment = (char *[]){variable, NULL},
                                  .input_path = settings->input,
                                  .timeout = limit ? limit + 2 * experiment->driver_seconds
                                                   : settings->timeout};
  g_autoptr(GArray) watch = compare_watch_files(&settings->rules);
  g_autoptr(ProcessResult) run =
      program_run(experiment->program, version, words_view(arguments), &options, error);
  if (run && run->timed_out && !limit) {
    fail(error, ERROR_INPUT, "the %s program timed out after %g s; --timeout SECONDS allows more",
         version, settings->timeout);
    return NULL;
  }
  if (run && !compare_read_files(&settings->rules, watch, run, error))
    return NULL;
  if (run && experiment->driver)
    read_report(experiment, arguments->pdata[1], run);
  return g_steal_pointer(&run);
}

ProcessResult *experiment_run(Experiment *experiment, const char *version, double limit,
                              GError **error) {
  return run_on_threads(experiment, version, experiment->settings->threads, limit, error);
}

static const Function *find_function(const Source *source, const char *name) {
  for_each (Function, function, source->functions)
    if (g_str_equal(function->name, name))
      return function;
  return NULL;
}

static const Function *choose_function(const Source *source, char *const *names, GError **error) {
  if (!source_check_functions(source, names, error))
    return NULL;
  if (names && !names[1])
    return find_function(source, names[0]);
  if (!names && source->functions->len == 1)
    return source->functions->pdata[0];
  fail(error, ERROR_USAGE,
       "to run %s without a main, name one function and its sizes, as in "
       "--function NAME --param n=1000",
       source->path);
  return NULL;
}

static bool fail_in_driver(const Experiment *experiment, const ProcessResult *run, GError **error) {
  g_autofree char *ending = process_result_describe(run);
  return run->status && !run->signal && run->err->len
             ? fail(error, ERROR_INPUT, "cannot run %s: %s", experiment->function, run->err->str)
             : fail(error, ERROR_INPUT,
                    "%s %s on generated data; it may need other --param values, or a main\n%s",
                    experiment->function, ending, run->err->str);
}

/* The first run finds the sizes. On several threads, one could see memory before it is filled. */
static bool build_with_driver(Experiment *experiment, const Source *source, GError **error) {
  Program *program = experiment->program;
  if (experiment->settings->arguments)
    return fail(error, ERROR_USAGE, "--args is for a main; a function takes --param NAME=VALUE");
  const Function *function = choose_function(source, experiment->options->functions, error);
  if (!function || !(experiment->driver =
                         driver_text(source, function, experiment->settings->parameters, error)))
    return false;
  experiment->function = function->name;
  g_ptr_array_add(program->added_words, scratch_path(program->scratch, "driver.o"));
  WORDS_ADD(program->added_words, "-w", "-Wl,--wrap=main");
  g_autoptr(GString) text = g_string_new_len(source->text, (gssize)source->length);
  if (!runtime_file_write(program->scratch, "driver.h", error) ||
      !program_compile_runtime(program, program->scratch, "driver.c", "driver.o",
                               (char *[]){"-c", NULL}, error) ||
      !experiment_build(experiment, "original", text, error))
    return false;
  g_autoptr(ProcessResult) sizing = run_on_threads(experiment, "original", 1, 0, error);
  return sizing && (!sizing->status || fail_in_driver(experiment, sizing, error));
}

/* Only the linker knows whether another source or a library has a main. */
static bool build_original(Experiment *experiment, GError **error) {
  const Program *program = experiment->program;
  g_autoptr(GError) cause = NULL;
  if (!experiment->settings->parameters && program_build(program, "original", NULL, &cause))
    return true;
  g_autoptr(Source) source = source_read(program->source, words_view(experiment->flags), error);
  if (!source)
    return false;
  if (!cause || (!find_function(source, "main") &&
                 g_regex_match_simple("[^\\w/.]main[^\\w/.]", cause->message, G_REGEX_RAW, 0)))
    return build_with_driver(experiment, source, error);
  g_propagate_error(error, g_steal_pointer(&cause));
  return false;
}

bool experiment_start(Experiment *experiment, GError **error) {
  if (!build_original(experiment, error) ||
      !(experiment->expected = experiment_run(experiment, "original", 0, error)))
    return false;
  const ProcessResult *run = experiment->expected;
  if (experiment->driver && !experiment->changes)
    return fail_in_driver(experiment, run, error);
  g_autofree char *ending = process_result_describe(run);
  return run->signal
             ? fail(error, ERROR_INPUT, "the original program %s\n%s", ending, run->err->str)
             : compare_require_files(&experiment->settings->rules, run, error);
}

const char *experiment_likely_cause(Experiment *experiment, bool *is_unsteady) {
  g_autoptr(ProcessResult) again = experiment_run(experiment, "original", 0, NULL);
  g_autofree char *difference =
      again ? compare_runs(experiment->expected, again, &experiment->settings->rules, NULL) : NULL;
  *is_unsteady = difference;
  if (difference)
    return UNSTEADY_ORIGINAL;
  if (experiment->options->reassociate || experiment->program->traits.reassociates)
    return REORDERED_SUMS;
  if (experiment->program->traits.fusing &&
      g_strcmp0(compiler_line_value(experiment->program->line, "-ffp-contract="), "fast") == 0)
    return "The compiler may fuse multiplications and additions; -ffp-contract=off stops it.";
  return "";
}

bool experiment_require_same(Experiment *experiment, const ProcessResult *run, GError **error) {
  g_autofree char *difference =
      compare_runs(experiment->expected, run, &experiment->settings->rules, &experiment->deviation);
  bool is_unsteady;
  return !difference || fail(error, ERROR_INPUT, "results differ: %s%s", difference,
                             experiment_likely_cause(experiment, &is_unsteady));
}

bool experiment_has_results(const Experiment *experiment) {
  return experiment->driver
             ? *experiment->changes
             : compare_has_output(experiment->expected, &experiment->settings->rules);
}
