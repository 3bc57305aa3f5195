/* A gcc or clang command line, sorted by what each argument is for. */
#include "compiler/line.h"

enum { RESPONSE_FILE_LIMIT = 2000 }; /* gcc's own; it ends a file that names itself */

// clang-format off
static const char *const options_with_operand[] = {
    "-A", "-B", "-D", "-I", "-L", "-MF", "-MJ", "-MQ", "-MT", "-T", "-U", "-Xassembler", "-Xclang",
    "-Xlinker", "-Xpreprocessor", "-arch", "-aux-info", "-dumpbase", "-dumpbase-ext", "-dumpdir",
    "-e", "-idirafter", "-imacros", "-imultilib", "-include", "-include-pch", "-iprefix", "-iquote",
    "-isysroot", "-isystem", "-iwithprefix", "-iwithprefixbefore", "-l", "-mllvm", "-o", "-specs",
    "-target", "-u", "-wrapper", "-x", "-z", "--config", "--output", "--param",
    "--serialize-diagnostics", "--sysroot", NULL};
static const char *const stages[] = {"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only", "-###", NULL};
static const char *const link_switches[] = {
    "-Xlinker", "-e", "-no-pie", "-nostartfiles", "-nostdlib", "-pie", "-rdynamic", "-s", "-shared",
    "-static", "-u", "-z", NULL};
// clang-format on

static const struct {
  const char *prefix;
  Role role;
} prefixes[] = {
    {"-o", ROLE_OUTPUT},     {"--output", ROLE_OUTPUT},
    {"-M", ROLE_DEPENDENCY}, {"--write-", ROLE_DEPENDENCY},
    {"-x", ROLE_LANGUAGE},   {"-l", ROLE_LINK},
    {"-L", ROLE_LINK},       {"-T", ROLE_LINK},
    {"-Wl,", ROLE_LINK},     {"-fuse-ld=", ROLE_LINK},
    {"-static-", ROLE_LINK},
};

static Role role_of(const char *word, const char *language) {
  if (g_str_equal(word, "-"))
    return ROLE_INPUT;
  if (word[0] != '-') {
    bool is_c =
        g_str_equal(language, "none") ? g_str_has_suffix(word, ".c") : g_str_equal(language, "c");
    return is_c ? ROLE_SOURCE : ROLE_INPUT;
  }
  if (g_strv_contains(stages, word))
    return ROLE_STAGE;
  if (g_strv_contains(link_switches, word))
    return ROLE_LINK;
  if (g_str_has_prefix(word, "-Wp,-M")) /* other flags may follow in the list */
    return g_regex_match_simple("^-Wp(,-M(M?D|[FTQ]),[^,]*|,-M[PG])+$", word, G_REGEX_RAW, 0)
               ? ROLE_DEPENDENCY
               : ROLE_FLAG;
  for (gsize i = 0; i < G_N_ELEMENTS(prefixes); i++)
    if (g_str_has_prefix(word, prefixes[i].prefix))
      return prefixes[i].role;
  return ROLE_FLAG;
}

/* Not the shell's rules: there are no comments, and a backslash escapes inside any quotes. */
static GPtrArray *response_file_split(const char *text) {
  GPtrArray *words = words_new();
  for (const char *c = text; *(c += strspn(c, " \t\r\n\f\v"));) {
    GString *word = g_string_new(NULL);
    for (char quote = 0; *c && (quote || !g_ascii_isspace(*c)); c++) {
      if (*c == '\\' && c[1])
        g_string_append_c(word, *++c);
      else if (*c == quote)
        quote = 0;
      else if (!quote && (*c == '"' || *c == '\''))
        quote = *c;
      else
        g_string_append_c(word, *c);
    }
    g_ptr_array_add(words, g_string_free(word, FALSE));
  }
  return words;
}

GString *response_file_join(char *const *words) {
  GString *text = g_string_new(NULL);
  for (; *words; words++) {
    g_autoptr(GString) word = g_string_new(*words);
    g_string_replace(word, "\\", "\\\\", 0);
    g_string_replace(word, "\"", "\\\"", 0);
    g_string_append_printf(text, "\"%s\"\n", word->str);
  }
  return text;
}

/* An @FILE that cannot be read stays as it is, for the compiler to report. */
static void expand(char *const *words, const char *directory, GPtrArray *expanded, int *files) {
  for (; words && *words; words++) {
    g_autofree char *text = NULL;
    if (**words == '@' && *files < RESPONSE_FILE_LIMIT) {
      bool relative = directory && !g_path_is_absolute(*words + 1);
      g_autofree char *path = g_build_filename(relative ? directory : "", *words + 1, NULL);
      g_file_get_contents(path, &text, NULL, NULL);
    }
    if (text) {
      ++*files;
      g_autoptr(GPtrArray) inner = response_file_split(text);
      expand(words_view(inner), directory, expanded, files);
    } else {
      words_add(expanded, *words);
    }
  }
}

