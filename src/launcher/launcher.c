/* Stands in front of a compiler, and has it compile optimized text in place of each C source.

   The compiler's own preprocessor gives the text, so that we see what it sees. Each source is
   compiled by a call of its own, and the objects are linked by another. Where that could change the
   compiler's messages, exit status or other files, the call also runs just as it was given. */
#include "launcher/launch.h"
#include "launcher/runtime.h"
#include "support/files.h"

#include <stdio.h>

/* These count the user's own lines and branches, or leave no C library to call. */
#define KEEPS_LOOPS                                                                                \
  "^-(-?coverage|f(test-coverage|profile-(arcs|(instr-)?generate(=.*)?)|cs-profile-generate.*|"    \
  "coverage-mapping|instrument-functions.*|freestanding)|nostdlib|nodefaultlibs|nolibc)$"

static void launch_clear(Launch *launch) {
  g_ptr_array_unref(launch->units);
  g_ptr_array_unref(launch->compiler);
  compiler_line_free(launch->line);
  g_ptr_array_unref(launch->flags);
  g_ptr_array_unref(launch->as_given);
  g_ptr_array_unref(launch->added);
  scratch_free(launch->scratch);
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

static Launch launch_new(char *const *words, const OptimizeOptions *options, LaunchOptions how) {
  Launch launch = {.how = how,
                   .options = *options,
                   .compiler = words_new(),
                   .flags = words_new(),
                   .as_given = words_new(),
                   .added = words_new(),
                   .units = g_ptr_array_new_with_free_func((GDestroyNotify)unit_free)};
  words_add_all(launch.as_given, words);
  for (; continues_command(words[1]); words++)
    words_add(launch.compiler, *words);
  words_add(launch.compiler, *words);
  launch.line = compiler_line_parse(words + 1, NULL);
  launch.links = !compiler_line_has_role(launch.line, ROLE_STAGE);
  compiler_line_select(launch.line, ROLE_FLAG, launch.flags);
  launch.options.compiler_flags = words_view(launch.flags);
  return launch;
}

/* Whether the call turns C into code, and can be made twice. */
static bool launch_is_repeatable(const Launch *launch) {
  g_autofree char *name =
      g_path_get_basename(words_view(launch->compiler)[launch->compiler->len - 1]);
  /* One takes .c files for C++, and the others compile nothing. */
  if (strstr(name, "++") ||
      compiler_line_find(launch->line, "^--?(help|version|target-help|print-|analyze|emit-ast|"
                                       "preprocess|dump(version|machine|specs|fullversion))"))
    return false;
  const char *output = compiler_line_output(launch->line);
  for (guint i = 0, sources = 0; i < launch->line->arguments->len; i++) {
    const CompilerArgument *argument = compiler_line_at(launch->line, i);
    const char *word = argument->word;
    if (argument->role == ROLE_STAGE && !g_str_equal(word, "-c") && !g_str_equal(word, "-S"))
      return false;
    if (argument->role & (ROLE_SOURCE | ROLE_INPUT) && !g_file_test(word, G_FILE_TEST_IS_REGULAR))
      return false;
    if (argument->role == ROLE_SOURCE && output &&
        ((sources++ && !launch->links) || file_same(word, output)))
      return false;
  }
  return !output || !g_file_test(output, G_FILE_TEST_EXISTS)
             ? g_strcmp0(output, "-") != 0
             : g_file_test(output, G_FILE_TEST_IS_REGULAR) && !file_same(output, "/dev/stdout");
}

static void print_notes(const Launch *launch) {
  const char *unthreaded = NULL, *fusing_at = NULL;
  for_each (Unit, unit, launch->units) {
    fputs(unit->outcome.notes->str, stderr);
    unthreaded = unit->outcome.lacks_threads ? unit->source : unthreaded;
    fusing_at = fusing_at ? fusing_at : unit->outcome.fusing_at;
  }
  if (launch->how.verbosity == VERBOSITY_QUIET)
    return;
  if (unthreaded)
    fprintf(stderr, "loopwright: %s will run on one thread; add -fopenmp to use all cores\n",
            unthreaded);
  if (fusing_at)
    fprintf(stderr,
            "loopwright: loops such as %s run as written, to keep their bits; add "
            "-ffp-contract=off to have them optimized\n",
            fusing_at);
}

static void print_as_written(const Launch *launch, const char *source, const char *reason) {
  g_autoptr(GString) note = g_string_new(NULL);
  note_as_written(launch, note, source, reason);
  fputs(note->str, stderr);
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
    print_as_written(launch, argument->word, reason);
  }
}

