/* The calls of the compiler that make one source's output, and the link of those outputs.

   A file with new loops is compiled once, in its optimized form, and the original is only parsed.
   If either gives any message, the original is compiled too, and only its messages are shown.
   An idle core compiles the original while we study it, since most files turn out to need no more.
 */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for sched_getaffinity */
#include "launcher/launch.h"
#include "launcher/loader.h"
#include "support/files.h"

#include <sched.h>
#include <stdio.h>
#include <unistd.h>

/* Adds what it prints to `messages`. */
static bool run(const Launch *launch, GPtrArray *arguments, GString *messages) {
  words_add_all(arguments, words_view(launch->added));
  g_autoptr(GError) error = NULL;
  g_autoptr(ProcessResult) result =
      compiler_try(words_view(launch->compiler), words_view(arguments),
                   launch->line->has_response_file, launch->scratch, &error);
  g_string_append(messages, result ? result->out->str : error->message);
  g_string_append(messages, result ? result->err->str : "");
  return result && result->status == 0;
}

/* gcc names a file such as a profile after the program, when one call compiles and links. */
static void name_side_files(const Launch *launch, const Unit *unit, GPtrArray *arguments) {
  const char *given = compiler_line_output(launch->line);
  g_autofree char *program = g_path_get_basename(given ? given : "a");
  g_autofree char *folder = g_path_get_dirname(given ? given : "a");
  g_autofree char *stem = compiler_output_name(unit->source, "");
  stem[strlen(stem) - 1] = '\0';
  bool is_alone = launch->units->len == 1 && !compiler_line_has_role(launch->line, ROLE_INPUT) &&
                  g_str_equal(stem, program);
  g_autofree char *prefix = g_strconcat(folder, "/", is_alone ? NULL : program, "-", NULL);
  if (unit->preprocessed && unit->preprocessed->traits.is_clang)
    words_add(arguments, "-gno-split-dwarf");
  else
    WORDS_ADD(arguments, "-dumpdir", prefix);
}

static void add_output(const Launch *launch, const Unit *unit, GPtrArray *arguments) {
  if (launch->links && launch->has_run)
    name_side_files(launch, unit, arguments);
  WORDS_ADD(arguments, compiler_line_has(launch->line, "-S") ? "-S" : "-c", "-o", unit->output);
}

