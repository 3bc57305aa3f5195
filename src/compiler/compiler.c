/* The user's C compiler, and what it would do under given flags. */
#include "compiler/compiler.h"

#include "support/files.h"

static const char FUSING_PROBE[] =
    "double within(double a, double b, double c) { return a * b + c; }\n"
    "double across(double a, double b, double c) { double p = a * b; return p - c; }\n";

/* $CC may be a wrapper that runs us, and we would then run it again without end. */
static const ProcessOptions WITHOUT_CC = {.environment =
                                              (char *const[]){"CC=", AS_GIVEN "=1", NULL}};

/* 0 if it is not defined, as in #if. */
static int macro_value(GHashTable *macros, const char *name) {
  const char *value = g_hash_table_lookup(macros, name);
  return value ? (int)g_ascii_strtoll(value, NULL, 10) : 0;
}

char **compiler_command(const char *command, GError **error) {
  char **words = NULL;
  command = command ? command : g_getenv("CC");
  if (!g_shell_parse_argv(command && *command ? command : "cc", NULL, &words, NULL))
    fail(error, ERROR_USAGE, "cannot read '%s' as a compiler's command", command);
  return words;
}

CompilerTraits compiler_traits(GHashTable *macros) {
  int clang_major = macro_value(macros, "__clang_major__");
  bool has_fma = macro_value(macros, "__FP_FAST_FMA") || macro_value(macros, "__FMA__") ||
                 macro_value(macros, "__FMA4__") || macro_value(macros, "__ARM_FEATURE_FMA");
  bool has_pairs_fault = macro_value(macros, "__GNUC__") == 12;
  return (CompilerTraits){.is_clang = clang_major > 0,
                          .clang_major = clang_major,
                          .openmp = macro_value(macros, "_OPENMP"),
                          .has_fma = has_fma,
                          .has_pairs_fault = has_pairs_fault,
                          .fuses_pairs = has_fma && has_pairs_fault,
                          .reassociates = macro_value(macros, "__ASSOCIATIVE_MATH__") ||
                                          macro_value(macros, "__FAST_MATH__")};
}

static GPtrArray *call_words(char *const *compiler, char *const *arguments, bool through_file,
                             const Scratch *scratch, GError **error) {
  g_autoptr(GPtrArray) words = words_new();
  words_add_all(words, compiler);
  if (through_file) {
    g_autofree char *name = g_strdup_printf("arguments-%p", (void *)g_thread_self());
    g_autofree char *path = scratch_path(scratch, name);
    g_autoptr(GString) text = response_file_join(arguments);
    if (!file_write(path, text, error))
      return NULL;
    g_ptr_array_add(words, g_strconcat("@", path, NULL));
  } else {
    words_add_all(words, arguments);
  }
  return g_steal_pointer(&words);
}

ProcessResult *compiler_try(char *const *compiler, char *const *arguments, bool through_file,
                            const Scratch *scratch, GError **error) {
  g_autoptr(GPtrArray) words = call_words(compiler, arguments, through_file, scratch, error);
  return words ? process_run(words_view(words), &WITHOUT_CC, error) : NULL;
}

ProcessResult *compiler_run(char *const *compiler, char *const *arguments, bool through_file,
                            const Scratch *scratch, GError **error) {
  g_autoptr(GPtrArray) words = call_words(compiler, arguments, through_file, scratch, error);
  return words ? process_run_checked(compiler[0], words_view(words), &WITHOUT_CC, error) : NULL;
}

bool compiler_find_fusing(char *const *compiler, const CompilerLine *line, CompilerTraits *traits,
                          GError **error) {
  const char *last = compiler_line_find(line, "^-(f(fp-|fast-math|unsafe-math)|Ofast)");
  if (!traits->has_fma || g_strcmp0(last, "-ffp-contract=off") == 0)
    return true;
  g_autoptr(Scratch) scratch = scratch_new(error);
  g_autofree char *path = scratch ? scratch_path(scratch, "probe.c") : NULL;
  g_autoptr(GString) probe = g_string_new(FUSING_PROBE);
  if (!path || !file_write(path, probe, error))
    return false;
  g_autoptr(GPtrArray) arguments = words_new();
  compiler_line_select_target(line, arguments);
  WORDS_ADD(arguments, "-w", "-S", path, "-o", "-");
  g_autoptr(ProcessResult) code = compiler_run(compiler, words_view(arguments), false, NULL, error);
  if (!code)
    return false;
  traits->fusing =
      g_regex_match_simple("\tv?fn?msub", code->out->str, G_REGEX_RAW, 0) ? FUSES_ANYWHERE
      : g_regex_match_simple("\tv?fmadd", code->out->str, G_REGEX_RAW, 0) ? FUSES_IN_EXPRESSIONS
                                                                          : FUSES_NOWHERE;
  return true;
}

bool compiler_probe(char *const *compiler, const CompilerLine *line, CompilerTraits *traits,
                    GError **error) {
  g_autoptr(GPtrArray) arguments = words_new();
  compiler_line_select_target(line, arguments);
  WORDS_ADD(arguments, "-dM", "-E", "-x", "c", "/dev/null");
  g_autoptr(ProcessResult) listed =
      compiler_run(compiler, words_view(arguments), false, NULL, error);
  if (!listed)
    return false;
  g_autoptr(GHashTable) macros = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  g_auto(GStrv) lines = g_strsplit(listed->out->str, "\n", -1);
  for (char **definition = lines; *definition; definition++) {
    g_auto(GStrv) parts = g_strsplit(*definition, " ", 3);
    if (g_strv_length(parts) == 3)
      g_hash_table_insert(macros, g_strdup(parts[1]), g_strdup(parts[2]));
  }
  *traits = compiler_traits(macros);
  return compiler_find_fusing(compiler, line, traits, error);
}