/* CMake's Debug has only -g. With -fopenmp and no level, 0.1.0 gave threads, and so do we. */
static bool is_for_debugging(const CompilerLine *line) {
  const char *level = compiler_line_value(line, "-O");
  return level
             ? g_str_equal(level, "0") || g_str_equal(level, "g")
             : compiler_line_find(line, "^-g(gdb)?[123]?$") && !compiler_line_has(line, "-fopenmp");
}

static void launch_preprocess(Launch *launch) {
  const char *flag = is_for_debugging(launch->line) ? "the build is for debugging"
                                                    : compiler_line_find(launch->line, KEEPS_LOOPS);
  for (guint i = 0; i < launch->line->arguments->len; i++) {
    const CompilerArgument *argument = compiler_line_at(launch->line, i);
    g_autoptr(GError) reason = NULL;
    if (argument->role != ROLE_SOURCE || (flag && launch->how.verbosity != VERBOSITY_SUMMARIES))
      continue;
    if (!flag && (launch->scratch || (launch->scratch = scratch_new(&reason))))
      g_ptr_array_add(launch->units, unit_new(launch, argument->word));
    else
      print_as_written(launch, argument->word, flag ? flag : reason->message);
    if (reason)
      return;
  }
}

/* Only the first such call shares our streams. */
static bool run_as_given(Launch *launch, int *status, GError **error) {
  g_autoptr(ProcessResult) result = process_run(
      words_view(launch->as_given), &(ProcessOptions){.share_streams = !launch->has_run}, error);
  *status = result ? result->status : 0;
  launch->has_run = true;
  /* gcc adds to the files that these name, and has done so. */
  g_unsetenv("DEPENDENCIES_OUTPUT");
  g_unsetenv("SUNPRO_DEPENDENCIES");
  return result;
}

/* False if the compiler fails, or has something to say that it might say otherwise in one call. */
static bool build_plainly(const Launch *launch, bool *has_objects) {
  g_autoptr(GString) messages = g_string_new(NULL);
  for_each (Unit, unit, launch->units) {
    if (!unit_compile_or_reuse(launch, unit))
      return false;
    g_string_append(messages, unit->outcome.messages->str);
  }
  *has_objects = true;
  if (launch->links)
    return !messages->len && launch_link(launch, messages) && !messages->len;
  fputs(messages->str, stderr);
  return true;
}

/* Follows a call as given that succeeded. False if its output may be gone. */
static bool replace_output(const Launch *launch, bool has_objects) {
  Unit *changed = NULL;
  for_each (Unit, unit, launch->units) {
    if (!has_objects)
      unit_optimize(launch, unit, true);
    changed = unit->outcome.is_changed ? unit : changed;
  }
  if (launch->links && !changed && !has_objects) {
    const char *program = compiler_line_output(launch->line);
    for_each (Unit, unit, launch->units)
      unit_record(launch, unit, program ? program : "a.out");
    return true;
  }
  g_autoptr(GString) messages = g_string_new("the compiler rejected the optimized code\n");
  bool is_done = true;
  for_each (Unit, unit, launch->units)
    is_done = is_done && (has_objects || unit_compile(launch, unit, !launch->links));
  if (is_done && (!launch->links || launch_link(launch, messages)))
    return true;
  for_each (Unit, unit, launch->units)
    if (unit->outcome.is_changed)
      unit_leave(launch, unit, messages->str);
  return false;
}

bool launcher_run(char *const *words, const OptimizeOptions *options, LaunchOptions how,
                  int *status, GError **error) {
  g_auto(Launch) launch = launch_new(words, options, how);
  if (g_getenv(AS_GIVEN))
    return run_as_given(&launch, status, error);
  CompilerTraits traits;
  if (runtime_needed(launch.line) &&
      compiler_probe(words_view(launch.compiler), launch.line, &traits, NULL) && !traits.openmp)
    runtime_add_flags(words_view(launch.compiler), &traits, launch.added, NULL);
  if (launch_is_repeatable(&launch))
    launch_preprocess(&launch);
  else
    note_unknown_wrapper(&launch);
  if (launch.units->len)
    record_add_flags(launch.line, launch.added);
  words_add_all(launch.as_given, words_view(launch.added));

  bool has_objects = false;
  *status = 0;
  if (!launch.units->len || !launch_is_plain(&launch) || !build_plainly(&launch, &has_objects)) {
    if (!run_as_given(&launch, status, error))
      return false;
    if (*status == 0 && !replace_output(&launch, has_objects) &&
        !run_as_given(&launch, status, error))
      return false;
  }
  if (*status == 0 && launch.links && compiler_line_has_role(launch.line, ROLE_SOURCE | ROLE_INPUT))
    record_attach_link(words_view(launch.compiler), launch.line);
  if (*status == 0)
    print_notes(&launch);
  return true;
}
