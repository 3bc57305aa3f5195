/* Stands in front of a compiler, and has it compile optimized text in place of each C source.

   The compiler's own preprocessor gives the text, so that we see what it sees. The call then runs
   as given, so that its messages, exit status and dependency files are the bare compiler's. If it
   succeeds and some loop can be improved, it runs again, silently, on the optimized text, and
   overwrites its own output. */
#include "launcher/launcher.h"

#include "compiler/preprocessed.h"
#include "launcher/loader.h"
#include "launcher/runtime.h"
#include "support/files.h"

#include <stdio.h>

/* These count the user's own lines and branches, or leave no C library to call. */
#define KEEPS_LOOPS                                                                                \
  "^-(-?coverage|f(test-coverage|profile-(arcs|(instr-)?generate(=.*)?)|cs-profile-generate.*|"    \
  "coverage-mapping|instrument-functions.*|freestanding)|nostdlib|nodefaultlibs|nolibc)$"

typedef struct {
  const char *source;
  Preprocessed *preprocessed; /* or NULL, */
  GError *reason;             /* and why */
  GString *optimized;         /* NULL if nothing changed */
  bool is_threaded;
} Unit;

typedef struct {
  Verbosity verbosity;
  bool one_thread;
  GPtrArray *compiler; /* its name, after any wrappers */
  CompilerLine *line;
  GPtrArray *as_given; /* the whole first call */
  GPtrArray *runtime;  /* the flags that both calls need for the OpenMP library */
  Scratch *scratch;
  GPtrArray *units;
  const char *changed, *unthreaded; /* a source that was, or that lacks -fopenmp; or NULL */
  char *fusing_at;
  const CompilerTraits *adds_openmp; /* set if the second call has it for our threads alone */
} Launch;

static void unit_free(Unit *unit) {
  g_clear_pointer(&unit->preprocessed, preprocessed_free);
  g_clear_error(&unit->reason);
  if (unit->optimized)
    g_string_free(unit->optimized, TRUE);
  g_free(unit);
}

static void launch_clear(Launch *launch) {
  g_ptr_array_unref(launch->compiler);
  compiler_line_free(launch->line);
  g_ptr_array_unref(launch->as_given);
  g_ptr_array_unref(launch->runtime);
  scratch_free(launch->scratch);
  g_ptr_array_unref(launch->units);
  g_free(launch->fusing_at);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Launch, launch_clear)

static bool is_program(const char *word) {
  g_autofree char *path = word[0] != '-' ? g_find_program_in_path(word) : NULL;
  return path && !g_regex_match_simple("\\.([chiSsoa]|so[.0-9]*)$", word, G_REGEX_RAW, 0);
}

/* As in `ccache gcc` or `env TZ=UTC nice gcc`. */
static bool continues_command(const char *word) {
  return word &&
         (g_regex_match_simple("^[A-Za-z_]\\w*=", word, G_REGEX_RAW, 0) || is_program(word));
}

static Launch launch_new(char *const *words, LaunchOptions how) {
  Launch launch = {.verbosity = how.verbosity,
                   .one_thread = how.one_thread,
                   .compiler = words_new(),
                   .as_given = words_new(),
                   .runtime = words_new(),
                   .units = g_ptr_array_new_with_free_func((GDestroyNotify)unit_free)};
  words_add_all(launch.as_given, words);
  for (; continues_command(words[1]); words++)
    words_add(launch.compiler, *words);
  words_add(launch.compiler, *words);
  launch.line = compiler_line_parse(words + 1, NULL);
  return launch;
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
  return !output || !g_file_test(output, G_FILE_TEST_EXISTS)
             ? g_strcmp0(output, "-") != 0
             : g_file_test(output, G_FILE_TEST_IS_REGULAR) && !file_same(output, "/dev/stdout");
}

/* Gives the first line of the reason, or all of it when asked for more. */
static void note_as_written(const Launch *launch, const char *source, const char *reason) {
  if (launch->verbosity == VERBOSITY_QUIET)
    return;
  g_autofree char *text = g_strchomp(g_strdup(reason));
  if (launch->verbosity < VERBOSITY_SUMMARIES)
    g_strdelimit(text, "\n", '\0');
  gsize prefix = g_str_has_prefix(text, "loopwright: ") ? strlen("loopwright: ") : 0;
  fprintf(stderr, "loopwright: %s is compiled as written: %s\n", source, text + prefix);
}

static void note_flags(const Launch *launch) {
  if (launch->verbosity == VERBOSITY_QUIET)
    return;
  if (launch->unthreaded)
    fprintf(stderr, "loopwright: %s will run on one thread; add -fopenmp to use all cores\n",
            launch->unthreaded);
  if (launch->fusing_at)
    fprintf(stderr,
            "loopwright: loops such as %s run as written, to keep their bits; add "
            "-ffp-contract=off to have them optimized\n",
            launch->fusing_at);
}

