/* The user's C compiler, and what it would do under given flags. */
#include "compiler/compiler.h"

#include "support/process.h"

/* 0 if it is not defined, as in #if. */
static int macro_value(const ProcessResult *macros, const char *name) {
  g_autofree char *definition = g_strdup_printf("#define %s ", name);
  const char *found = strstr(macros->out->str, definition);
  return found ? (int)g_ascii_strtoll(found + strlen(definition), NULL, 10) : 0;
}

static bool may_fuse(const ProcessResult *macros, const CompilerLine *line, bool is_clang) {
  if (!macro_value(macros, "__FP_FAST_FMA") && !macro_value(macros, "__FMA__") &&
      !macro_value(macros, "__ARM_FEATURE_FMA"))
    return false;
  const char *contraction = compiler_line_value(line, "-ffp-contract=");
  if (contraction)
    return !g_str_equal(contraction, "off");
  return is_clang || !macro_value(macros, "__STRICT_ANSI__"); /* gcc does not fuse under -std=c11 */
}

bool compiler_probe(char *const *compiler, const CompilerLine *line, CompilerTraits *traits,
                    GError **error) {
  g_autoptr(GPtrArray) words = words_new();
  words_add_all(words, compiler);
  /* Only the flags that bear on the answer: others may write files, or be too many. */
  for (guint i = 0; i < line->arguments->len; i++) {
    const CompilerArgument *argument = compiler_line_at(line, i);
    if (g_regex_match_simple("^-(m[^l]|f(no-)?openmp|-?std=|ansi$|-?target)", argument->word,
                             G_REGEX_RAW, 0))
      compiler_argument_append(argument, words);
  }
  WORDS_ADD(words, "-dM", "-E", "-x", "c", "/dev/null");
  g_autoptr(ProcessResult) macros =
      process_run_checked(compiler[0], words_view(words), NULL, error);
  if (!macros)
    return false;
  traits->clang_major = macro_value(macros, "__clang_major__");
  traits->is_clang = traits->clang_major > 0;
  traits->openmp = macro_value(macros, "_OPENMP");
  traits->may_fuse = may_fuse(macros, line, traits->is_clang);
  return true;
}
