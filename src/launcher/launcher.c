/* Stands in front of a compiler, and has it compile optimized text in place of each C source.

   The call first runs as given, so that its messages, exit status and dependency files are the bare
   compiler's. If it succeeds and some loop can be improved, it runs again, silently, on stand-ins,
   and overwrites its own output. */
#include "launcher/launcher.h"

#include "compiler/stand_in.h"
#include "launcher/runtime.h"
#include "support/files.h"
#include "support/process.h"

#include <stdio.h>

static const char *const wrappers[] = {"ccache", "sccache", "distcc", "icecc", NULL};

typedef struct {
  Verbosity verbosity;
  GPtrArray *compiler; /* its name, after any wrappers */
  CompilerLine *line;
  GPtrArray *as_given; /* the whole first call */
  GPtrArray *runtime;  /* the flags that both calls need for the OpenMP library */
  CompilerTraits traits;
  Scratch *scratch;               /* made for the first stand-in */
  GPtrArray *arguments;           /* of the second call */
  GPtrArray *maps;                /* what the stand-ins add to them */
  const char *changed, *threaded; /* a source that was, or NULL */
} Launch;

static void launch_clear(Launch *launch) {
  g_ptr_array_unref(launch->compiler);
  compiler_line_free(launch->line);
  g_ptr_array_unref(launch->as_given);
  g_ptr_array_unref(launch->runtime);
  scratch_free(launch->scratch);
  g_ptr_array_unref(launch->arguments);
  g_ptr_array_unref(launch->maps);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Launch, launch_clear)

static bool is_wrapper(const char *program) {
  g_autofree char *name = g_path_get_basename(program);
  return g_strv_contains(wrappers, name);
}

static Launch launch_new(char *const *words, Verbosity verbosity) {
  Launch launch = {.verbosity = verbosity,
                   .compiler = words_new(),
                   .as_given = words_new(),
                   .runtime = words_new(),
                   .arguments = words_new(),
                   .maps = words_new()};
  words_add_all(launch.as_given, words);
  for (; is_wrapper(words[0]) && words[1] && words[1][0] != '-'; words++)
    words_add(launch.compiler, *words);
  words_add(launch.compiler, *words);
  launch.line = compiler_line_parse(words + 1, NULL);
  return launch;
}

static bool launch_probe(Launch *launch, GError **error) {
  return compiler_probe(words_view(launch->compiler), launch->line, &launch->traits, error);
}

/* Whether the call turns C into code, and can be made twice. */
static bool launch_is_repeatable(const Launch *launch) {
  g_autofree char *name =
      g_path_get_basename(words_view(launch->compiler)[launch->compiler->len - 1]);
  if (strstr(name, "++")) /* it takes .c files for C++ */
    return false;
  for (guint i = 0; i < launch->line->arguments->len; i++) {
    const CompilerArgument *argument = compiler_line_at(launch->line, i);
    const char *word = argument->word;
    if (argument->role == ROLE_STAGE && !g_str_equal(word, "-c") && !g_str_equal(word, "-S"))
      return false;
    if (argument->role & (ROLE_SOURCE | ROLE_INPUT) && !g_file_test(word, G_FILE_TEST_IS_REGULAR))
      return false;
  }
  const char *output = compiler_line_value(launch->line, "-o");
  return !output ||
         (g_file_test(output, G_FILE_TEST_IS_REGULAR) && !file_same(output, "/dev/stdout"));
}

/* Gives the first line of the reason, or all of it when asked for more. */
static void note_as_written(const Launch *launch, const char *source, const GError *reason) {
  if (launch->verbosity == VERBOSITY_QUIET)
    return;
  g_autofree char *text = g_strchomp(g_strdup(reason->message));
  if (launch->verbosity < VERBOSITY_SUMMARIES)
    g_strdelimit(text, "\n", '\0');
  gsize prefix = g_str_has_prefix(text, "loopwright: ") ? strlen("loopwright: ") : 0;
  fprintf(stderr, "loopwright: %s is compiled as written: %s\n", source, text + prefix);
}

static void note_flags(const Launch *launch) {
  if (launch->verbosity == VERBOSITY_QUIET)
    return;
  if (launch->threaded && !launch->traits.openmp)
    fprintf(stderr, "loopwright: %s will run on one thread; add -fopenmp to use all cores\n",
            launch->threaded);
  if (launch->traits.may_fuse && !compiler_line_has_fast_math(launch->line))
    fprintf(stderr,
            "loopwright: the compiler may round %s differently; add -ffp-contract=off for "
            "identical results\n",
            launch->changed);
}