static void compiler_argument_clear(gpointer data) {
  CompilerArgument *argument = data;
  g_free(argument->word);
  g_free(argument->operand);
}

CompilerLine *compiler_line_parse(char *const *words, const char *directory) {
  g_autoptr(GPtrArray) expanded = words_new();
  int files = 0;
  expand(words, directory, expanded, &files);

  CompilerLine *line = g_new(CompilerLine, 1);
  line->has_response_file = files > 0;
  line->arguments = g_array_new(FALSE, FALSE, sizeof(CompilerArgument));
  g_array_set_clear_func(line->arguments, compiler_argument_clear);
  const char *language = "none";
  for (char **word = words_view(expanded); *word; word++) {
    CompilerArgument argument = {.role = role_of(*word, language), .word = g_strdup(*word)};
    if (g_strv_contains(options_with_operand, *word) && word[1])
      argument.operand = g_strdup(*++word);
    if (argument.role == ROLE_LANGUAGE)
      language = compiler_argument_value(&argument, "-x");
    g_array_append_val(line->arguments, argument);
  }
  return line;
}

void compiler_line_free(CompilerLine *line) {
  if (!line)
    return;
  g_array_unref(line->arguments);
  g_free(line);
}

void compiler_argument_append(const CompilerArgument *argument, GPtrArray *words) {
  WORDS_ADD(words, argument->word, argument->operand);
}

const char *compiler_argument_value(const CompilerArgument *argument, const char *option) {
  if (argument->operand)
    return g_str_equal(argument->word, option) ? argument->operand : NULL;
  return g_str_has_prefix(argument->word, option) ? argument->word + strlen(option) : NULL;
}

void compiler_line_select(const CompilerLine *line, unsigned roles, GPtrArray *words) {
  for (guint i = 0; i < line->arguments->len; i++)
    if (compiler_line_at(line, i)->role & roles)
      compiler_argument_append(compiler_line_at(line, i), words);
}

bool compiler_line_has(const CompilerLine *line, const char *word) {
  for (guint i = 0; i < line->arguments->len; i++)
    if (g_str_equal(compiler_line_at(line, i)->word, word))
      return true;
  return false;
}

bool compiler_line_has_role(const CompilerLine *line, unsigned roles) {
  for (guint i = 0; i < line->arguments->len; i++)
    if (compiler_line_at(line, i)->role & roles)
      return true;
  return false;
}

const char *compiler_line_find(const CompilerLine *line, const char *pattern) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
  for (guint i = line->arguments->len; i > 0; i--)
    if (g_regex_match(regex, compiler_line_at(line, i - 1)->word, 0, NULL))
      return compiler_line_at(line, i - 1)->word;
  return NULL;
}

void compiler_line_select_flags(const CompilerLine *line, const char *pattern, GPtrArray *words) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
  for (guint i = 0; i < line->arguments->len; i++) {
    const CompilerArgument *argument = compiler_line_at(line, i);
    if (argument->role == ROLE_FLAG && g_regex_match(regex, argument->word, 0, NULL))
      compiler_argument_append(argument, words);
  }
}

void compiler_line_select_target(const CompilerLine *line, GPtrArray *words) {
  compiler_line_select_flags(
      line,
      "^-(m(?!llvm)|O|-?std=|ansi$|-?target|-?config|B|f(no-)?(openmp|builtin|freestanding|hosted|"
      "inline$|expensive-|fp-|[a-z-]*math|signed-zeros|excess-|gnuc-version|(pic|PIC|pie|PIE)$))",
      words);
}

const char *compiler_line_value(const CompilerLine *line, const char *option) {
  const char *value = NULL;
  for (guint i = line->arguments->len; i > 0 && !value; i--)
    value = compiler_argument_value(compiler_line_at(line, i - 1), option);
  return value;
}

const char *compiler_line_output(const CompilerLine *line) {
  const char *output = NULL;
  for (guint i = 0; i < line->arguments->len; i++) {
    const CompilerArgument *argument = compiler_line_at(line, i);
    const char *joined = compiler_argument_value(argument, "--output=");
    if (argument->role == ROLE_OUTPUT)
      output = argument->operand ? argument->operand : joined ? joined : argument->word + 2;
  }
  return output;
}

char *compiler_output_name(const char *source, const char *suffix) {
  g_autofree char *name = g_path_get_basename(source);
  const char *dot = strrchr(name, '.');
  return g_strdup_printf("%.*s.%s", (int)(dot ? (gsize)(dot - name) : strlen(name)), name, suffix);
}
