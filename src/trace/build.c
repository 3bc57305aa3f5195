/* The compiler's part in tracing: expanding a program's sources, and building them with probes. */
#include "trace/build.h"

#include "support/embedded.h"
#include "support/files.h"

#include <glib/gstdio.h>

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

/* `cause` is set if libclang cannot read it. */
static Expansion *expand_and_read(const Program *program, const char *source, GError **cause,
                                  GError **error) {
  g_autoptr(GPtrArray) flags = words_new();
  g_autofree char *path = scratch_path(program->scratch, "expanded.c");
  g_autoptr(Expansion) unit = expand(program, source, error);
  if (!unit || !file_write(path, unit->text, error))
    return NULL;
  add_flags_for_expanded(program, flags);
  unit->source = source_read(path, words_view(flags), cause);
  return g_steal_pointer(&unit);
}

static bool defines_main(const Expansion *unit) {
  for (guint i = 0; unit->source && i < unit->source->functions->len; i++)
    if (g_str_equal(((const Function *)unit->source->functions->pdata[i])->name, "main"))
      return true;
  return false;
}

static bool has_unit_for(const GPtrArray *units, const char *path) {
  for_each (Expansion, unit, units)
    if (unit->file && file_same(unit->file, path))
      return true;
  return false;
}

/* NULL for a file that cannot be preprocessed: if it is needed, the linker will say so. */
static Expansion *expand_project_file(const TraceOptions *options, const ProjectFile *file) {
  g_autoptr(GPtrArray) words = words_new();
  words_add(words, "-O2");
  words_add_all(words, file->flags);
  g_autoptr(Program) program = program_new(file->path, options->compiler, words_view(words), NULL);
  Expansion *unit = program ? expand_and_read(program, file->path, NULL, NULL) : NULL;
  if (unit)
    unit->program = g_steal_pointer(&program);
  return unit;
}

/* A project may have several programs, of which the given sources choose one. */
static bool add_project(GPtrArray *units, const TraceOptions *options, GError **error) {
  bool has_main = false;
  for_each (Expansion, unit, units)
    has_main |= defines_main(unit);
  g_autoptr(GPtrArray) mains = words_new();
  for_each (ProjectFile, file, options->project) {
    g_autoptr(Expansion) unit =
        has_unit_for(units, file->path) ? NULL : expand_project_file(options, file);
    if (!unit || (has_main && defines_main(unit)))
      continue;
    if (defines_main(unit))
      words_add(mains, file->path);
    g_ptr_array_add(units, g_steal_pointer(&unit));
  }
  g_autofree char *list = g_strjoinv("\n  ", words_view(mains));
  return mains->len <= 1 ||
         fail(error, ERROR_USAGE,
              "the project has several programs; name the one to run after --:\n  %s", list);
}

GPtrArray *build_expand(const Program *program, const TraceOptions *options, GError **error) {
  g_autoptr(GPtrArray) sources = sources_of(program);
  g_autoptr(GPtrArray) units = g_ptr_array_new_with_free_func((GDestroyNotify)expansion_free);
  for_each (char, source, sources) {
    g_autoptr(GError) cause = NULL;
    Expansion *unit = expand_and_read(program, source, &cause, error);
    if (!unit)
      return NULL;
    g_ptr_array_add(units, unit);
    if (!unit->source && source_index == 0) {
      fail_to_handle(program, "libclang cannot read the program with its macros expanded", cause,
                     error);
      return NULL;
    }
  }
  return !options->project || !options->project->len || add_project(units, options, error)
             ? g_steal_pointer(&units)
             : NULL;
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

/* Compiles `text`, or else the source that `words` name, and adds the object to `objects`. */
static bool add_object(const Program *program, GPtrArray *words, const char *text,
                       GPtrArray *objects, GError **error) {
  g_autofree char *name = g_strdup_printf("traced%u.o", objects->len);
  g_autofree char *object = scratch_path(program->scratch, name);
  WORDS_ADD(words, "-w", "-c", "-o", object);
  if ((text && !put_file(program, "traced.c", text, words, error)) || !compile(words, error))
    return false;
  words_add(objects, object);
  return true;
}

/* The project's objects go into an archive, from which the linker takes what it needs. */
static bool add_to_archive(const Program *own, const GString *text, GPtrArray *archive,
                           GError **error) {
  g_autoptr(GPtrArray) words = command_new(own);
  if (text) {
    add_flags_for_expanded(own, words);
    return add_object(own, words, text->str, archive, error);
  }
  compiler_line_select(own->line, ROLE_FLAG, words);
  WORDS_ADD(words, "-fno-lto", own->source);
  add_object(own, words, NULL, archive, NULL);
  return true;
}

static bool compile_and_link(const Program *program, const GPtrArray *units, const GPtrArray *texts,
                             GError **error) {
  g_autoptr(GPtrArray) sources = sources_of(program), archive = words_new();
  g_autoptr(GPtrArray) link = command_new(program), runtime = command_new(program);
  g_autofree char *library = scratch_path(program->scratch, "project.a");
  WORDS_ADD(archive, "ar", "rcs", library);
  guint empty = archive->len;
  if (!put_file(program, "trace_channel.h", embedded_text("runtime/trace_channel.h"), NULL,
                error) ||
      !add_object(program, runtime, embedded_text("runtime/trace.c"), link, error))
    return false;
  for_each (GString, text, texts) {
    const Program *own = ((const Expansion *)units->pdata[text_index])->program;
    g_autoptr(GPtrArray) words = command_new(program);
    add_flags_for_expanded(program, words);
    if (own ? !add_to_archive(own, text, archive, error)
            : text && !add_object(program, words, text->str, link, error))
      return false;
    if (!own && !text)
      words_add(link, sources->pdata[text_index]);
  }
  g_unlink(library);
  if (archive->len > empty && !compile(archive, error))
    return false;
  g_autofree char *executable = scratch_path(program->scratch, "traced");
  /* It comes before the user's libraries, which may hold the same functions without probes. */
  if (archive->len > empty)
    WORDS_ADD(link, "-Wl,--start-group", library);
  compiler_line_select(program->line, ROLE_ANY & ~ROLE_SOURCE, link);
  if (archive->len > empty)
    words_add(link, "-Wl,--end-group");
  WORDS_ADD(link, "-w", "-o", executable, "-pthread", "-lm");
  return compile(link, error);
}

bool build_traced(const Program *program, const GPtrArray *units, const GPtrArray *texts,
                  GError **error) {
  g_autoptr(GError) cause = NULL;
  if (compile_and_link(program, units, texts, &cause))
    return true;
  if (((const Expansion *)units->pdata[units->len - 1])->program)
    return fail(error, ERROR_INPUT, "%sGive the libraries that it needs after --, as in '-- -lz'.",
                cause->message);
  return fail_to_handle(program, "the program does not build with probes in it", cause, error);
}