/* Returns the path to compile: a stand-in's, or `source` if there is nothing to gain. */
static char *launch_optimize(Launch *launch, const char *source, const OptimizeOptions *options,
                             GError **error) {
  g_autoptr(Optimized) optimized = optimize_file(source, options, error);
  if (!optimized)
    return NULL;
  if (launch->verbosity == VERBOSITY_SUMMARIES)
    fputs(optimized->summary->str, stderr);
  if (optimized->regions_changed == 0)
    return g_strdup(source);
  if (!launch->scratch && !(launch_probe(launch, error) && (launch->scratch = scratch_new(error))))
    return NULL;
  bool threaded = optimized->regions_threaded > 0;
  if (threaded && launch->traits.openmp)
    runtime_mark(optimized->text);
  char *path = stand_in_write(launch->scratch, source, optimized->text, launch->line,
                              &launch->traits, launch->maps, error);
  if (path) {
    launch->changed = source;
    launch->threaded = threaded ? source : launch->threaded;
  }
  return path;
}

static void launch_substitute(Launch *launch, OptimizeOptions options) {
  g_autoptr(GPtrArray) flags = words_new();
  compiler_line_select(launch->line, ROLE_FLAG, flags);
  options.compiler_flags = words_view(flags);
  for (guint i = 0; i < launch->line->arguments->len; i++) {
    const CompilerArgument *argument = compiler_line_at(launch->line, i);
    if (argument->role == ROLE_SOURCE) {
      g_autoptr(GError) reason = NULL;
      g_autofree char *path = launch_optimize(launch, argument->word, &options, &reason);
      if (!path)
        note_as_written(launch, argument->word, reason);
      words_add(launch->arguments, path ? path : argument->word);
    } else if (argument->role != ROLE_DEPENDENCY) {
      compiler_argument_append(argument, launch->arguments);
    }
  }
  words_add_all(launch->arguments, words_view(launch->maps));
  words_add_all(launch->arguments, words_view(launch->runtime));
  words_add(launch->arguments, "-w");
}

static bool launch_compile_stand_ins(const Launch *launch, GError **error) {
  g_autoptr(GPtrArray) words = words_new();
  words_add_all(words, words_view(launch->compiler));
  if (launch->line->has_response_file) { /* the arguments may be too long for a command line */
    g_autofree char *path = scratch_path(launch->scratch, "arguments");
    g_autoptr(GString) text = response_file_join(words_view(launch->arguments));
    if (!file_write(path, text, error))
      return false;
    g_ptr_array_add(words, g_strconcat("@", path, NULL));
  } else {
    words_add_all(words, words_view(launch->arguments));
  }
  g_autoptr(ProcessResult) result = process_run(words_view(words), NULL, error);
  return result && (result->status == 0 ||
                    fail(error, ERROR_INPUT, "the compiler rejected the optimized code\n%s",
                         result->err->str));
}

/* A compiler that fails removes its output, so the first call must then be made again. */
static bool launch_replace_output(const Launch *launch, GError **error) {
  g_autoptr(GError) reason = NULL;
  if (launch_compile_stand_ins(launch, &reason)) {
    note_flags(launch);
    return true;
  }
  note_as_written(launch, launch->changed, reason);
  char **words = words_view(launch->as_given);
  g_autoptr(ProcessResult) result = process_run_checked(words[0], words, NULL, error);
  return result != NULL;
}

bool launcher_run(char *const *words, const OptimizeOptions *options, Verbosity verbosity,
                  int *status, GError **error) {
  g_auto(Launch) launch = launch_new(words, verbosity);
  if (runtime_needed(launch.line) && launch_probe(&launch, NULL) && !launch.traits.openmp)
    runtime_add_flags(words_view(launch.compiler), &launch.traits, launch.runtime, NULL);
  words_add_all(launch.as_given, words_view(launch.runtime));

  g_autoptr(ProcessResult) result =
      process_run(words_view(launch.as_given), &(ProcessOptions){.share_streams = true}, error);
  if (!result)
    return false;
  *status = result->status;
  if (result->status != 0 || !launch_is_repeatable(&launch))
    return true;
  launch_substitute(&launch, *options);
  return !launch.changed || launch_replace_output(&launch, error);
}
