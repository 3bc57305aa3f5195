/* loopwright check: builds and runs the original and the optimized program, and compares them. */
#include "cli/arguments.h"
#include "measure/compare.h"
#include "measure/program.h"
#include "trace/inspect/inspect.h"

#include <stdio.h>

enum { DEFAULT_TIMEOUT = 600 };
static const double shortest_reliable_seconds = 0.02;

typedef struct {
  char *compiler, *argument_text, *input, *ignored_text;
  int threads, runs;
  double timeout;
  char **arguments, **environment;
  GRegex *ignored;
  Program *program;
} Check;

static void check_clear(Check *check) {
  g_free(check->compiler);
  g_free(check->argument_text);
  g_free(check->input);
  g_free(check->ignored_text);
  g_strfreev(check->arguments);
  g_strfreev(check->environment);
  g_clear_pointer(&check->ignored, g_regex_unref);
  program_free(check->program);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Check, check_clear)

static bool check_read_options(Check *check, GError **error) {
  if (check->runs < 1 || check->threads < 0 || !(check->timeout > 0))
    return fail(error, ERROR_USAGE, "--runs, --threads and --timeout must be positive");
  g_autoptr(GError) cause = NULL;
  if (check->argument_text && *g_strstrip(check->argument_text) &&
      !g_shell_parse_argv(check->argument_text, NULL, &check->arguments, &cause))
    return fail(error, ERROR_USAGE, "--args: %s", cause->message);
  if (check->ignored_text &&
      !(check->ignored = g_regex_new(check->ignored_text, G_REGEX_RAW, 0, &cause)))
    return fail(error, ERROR_USAGE, "--ignore: %s", cause->message);
  if (check->input && !g_file_test(check->input, G_FILE_TEST_IS_REGULAR))
    return fail(error, ERROR_INPUT, "--stdin: %s is not a file that can be read twice",
                check->input);
  check->environment = g_new0(char *, 2);
  if (check->threads > 0)
    check->environment[0] = g_strdup_printf("OMP_NUM_THREADS=%d", check->threads);
  return true;
}

static ProcessResult *check_run_once(const Check *check, const char *version, GError **error) {
  const ProcessOptions options = {
      .environment = check->environment, .input_path = check->input, .timeout = check->timeout};
  g_autoptr(ProcessResult) run =
      program_run(check->program, version, check->arguments, &options, error);
  if (run && run->timed_out) {
    fail(error, ERROR_INPUT, "the %s program timed out after %g s; --timeout SECONDS allows more",
         version, check->timeout);
    return NULL;
  }
  return g_steal_pointer(&run);
}

/* Says, if it can, what other than a wrong optimization explains a difference. */
static const char *likely_cause(const Check *check, const ProcessResult *expected,
                                const OptimizeOptions *options) {
  g_autoptr(ProcessResult) again = check_run_once(check, "original", NULL);
  g_autofree char *difference = again ? compare_runs(expected, again, check->ignored) : NULL;
  if (difference)
    return "Two runs of the original differ too. --ignore REGEX passes over lines such as times.";
  if (options->reassociate || compiler_line_has_fast_math(check->program->line))
    return "You allowed floating-point operations to be reordered, which changes their rounding.";
  if (check->program->traits.may_fuse)
    return "The compiler may fuse multiplications and additions; -ffp-contract=off stops it.";
  return "";
}

static void print_verdict(const Check *check, const ProcessResult *expected, double original,
                          double optimized, int regions_changed) {
  printf("original   %8.3f s\noptimized  %8.3f s\nspeed-up   %8.2fx", original, optimized,
         original / optimized);
  if (regions_changed == 0)
    fputs("  (noise: no loop was changed)", stdout);
  else if (original < shortest_reliable_seconds)
    fputs("  (too short a run to time)", stdout);
  if (compare_has_output(expected, check->ignored))
    printf("\nresults identical: standard output, standard error and exit status %d\n",
           expected->status);
  else
    printf("\nonly the exit status (%d) was compared: make the program print its results\n",
           expected->status);
}