static bool compile_original(const Launch *launch, Unit *unit, bool only_parses) {
  g_autoptr(GPtrArray) arguments = words_new();
  for (guint i = 0; i < launch->line->arguments->len; i++) {
    const CompilerArgument *argument = compiler_line_at(launch->line, i);
    if (argument->role == ROLE_SOURCE
            ? argument->word == unit->source
            : !launch->links || argument->role & (ROLE_FLAG | ROLE_LANGUAGE))
      compiler_argument_append(argument, arguments);
  }
  if (launch->links)
    add_output(launch, unit, arguments);
  if (only_parses)
    words_add(arguments, "-fsyntax-only");
  else
    pairs_add_flags(unit->pairs, BUILD_BARE, arguments);
  if (launch_colours_messages(launch))
    words_add(arguments, "-fdiagnostics-color=always");
  return run(launch, arguments, g_string_truncate(unit->outcome.messages, 0));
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

/* The user's own call has written these, and they describe the original. */
static bool writes_report(const CompilerArgument *argument) {
  return g_regex_match_simple("^-(-?save-stats|-?serialize-diag|aux-info|f.*optimization-record)",
                              argument->word, G_REGEX_RAW, 0);
}

static bool compile_text(const Launch *launch, const Unit *unit, const char *path, bool warns,
                         GString *messages) {
  const CompilerLine *line = launch->line;
  g_autoptr(GPtrArray) arguments = words_new();
  for (guint i = 0; i < line->arguments->len; i += MAX(count_preprocessing(line, i), 1))
    if (compiler_line_at(line, i)->role == ROLE_FLAG && !count_preprocessing(line, i) &&
        !writes_report(compiler_line_at(line, i)))
      compiler_argument_append(compiler_line_at(line, i), arguments);
  add_output(launch, unit, arguments);
  WORDS_ADD(arguments, "-x", "cpp-output", path, warns ? "-Wno-error" : "-w");
  if (unit->preprocessed->traits.is_clang)
    words_add(arguments, "-Qunused-arguments");
  pairs_add_flags(unit->pairs, BUILD_OURS, arguments);
  if (unit->adds_openmp)
    loader_add_flags(&unit->preprocessed->traits, arguments);
  return run(launch, arguments, g_string_truncate(messages, 0));
}

/* Sets `has_warned` if it was asked to warn, and did. */
static bool compile_optimized(const Launch *launch, const Unit *unit, const Object *bare,
                              bool *has_warned, GError **error) {
  g_autoptr(GString) text = unit_weak_pragmas(unit, bare);
  g_string_append_len(text, unit->optimized->str, (gssize)unit->optimized->len);
  g_autofree char *path = preprocessed_write(unit_text(unit), text, words_view(launch->compiler),
                                             launch->line, unit->source, launch->scratch, error);
  if (!path)
    return false;
  g_autoptr(GString) messages = g_string_new(NULL);
  bool is_done = has_warned && compile_text(launch, unit, path, true, messages);
  if (has_warned)
    *has_warned = messages->len > 0;
  if (!is_done && !compile_text(launch, unit, path, false, messages))
    return fail(error, ERROR_INPUT, "the compiler rejected the optimized code\n%s", messages->str);
  return (!unit->adds_openmp || loader_check_output(unit->output, error)) &&
         (!unit->uses_imports || unit_weaken(unit, bare, error));
}

/* For the sake of its messages. If they are errors, no output must be left. */
static bool compile_original_aside(const Launch *launch, Unit *unit) {
  g_autoptr(GString) ours = file_read(unit->output, NULL);
  return ours && remove(unit->output) == 0 && compile_original(launch, unit, false) &&
         file_replace(unit->output, ours, NULL);
}

/* `has_original` says that the output holds the bare compiler's code. */
static bool compile(const Launch *launch, Unit *unit, bool has_original) {
  if (!unit->optimized)
    return has_original || compile_original(launch, unit, false);
  bool is_told = launch->has_run || has_original; /* what the original's messages are */
  if (!is_told && !unit->uses_imports && !compile_original(launch, unit, true))
    return false;
  if (!has_original && (unit->uses_imports || (!is_told && unit->outcome.messages->len))) {
    if (!compile_original(launch, unit, false))
      return false;
    is_told = true;
  }
  g_autoptr(Object) bare = unit->uses_imports ? object_read(unit->output) : NULL;
  g_autoptr(GError) reason = NULL;
  bool has_warned = false;
  if (compile_optimized(launch, unit, bare, is_told ? NULL : &has_warned, &reason))
    return !has_warned || compile_original_aside(launch, unit);
  if (unit->extended) {
    unit_optimize(launch, unit, false);
    if (launch->how.verbosity == VERBOSITY_SUMMARIES)
      g_string_append_printf(unit->outcome.notes, "loopwright: %s does not see other files: %s\n",
                             unit->source, reason->message);
  } else {
    unit_leave(launch, unit, reason->message);
  }
  return compile(launch, unit, false);
}

static bool compile_keeping_pairs(const Launch *launch, Unit *unit, bool has_original) {
  if (pairs_lack_bare(unit->pairs) && !(has_original = compile_original(launch, unit, false)))
    return false;
  PairsVerdict verdict = unit->optimized ? pairs_study_bare(unit->pairs) : PAIRS_KEPT;
  do {
    if (verdict == PAIRS_NEED_FEWER_LOOPS)
      unit_optimize(launch, unit, unit->extended != NULL);
    if (verdict == PAIRS_LOST)
      unit_leave(launch, unit, "new loops could change how gcc 12 fuses its complex products");
    if (!compile(launch, unit, has_original))
      return false;
    has_original = false;
    verdict = unit->optimized ? pairs_compare(unit->pairs) : PAIRS_KEPT;
  } while (verdict != PAIRS_KEPT);
  return true;
}

bool unit_compile(const Launch *launch, Unit *unit, bool has_original) {
  if (!compile_keeping_pairs(launch, unit, has_original))
    return false;
  g_autofree char *keeper = unit_keeper(launch, unit);
  if (keeper) {
    if (!unit->optimized) {
      g_clear_pointer(&unit->extended, preprocessed_free);
      unit->optimized = g_string_new(unit->preprocessed->text->str);
    }
    g_string_append(unit->optimized, keeper);
    if (!compile(launch, unit, false))
      return false;
  }
  if (unit_is_current(unit))
    unit_export(launch, unit);
  unit_record(launch, unit, unit->output);
  return true;
}

/* The fourth field of this file counts the threads that are running, ours among them. */
static bool has_idle_core(void) {
  g_autoptr(GString) load = file_read("/proc/loadavg", NULL);
  g_auto(GStrv) fields = g_strsplit(load ? load->str : "", " ", 0);
  cpu_set_t cores;
  return g_strv_length(fields) > 3 && sched_getaffinity(0, sizeof cores, &cores) == 0 &&
         g_ascii_strtoll(fields[3], NULL, 10) < CPU_COUNT(&cores);
}

typedef struct {
  const Launch *launch;
  Unit *unit;
} Job;

static void *compile_meanwhile(void *data) {
  const Job *job = data;
  return compile_original(job->launch, job->unit, false) ? data : NULL;
}

bool unit_await_original(const Launch *launch, Unit *unit) {
  if (unit->helper)
    unit->has_original = g_thread_join(g_steal_pointer(&unit->helper));
  else if (!unit->has_original)
    unit->has_original = compile_original(launch, unit, false);
  return unit->has_original;
}

bool unit_build(const Launch *launch, Unit *unit) {
  Job job = {launch, unit};
  if (has_idle_core())
    unit->helper = g_thread_try_new("original", compile_meanwhile, &job, NULL);
  unit_optimize(launch, unit, true);
  return (!unit->helper || unit_await_original(launch, unit)) &&
         unit_compile(launch, unit, unit->has_original);
}

bool launch_colours_messages(const Launch *launch) {
  return isatty(STDERR_FILENO) && g_getenv("TERM") && !g_str_equal(g_getenv("TERM"), "dumb") &&
         !compiler_line_find(launch->line, "^-f(no-)?(diagnostics-(color|plain)|color-diag)");
}

bool launch_link(const Launch *launch, GString *messages) {
  g_autoptr(GPtrArray) arguments = words_new();
  bool is_clang = false;
  for_each (Unit, unit, launch->units)
    is_clang |= unit->preprocessed && unit->preprocessed->traits.is_clang;
  const char *language = NULL;
  for (guint i = 0, units = 0; i < launch->line->arguments->len; i++) {
    const CompilerArgument *argument = compiler_line_at(launch->line, i);
    if (argument->role == ROLE_LANGUAGE)
      language = compiler_argument_value(argument, "-x");
    else if (argument->role == ROLE_SOURCE)
      WORDS_ADD(arguments, "-x", "none", ((Unit *)launch->units->pdata[units++])->output);
    else if (argument->role == ROLE_INPUT && language)
      WORDS_ADD(arguments, "-x", language, argument->word);
    else if (argument->role != ROLE_DEPENDENCY)
      compiler_argument_append(argument, arguments);
  }
  if (is_clang)
    words_add(arguments, "-Qunused-arguments");
  return run(launch, arguments, messages);
}
