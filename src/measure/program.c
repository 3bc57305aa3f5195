/* Builds a user's program from its source as written or from a rewritten text, and runs it. */
#include "measure/program.h"

#include "compiler/stand_in.h"
#include "support/embedded.h"
#include "support/files.h"

#include <errno.h>
#include <unistd.h>

static CompilerLine *line_with_defaults(const char *source, char *const *words, BuildStyle style) {
  g_autoptr(CompilerLine) given = compiler_line_parse(words, NULL);
  g_autoptr(GPtrArray) all = words_new();
  if (style == BUILD_WITH_DEFAULTS)
    WORDS_ADD(all, "-O3", "-ffp-contract=off", "-fopenmp");
  if (style == BUILD_WITH_DEFAULTS && !compiler_line_value(given, "-march=") &&
      !compiler_line_value(given, "-mcpu="))
    words_add(all, "-march=native");
  for (guint i = 0; i < given->arguments->len; i++) {
    const CompilerArgument *argument = compiler_line_at(given, i);
    /* `-- *.c` names the source a second time. */
    if (!(argument->role & (ROLE_OUTPUT | ROLE_STAGE | ROLE_DEPENDENCY)) &&
        !file_same(argument->word, source))
      compiler_argument_append(argument, all);
  }
  return compiler_line_parse(words_view(all), NULL);
}

Program *program_new(const char *source, const char *compiler, char *const *words, GError **error) {
  return program_new_in_style(source, compiler, words, BUILD_WITH_DEFAULTS, error);
}

Program *program_new_in_style(const char *source, const char *compiler, char *const *words,
                              BuildStyle style, GError **error) {
  g_autoptr(Program) program = g_new0(Program, 1);
  program->source = g_strdup(source);
  program->added_words = words_new();
  program->line = line_with_defaults(source, words, style);
  program->messages = g_string_new(NULL);
  if (!(program->compiler = compiler_command(compiler, error)))
    return NULL;
  if (!compiler_probe(program->compiler, program->line, &program->traits, error))
    return NULL;
  program->scratch = scratch_new(error);
  return program->scratch ? g_steal_pointer(&program) : NULL;
}

void program_free(Program *program) {
  if (!program)
    return;
  g_free(program->source);
  g_strfreev(program->compiler);
  compiler_line_free(program->line);
  g_ptr_array_unref(program->added_words);
  scratch_free(program->scratch);
  g_string_free(program->messages, TRUE);
  g_free(program);
}

bool program_build(const Program *program, const char *version, const GString *text,
                   GError **error) {
  g_autoptr(GPtrArray) maps = words_new();
  g_autofree char *source = text ? stand_in_write(program->scratch, program->source, text,
                                                  program->line, &program->traits, maps, error)
                                 : g_strdup(program->source);
  if (!source)
    return false;
  g_autofree char *executable = scratch_path(program->scratch, version);
  g_autoptr(GPtrArray) words = words_new();
  words_add_all(words, program->compiler);
  WORDS_ADD(words, "-x", "c", source, "-x", "none");
  compiler_line_select(program->line, ROLE_ANY, words);
  words_add_all(words, words_view(maps));
  words_add_all(words, words_view(program->added_words));
  WORDS_ADD(words, "-o", executable, "-lm");
  /* A compiler that is stopped leaves its temporary files behind. */
  g_autofree char *temporary = g_strconcat("TMPDIR=", program->scratch->folder, NULL);
  const ProcessOptions options = {.environment = (char *[]){temporary, AS_GIVEN "=1", NULL},
                                  .timeout = program->build_timeout};
  g_autoptr(ProcessResult) result = process_run(words_view(words), &options, error);
  g_string_assign(program->messages, result ? result->err->str : "");
  if (!result || result->status == 0)
    return result != NULL;
  const char *hint = strstr(result->err->str, "-lomp")
                         ? "Install this compiler's OpenMP library, or add -fno-openmp after --."
                         : "";
  return fail(error, ERROR_INPUT, "cannot build the %s program:\n%s%s", version, result->err->str,
              hint);
}

/* It is compiled apart, as its stand-in needs flags of its own. */
bool program_replace_source(Program *program, const char *source, const GString *text,
                            GError **error) {
  g_autoptr(Scratch) scratch = scratch_new(error);
  g_autoptr(GPtrArray) words = words_new();
  words_add_all(words, program->compiler);
  compiler_line_select(program->line, ROLE_FLAG, words);
  g_autofree char *stand_in =
      scratch ? stand_in_write(scratch, source, text, program->line, &program->traits, words, error)
              : NULL;
  if (!stand_in)
    return false;
  for (guint i = 0; i < program->line->arguments->len; i++) {
    CompilerArgument *argument = compiler_line_at(program->line, i);
    if (argument->role != ROLE_SOURCE || !g_str_equal(argument->word, source))
      continue;
    g_autofree char *name = g_strdup_printf("optimized-%u.o", i);
    g_free(argument->word);
    *argument = (CompilerArgument){ROLE_INPUT, scratch_path(program->scratch, name), NULL};
    WORDS_ADD(words, "-c", "-x", "c", stand_in, "-o", argument->word);
    break;
  }
  g_autoptr(ProcessResult) result =
      process_run_checked("the compiler", words_view(words), NULL, error);
  return result;
}

bool runtime_file_write(const Scratch *scratch, const char *name, GError **error) {
  g_autofree char *resource = g_strconcat("runtime/", name, NULL);
  g_autofree char *path = scratch_path(scratch, name);
  g_autoptr(GString) text = g_string_new(embedded_text(resource));
  return file_write(path, text, error);
}

bool program_compile_runtime(const Program *program, const Scratch *scratch, const char *name,
                             const char *output, char *const *flags, GError **error) {
  g_autofree char *source = scratch_path(scratch, name), *path = scratch_path(scratch, output);
  g_autoptr(GPtrArray) words = words_new();
  words_add_all(words, program->compiler);
  WORDS_ADD(words, "-O1", source, "-o", path);
  words_add_all(words, flags);
  g_autoptr(ProcessResult) result =
      runtime_file_write(scratch, name, error)
          ? process_run_checked("the compiler", words_view(words), NULL, error)
          : NULL;
  return result;
}

ProcessResult *program_run(const Program *program, const char *version, char *const *arguments,
                           const ProcessOptions *options, GError **error) {
  g_autofree char *path = scratch_path(program->scratch, "program");
  unlink(path);
  if (symlink(version, path) != 0) {
    fail(error, ERROR_INPUT, "cannot create %s: %s", path, g_strerror(errno));
    return NULL;
  }
  g_autoptr(GPtrArray) words = words_new();
  g_autofree char *preload = g_strconcat("LD_PRELOAD=", path, NULL);
  if (program->host)
    WORDS_ADD(words, "env", preload);
  words_add(words, program->host ? program->host : path);
  words_add_all(words, arguments);
  return process_run(words_view(words), options, error);
}