static bool check_compare(const Check *check, const OptimizeOptions *options, int regions_changed,
                          GError **error) {
  g_autoptr(ProcessResult) expected = check_run_once(check, "original", error);
  if (!expected)
    return false;
  if (expected->signal) {
    g_autofree char *ending = process_result_describe(expected);
    return fail(error, ERROR_INPUT, "the original program %s\n%s", ending, expected->err->str);
  }
  double original = expected->seconds, optimized = G_MAXDOUBLE;
  for (int round = 0; round < check->runs; round++) {
    if (round > 0) {
      g_autoptr(ProcessResult) again = check_run_once(check, "original", error);
      if (!again)
        return false;
      original = MIN(original, again->seconds);
    }
    g_autoptr(ProcessResult) run = check_run_once(check, "optimized", error);
    if (!run)
      return false;
    g_autofree char *difference = compare_runs(expected, run, check->ignored);
    if (difference)
      return fail(error, ERROR_INPUT, "results differ: %s%s", difference,
                  likely_cause(check, expected, options));
    optimized = MIN(optimized, run->seconds);
  }
  print_verdict(check, expected, original, optimized, regions_changed);
  return true;
}

static bool check_run(const Command *command, char **words, GError **error) {
  g_auto(Check) check = {.runs = 1, .timeout = DEFAULT_TIMEOUT};
  const GOptionEntry entries[] = {{"cc", 0, 0, G_OPTION_ARG_FILENAME, &check.compiler,
                                   "The C compiler ($CC, or else cc)", "COMMAND"},
                                  {"args", 0, 0, G_OPTION_ARG_FILENAME, &check.argument_text,
                                   "The program's arguments, quoted as in a shell", "'WORDS'"},
                                  {"stdin", 0, 0, G_OPTION_ARG_FILENAME, &check.input,
                                   "The program's standard input (empty)", "FILE"},
                                  {"ignore", 0, 0, G_OPTION_ARG_FILENAME, &check.ignored_text,
                                   "Do not compare the lines that match", "REGEX"},
                                  {"threads", 0, 0, G_OPTION_ARG_INT, &check.threads,
                                   "Run on N threads ($OMP_NUM_THREADS, or else all cores)", "N"},
                                  {"runs", 0, 0, G_OPTION_ARG_INT, &check.runs,
                                   "Run each program N times and keep the best time (1)", "N"},
                                  {"timeout", 0, 0, G_OPTION_ARG_DOUBLE, &check.timeout,
                                   "Stop a run that takes longer (600)", "SECONDS"},
                                  G_OPTION_ENTRY_NULL};
  g_autoptr(Arguments) arguments =
      arguments_parse(command, words, entries,
                      TAKES_SOURCE | TAKES_OPTIMIZE | TAKES_SCRIPT | TAKES_STRATEGY, error);
  if (!arguments || !check_read_options(&check, error))
    return false;
  check.program = program_new(arguments->file, check.compiler, arguments->compiler_words, error);
  if (!check.program)
    return false;

  /* The default flags define macros too, and the optimizer must see what the compiler will. */
  g_autoptr(GPtrArray) flags = words_new();
  compiler_line_select(check.program->line, ROLE_FLAG, flags);
  OptimizeOptions options = arguments->options;
  options.compiler_flags = words_view(flags);
  g_autoptr(Optimized) optimized =
      (arguments->inspects ? inspect_file : optimize_file)(arguments->file, &options, error);
  if (!optimized)
    return false;
  fputs(optimized->summary->str, stderr);
  return program_build(check.program, "original", NULL, error) &&
         program_build(check.program, "optimized", optimized->text, error) &&
         check_compare(&check, &options, optimized->regions_changed, error);
}

const Command check_command = {
    .name = "check",
    .usage = "FILE [OPTION...] [-- COMPILER FLAGS, OTHER SOURCES, LIBRARIES]",
    .purpose = "Run the original and the optimized program; compare results and times",
    .example = "prog.c --args '2000' -- -I. util.c",
    .run = check_run,
};