/* As in `env -i gcc`, where the compiler's name comes after options that are not its own. */
static void note_unknown_wrapper(const Launch *launch) {
  const char *program = NULL;
  for (guint i = 0; i < launch->line->arguments->len; i++) {
    const CompilerArgument *argument = compiler_line_at(launch->line, i);
    if (argument->role == ROLE_INPUT && is_program(argument->word))
      program = argument->word;
    if (argument->role != ROLE_SOURCE || !program)
      continue;
    g_autofree char *reason =
        g_strdup_printf("`%s` has options before `%s`; put it before `loopwright`",
                        words_view(launch->compiler)[launch->compiler->len - 1], program);
    note_as_written(launch, argument->word, reason);
  }
}

static void launch_preprocess(Launch *launch) {
  const char *flag = compiler_line_find(launch->line, KEEPS_LOOPS);
  const char *level = compiler_line_value(launch->line, "-O");
  if (g_strcmp0(level, "0") == 0 || g_strcmp0(level, "g") == 0)
    flag = "-O0 and -Og are for debugging";
  for (guint i = 0; i < launch->line->arguments->len; i++) {
    const CompilerArgument *argument = compiler_line_at(launch->line, i);
    if (argument->role != ROLE_SOURCE)
      continue;
    if (flag) {
      if (launch->verbosity == VERBOSITY_SUMMARIES)
        note_as_written(launch, argument->word, flag);
      continue;
    }
    Unit *unit = g_new0(Unit, 1);
    unit->source = argument->word;
    g_ptr_array_add(launch->units, unit);
    if (launch->scratch || (launch->scratch = scratch_new(&unit->reason)))
      unit->preprocessed = preprocessed_new(words_view(launch->compiler), launch->line,
                                            unit->source, launch->scratch, &unit->reason);
  }
}

static bool launch_optimize(Launch *launch, Unit *unit, const OptimizeOptions *options,
                            GError **error) {
  CompilerTraits *traits = &unit->preprocessed->traits;
  if (!preprocessed_matches(unit->preprocessed, "\\b(for|while)\\b"))
    return true;
  if (traits->has_fma &&
      !compiler_find_fusing(words_view(launch->compiler), launch->line, &traits->fusing, error))
    return false;
  g_autoptr(Source) source =
      source_read_preprocessed(unit->source, unit->preprocessed, options->compiler_flags, error);
  g_autoptr(Optimized) optimized = source ? optimize_source(source, options, error) : NULL;
  if (!optimized)
    return false;
  if (launch->verbosity == VERBOSITY_SUMMARIES)
    fputs(optimized->summary->str, stderr);
  if (launch->verbosity == VERBOSITY_SUMMARIES && source->unreadable && optimized->regions_changed)
    note_as_written(launch, "a function", source->unreadable);
  if (!launch->fusing_at)
    launch->fusing_at = g_steal_pointer(&optimized->fusing_at);
  if (!optimized->regions_changed)
    return !source->unreadable || fail(error, ERROR_INPUT, "%s", source->unreadable);
  unit->is_threaded = optimized->regions_threaded && !launch->one_thread;
  if (unit->is_threaded && traits->openmp)
    runtime_mark(optimized->text);
  if (optimized->regions_threaded && launch->one_thread)
    g_string_append(unit->preprocessed->settings, "#undef _OPENMP\n");
  launch->changed = unit->source;
  unit->optimized = g_string_new_len(optimized->text->str, (gssize)optimized->text->len);
  return true;
}

static void launch_optimize_all(Launch *launch, OptimizeOptions options) {
  g_autoptr(GPtrArray) flags = words_new();
  compiler_line_select(launch->line, ROLE_FLAG, flags);
  options.compiler_flags = words_view(flags);
  for_each (Unit, unit, launch->units)
    if (!unit->preprocessed || !launch_optimize(launch, unit, &options, &unit->reason))
      note_as_written(launch, unit->source, unit->reason->message);
}

/* Gives threads to a build that has no OpenMP, whose own pragmas stay asleep. */
static void launch_arrange_threads(Launch *launch) {
  const Unit *threaded = NULL;
  bool may_load = loader_suits_line(launch->line);
  for_each (Unit, unit, launch->units) {
    threaded = unit->is_threaded && !unit->preprocessed->traits.openmp ? unit : threaded;
    may_load &= unit->preprocessed && loader_suits_file(unit->preprocessed);
  }
  if (!threaded || !may_load) {
    launch->unthreaded = threaded ? threaded->source : NULL;
    return;
  }
  launch->adds_openmp = &threaded->preprocessed->traits;
  for_each (Unit, unit, launch->units)
    if (unit->is_threaded)
      loader_add(unit->preprocessed, unit->optimized);
}

