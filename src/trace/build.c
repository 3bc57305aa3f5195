/* The compiler's part in tracing: expanding a program's sources, and building them with probes. */
#include "trace/build.h"

#include "support/embedded.h"
#include "support/files.h"

static GPtrArray *sources_of(const Program *program) {
  GPtrArray *sources = words_new();
  words_add(sources, program->source);
  compiler_line_select(program->line, ROLE_SOURCE, sources);
  return sources;
}

/* An expansion holds the user's macros and forced includes, and no warning about it is theirs. */
static void add_flags_for_expanded(const Program *program, GPtrArray *words) {
  for (guint i = 0; i < program->line->arguments->len; i++) {
    const CompilerArgument *argument = compiler_line_at(program->line, i);
    if (argument->role == ROLE_FLAG &&
        !g_regex_match_simple("^-(D|U|W|include|imacros|pedantic|flto)", argument->word,
                              G_REGEX_RAW, 0))
      compiler_argument_append(argument, words);
  }
}

static GPtrArray *command_new(const Program *program) {
  GPtrArray *words = words_new();
  words_add_all(words, program->compiler);
  return words;
}

static ProcessResult *run_compiler(const GPtrArray *words, GError **error) {
  g_autoptr(ProcessResult) result = process_run(words_view(words), NULL, error);
  if (!result || result->status == 0)
    return g_steal_pointer(&result);
  fail(error, ERROR_INPUT, "cannot build the program:\n%s", result->err->str);
  return NULL;
}

static bool compile(const GPtrArray *words, GError **error) {
  g_autoptr(ProcessResult) result = run_compiler(words, error);
  return result;
}

/* Blames the program if it does not build as written, and otherwise our handling of it. */
static bool fail_to_handle(const Program *program, const char *what, const GError *cause,
                           GError **error) {
  return program_build(program, "original", NULL, error) &&
         fail(error, ERROR_INPUT, "%s%s. The reason:\n%s", what,
              program->traits.is_clang ? "" : "; `--cc clang` may help", cause->message);
}

static Expansion *expand(const Program *program, const char *source, GError **error) {
  g_autoptr(GPtrArray) words = command_new(program);
  compiler_line_select(program->line, ROLE_FLAG, words);
  WORDS_ADD(words, "-w", "-E", "-dD", "-dI", "-x", "c", source);
  g_autoptr(ProcessResult) result = run_compiler(words, error);
  return result ? expansion_new(result->out->str) : NULL;
}

GPtrArray *build_expand(const Program *program, GError **error) {
  g_autoptr(GPtrArray) sources = sources_of(program), flags = words_new();
  g_autoptr(GPtrArray) units = g_ptr_array_new_with_free_func((GDestroyNotify)expansion_free);
  g_autofree char *path = scratch_path(program->scratch, "expanded.c");
  add_flags_for_expanded(program, flags);
  for_each (char, source, sources) {
    g_autoptr(Expansion) unit = expand(program, source, error);
    if (!unit || !file_write(path, unit->text, error))
      return NULL;
    g_autoptr(GError) cause = NULL;
    unit->source = source_read(path, words_view(flags), &cause);
    if (!unit->source && source_index == 0) {
      fail_to_handle(program, "libclang cannot read the program with its macros expanded", cause,
                     error);
      return NULL;
    }
    g_ptr_array_add(units, g_steal_pointer(&unit));
  }
  return g_steal_pointer(&units);
}

/* Writes a file into the scratch folder and adds its path to `words`, unless that is NULL. */
static bool put_file(const Program *program, const char *name, const char *text, GPtrArray *words,
                     GError **error) {
  g_autofree char *path = scratch_path(program->scratch, name);
  g_autoptr(GString) content = g_string_new(text);
  if (words)
    words_add(words, path);
  return file_write(path, content, error);
}

/* Compiles `text` and adds the object to `link`. */
static bool add_object(const Program *program, GPtrArray *words, const char *text, GPtrArray *link,
                       GError **error) {
  g_autofree char *name = g_strdup_printf("traced%u.o", link->len);
  g_autofree char *object = scratch_path(program->scratch, name);
  WORDS_ADD(words, "-w", "-c", "-o", object);
  words_add(link, object);
  return put_file(program, "traced.c", text, words, error) && compile(words, error);
}

static bool compile_and_link(const Program *program, const GPtrArray *texts, GError **error) {
  g_autoptr(GPtrArray) sources = sources_of(program);
  g_autoptr(GPtrArray) link = command_new(program), runtime = command_new(program);
  if (!put_file(program, "trace_channel.h", embedded_text("runtime/trace_channel.h"), NULL,
                error) ||
      !add_object(program, runtime, embedded_text("runtime/trace.c"), link, error))
    return false;
  for_each (GString, text, texts) {
    g_autoptr(GPtrArray) words = command_new(program);
    add_flags_for_expanded(program, words);
    if (!text)
      words_add(link, sources->pdata[text_index]);
    else if (!add_object(program, words, text->str, link, error))
      return false;
  }
  g_autofree char *executable = scratch_path(program->scratch, "traced");
  compiler_line_select(program->line, ROLE_ANY & ~ROLE_SOURCE, link);
  WORDS_ADD(link, "-w", "-o", executable, "-pthread", "-lm");
  return compile(link, error);
}

bool build_traced(const Program *program, const GPtrArray *texts, GError **error) {
  g_autoptr(GError) cause = NULL;
  return compile_and_link(program, texts, &cause) ||
         fail_to_handle(program, "the program does not build with probes in it", cause, error);
}
