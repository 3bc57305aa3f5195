/* Keeps a link working when a build compiles with -fopenmp but links without it. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for memmem */
#include "launcher/runtime.h"

#include "support/process.h"

/* A symbol's name is plain text in ELF, in both compilers' LTO objects and in an archive's index.
 */
#define MARK "loopwright_needs_openmp"

void runtime_mark(GString *text) {
  g_string_append(text, "\n\n__attribute__((__weak__, __visibility__(\"hidden\"))) const char " MARK
                        " = 1;\n");
}

static bool file_is_marked(const char *path) {
  if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
    return false;
  g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
  const char *contents = file ? g_mapped_file_get_contents(file) : NULL;
  return contents && memmem(contents, g_mapped_file_get_length(file), MARK, strlen(MARK));
}

static bool library_is_marked(const CompilerLine *line, const char *library) {
  g_autofree char *name =
      *library == ':' ? g_strdup(library + 1) : g_strdup_printf("lib%s.a", library);
  for (guint i = 0; i < line->arguments->len; i++) {
    const char *folder = compiler_argument_value(compiler_line_at(line, i), "-L");
    g_autofree char *path = folder ? g_build_filename(folder, name, NULL) : NULL;
    if (path && file_is_marked(path))
      return true;
  }
  return false;
}

static bool argument_is_marked(const CompilerLine *line, const CompilerArgument *argument) {
  if (argument->role == ROLE_INPUT)
    return file_is_marked(argument->word);
  const char *library = compiler_argument_value(argument, "-l");
  if (library)
    return library_is_marked(line, library);
  const char *passed_on = compiler_argument_value(argument, "-Wl,");
  g_auto(GStrv) parts = g_strsplit(passed_on ? passed_on : "", ",", 0);
  for (char **part = parts; *part; part++)
    if (g_str_has_suffix(*part, ".a") && file_is_marked(*part))
      return true;
  return false;
}

bool runtime_needed(const CompilerLine *line) {
  if (compiler_line_has_role(line, ROLE_STAGE) || compiler_line_has(line, "-r"))
    return false;
  for (guint i = 0; i < line->arguments->len; i++)
    if (argument_is_marked(line, compiler_line_at(line, i)))
      return true;
  return false;
}

bool runtime_add_flags(char *const *compiler, const CompilerTraits *traits, GPtrArray *flags,
                       GError **error) {
  if (!traits->is_clang) {
    WORDS_ADD(flags, "-lgomp", "-pthread");
    return true;
  }
  g_autoptr(GPtrArray) words = words_new();
  words_add_all(words, compiler);
  words_add(words, "-print-file-name=libomp.so");
  g_autoptr(ProcessResult) found = process_run_checked(compiler[0], words_view(words), NULL, error);
  if (!found)
    return false;
  g_autofree char *folder = g_path_get_dirname(found->out->str);
  WORDS_ADD(flags, "-L", folder, "-lomp", "-pthread");
  return true;
}