/* How many arguments, from this one on, tell clang's front end of a header to read or a dependency
   file to write. It would obey them even for preprocessed text. */
static guint count_preprocessing(const CompilerLine *line, guint index) {
  const char *inner = compiler_argument_value(compiler_line_at(line, index), "-Xclang");
  if (g_str_equal(compiler_line_at(line, index)->word, "-include-pch"))
    return 1;
  return inner && g_regex_match_simple("^-(include(-pch)?|imacros|dependency-file|MT)$", inner,
                                       G_REGEX_RAW, 0)
             ? 2
             : 0;
}

static bool add_unit(const Launch *launch, const Unit *unit, bool must_be_preprocessed,
                     const char *language, GPtrArray *arguments, GError **error) {
  if (!unit->optimized && !must_be_preprocessed) {
    words_add(arguments, unit->source);
    return true;
  }
  if (!unit->preprocessed)
    return fail(error, ERROR_INPUT, "it is compiled together with %s", unit->source);
  g_autofree char *path = preprocessed_write(
      unit->preprocessed, unit->optimized ? unit->optimized : unit->preprocessed->text,
      words_view(launch->compiler), launch->line, unit->source, launch->scratch, error);
  if (path)
    WORDS_ADD(arguments, "-x", "cpp-output", path, "-x", language);
  return path;
}

static bool launch_compile_optimized(const Launch *launch, GError **error) {
  const CompilerLine *line = launch->line;
  g_autoptr(GPtrArray) arguments = words_new();
  bool drops_headers = false;
  for (guint i = 0; i < line->arguments->len; i++)
    drops_headers |= count_preprocessing(line, i) > 0;
  const char *language = "none";
  for (guint i = 0, units = 0; i < line->arguments->len;
       i += MAX(count_preprocessing(line, i), 1)) {
    const CompilerArgument *argument = compiler_line_at(line, i);
    if (argument->role == ROLE_LANGUAGE)
      language = compiler_argument_value(argument, "-x");
    if (argument->role == ROLE_SOURCE) {
      if (!add_unit(launch, launch->units->pdata[units++], drops_headers || launch->adds_openmp,
                    language, arguments, error))
        return false;
    } else if (argument->role != ROLE_DEPENDENCY && !count_preprocessing(line, i)) {
      compiler_argument_append(argument, arguments);
    }
  }
  words_add_all(arguments, words_view(launch->runtime));
  words_add(arguments, "-w");
  if (launch->adds_openmp)
    loader_add_flags(launch->adds_openmp, arguments);
  g_autoptr(GError) cause = NULL;
  g_autoptr(ProcessResult) result =
      compiler_run(words_view(launch->compiler), words_view(arguments), line->has_response_file,
                   launch->scratch, &cause);
  if (!result)
    return fail(error, ERROR_INPUT, "the compiler rejected the optimized code\n%s", cause->message);
  return !launch->adds_openmp || loader_check_outputs(line, error);
}

/* A compiler that fails removes its output, so the first call must then be made again. */
static bool launch_replace_output(Launch *launch, GError **error) {
  g_autoptr(GError) reason = NULL;
  if (launch_compile_optimized(launch, &reason))
    return true;
  note_as_written(launch, launch->changed, reason->message);
  launch->unthreaded = NULL;
  char **words = words_view(launch->as_given);
  g_autoptr(ProcessResult) result = process_run_checked(words[0], words, NULL, error);
  return result != NULL;
}

bool launcher_run(char *const *words, const OptimizeOptions *options, LaunchOptions how,
                  int *status, GError **error) {
  g_auto(Launch) launch = launch_new(words, how);
  CompilerTraits traits;
  if (runtime_needed(launch.line) &&
      compiler_probe(words_view(launch.compiler), launch.line, &traits, NULL) && !traits.openmp)
    runtime_add_flags(words_view(launch.compiler), &traits, launch.runtime, NULL);
  words_add_all(launch.as_given, words_view(launch.runtime));
  if (launch_is_repeatable(&launch))
    launch_preprocess(&launch);
  else
    note_unknown_wrapper(&launch);

  g_autoptr(ProcessResult) result =
      process_run(words_view(launch.as_given), &(ProcessOptions){.share_streams = true}, error);
  if (!result)
    return false;
  *status = result->status;
  if (result->status != 0)
    return true;
  /* gcc adds to the files that these name, and has done so. */
  g_unsetenv("DEPENDENCIES_OUTPUT");
  g_unsetenv("SUNPRO_DEPENDENCIES");
  launch_optimize_all(&launch, *options);
  launch_arrange_threads(&launch);
  if (launch.changed && !launch_replace_output(&launch, error))
    return false;
  note_flags(&launch);
  return true;
}
