/* Runs the user's preprocessor, and reads its line markers and definitions. */
#include "compiler/preprocessed.h"

#include "compiler/headers.h"
#include "support/files.h"
#include "support/intern.h"
#include "support/process.h"

#include <errno.h>

#define FIRST_LINE "loopwright_text_starts_here\n"
#define CHANGES_OUTPUT "-(P|CC?|d[DMNIU]|fdirectives-only|fpch-preprocess)$"

typedef struct {
  Preprocessed *result;
  GArray *including;           /* bool: whether each open file is standard */
  GHashTable *defined;         /* the names of all macros so far */
  bool obeys_simd;             /* under -fopenmp-simd */
  bool retargets, reoptimizes; /* a pragma of the user's changes what gcc predefines */
  char *problem;
} Scan;

void preprocessed_free(Preprocessed *preprocessed) {
  g_string_free(preprocessed->output, TRUE);
  g_string_free(preprocessed->text, TRUE);
  g_string_free(preprocessed->plain, TRUE);
  g_string_free(preprocessed->settings, TRUE);
  g_array_unref(preprocessed->passages);
  g_hash_table_unref(preprocessed->macros);
  g_ptr_array_unref(preprocessed->final_flags);
  g_ptr_array_unref(preprocessed->imports);
  g_ptr_array_unref(preprocessed->imports_need);
  g_array_unref(preprocessed->imported);
  g_free(preprocessed);
}

const Passage *preprocessed_passage(const Preprocessed *preprocessed, guint offset) {
  const Passage *passages = (const Passage *)preprocessed->passages->data;
  guint low = 0, high = preprocessed->passages->len;
  while (high - low > 1) {
    guint middle = low + (high - low) / 2;
    *(passages[middle].offset <= offset ? &low : &high) = middle;
  }
  return &passages[low];
}

void preprocessed_add_inputs(const Preprocessed *preprocessed, GPtrArray *paths) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < preprocessed->passages->len; i++) {
    const Passage *passage = &g_array_index(preprocessed->passages, Passage, i);
    if (!passage->is_standard && g_hash_table_add(seen, (char *)passage->path) &&
        !g_ptr_array_find_with_equal_func(paths, passage->path, g_str_equal, NULL))
      words_add(paths, passage->path);
  }
}

bool preprocessed_is_imported(const Preprocessed *preprocessed, guint offset) {
  bool is_inside = false;
  for (guint i = 0; i < preprocessed->imported->len; i++)
    is_inside ^= g_array_index(preprocessed->imported, guint, i) <= offset;
  return is_inside;
}

void preprocessed_append_marker(const Preprocessed *preprocessed, guint offset, GString *text) {
  const Passage *passage = preprocessed_passage(preprocessed, offset);
  unsigned line = passage->line;
  for (guint at = passage->offset; at < offset; at++)
    line += preprocessed->text->str[at] == '\n';
  g_autofree char *path = g_strescape(passage->path, NULL);
  g_string_append_printf(text, "# %u \"%s\"\n", line, path);
}

bool preprocessed_matches(const Preprocessed *preprocessed, const char *pattern) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
  const GString *plain = preprocessed->plain;
  const GArray *passages = preprocessed->passages;
  for (guint i = 0; i < passages->len; i++) {
    const Passage *passage = &g_array_index(passages, Passage, i);
    gsize end = i + 1 < passages->len ? passage[1].offset : plain->len;
    if (!passage->is_standard && passage->offset < end &&
        g_regex_match_full(regex, plain->str + passage->offset, (gssize)(end - passage->offset), 0,
                           0, NULL, NULL))
      return true;
  }
  return false;
}

static const Passage *current_passage(const Scan *scan) {
  return preprocessed_passage(scan->result, G_MAXUINT);
}

/* `# 12 "name" FLAGS`: 1 enters a file, 2 returns to one, and 3 says that it is the system's. */
static void read_marker(Scan *scan, const char *line, guint next_offset, unsigned next_line) {
  const char *open = strchr(line, '"'), *close = strrchr(line, '"');
  if (open == close)
    return;
  g_autofree char *escaped = g_strndup(open + 1, close - open - 1), *path = g_strcompress(escaped);
  GArray *including = scan->including;
  if (strchr(close, '1')) {
    bool is_standard =
        strchr(close, '3') && (g_array_index(including, bool, including->len - 1) ||
                               g_str_equal(path, STANDARD_PATH) || header_path_is_standard(path));
    g_array_append_val(including, is_standard);
  } else if (strchr(close, '2') && including->len > 1) {
    g_array_set_size(including, including->len - 1);
  }
  Passage passage = {next_offset, next_line, intern(path),
                     (unsigned)g_ascii_strtoull(line + 2, NULL, 10),
                     g_array_index(including, bool, including->len - 1)};
  g_array_append_val(scan->result->passages, passage);
}

static void read_definition(Scan *scan, const char *line) {
  const char *name = strchr(line, ' ') + 1;
  gsize length = strcspn(name, " (");
  if (g_str_has_prefix(name, "LOOPWRIGHT_"))
    g_string_append_printf(scan->result->settings, "%s\n", line);
  if (g_str_equal(current_passage(scan)->path, "<built-in>"))
    g_hash_table_insert(scan->result->macros, g_strndup(name, length), g_strdup(name + length));
  g_hash_table_add(scan->defined, g_strndup(name, length));
}

/* clang expands the macros of most pragmas only when it compiles. */
static void read_pragma(Scan *scan, const char *line) {
  if (current_passage(scan)->is_standard)
    return;
  scan->retargets |= g_regex_match_simple("^#pragma\\s+GCC\\s+target", line, G_REGEX_RAW, 0);
  scan->reoptimizes |= g_regex_match_simple("^#pragma\\s+GCC\\s+optimize", line, G_REGEX_RAW, 0);
  if (!g_regex_match_simple("^#pragma\\s+(pack|align|options|ms_struct|weak|redefine_extname|"
                            "float_control|(GCC\\s+)?(no)?unroll|clang\\s+(?!diagnostic))",
                            line, G_REGEX_RAW, 0))
    return;
  g_auto(GStrv) words = g_regex_split_simple("\"[^\"]*\"|\\W+", line, G_REGEX_RAW, 0);
  for (char **word = words; *word && !scan->problem; word++)
    if (g_hash_table_contains(scan->defined, *word))
      scan->problem = g_strdup_printf("`%s` names the macro %s", line, *word);
}

static void blank(GString *text, gsize start, gsize end) {
  for (gsize i = start; i < end; i++)
    text->str[i] = text->str[i] == '\n' ? '\n' : ' ';
}

static void read_lines(Scan *scan) {
  GString *text = scan->result->text, *plain = scan->result->plain;
  unsigned number = 1;
  for (gsize start = 0, end; start < text->len; start = end + 1, number++) {
    const char *newline = memchr(text->str + start, '\n', text->len - start);
    end = newline ? (gsize)(newline - text->str) : text->len;
    if (text->str[start] != '#')
      continue;
    g_autofree char *line = g_strndup(text->str + start, end - start);
    if (g_str_has_prefix(line, "#define ") || g_str_has_prefix(line, "#undef ")) {
      read_definition(scan, line);
      blank(text, start, end);
      blank(plain, start, end);
    } else if (line[1] == ' ' && g_ascii_isdigit(line[2])) {
      read_marker(scan, line, end + 1, number + 1);
      blank(plain, start, end);
    } else if (!g_regex_match_simple("^#\\s*pragma\\s+omp\\b", line, G_REGEX_RAW, 0)) {
      read_pragma(scan, line);
    } else if (scan->obeys_simd || g_hash_table_contains(scan->result->macros, "_OPENMP")) {
      scan->result->has_openmp_pragmas = true;
    } else {
      blank(text, start, end);
      blank(plain, start, end);
    }
  }
}

/* The vector intrinsics have thousands of bodies, in terms of one compiler's own built-ins. */
static void blank_intrinsics(Preprocessed *preprocessed) {
  char *text = preprocessed->plain->str, last = 0;
  int depth = 0;
  for (guint i = 0; i + 1 < preprocessed->passages->len; i++) {
    const Passage *passage = &g_array_index(preprocessed->passages, Passage, i);
    if (!passage->is_standard || !g_str_has_suffix(passage->path, "intrin.h"))
      continue;
    for (guint at = passage->offset; at < passage[1].offset; at++) {
      char c = text[at];
      if (g_ascii_isspace(c))
        continue;
      if (depth || (c == '{' && last == ')')) {
        depth += (c == '{') - (c == '}');
        text[at] = depth ? ' ' : ';';
      }
      last = c;
    }
  }
}

static void rename_atomics(GString *plain) {
  for (char *at = plain->str; (at = strstr(at, "_Atomic")); at++) {
    const char *after = at + strlen("_Atomic");
    if (at > plain->str && !g_ascii_isalnum(at[-1]) && at[-1] != '_' && strchr(" (\n", *after))
      memcpy(at, after[strspn(after, " \n")] == '(' ? ATOMIC_TYPE : ATOMIC_QUALIFIER, after - at);
  }
}

/* Under -E, gcc before 14 leaves its own macros as they were before such a pragma. */
static char *find_changed_macro(const Preprocessed *preprocessed, bool retargets) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_autoptr(GRegex) test =
      g_regex_new(retargets ? "\\b(?!__(FILE|LINE|GNUC\\w*|VA_\\w+|STDC\\w*|FUNCTION|DATE|TIME)__)("
                              "__[A-Z]\\w*|FP_FAST\\w+)"
                            : "\\b__(OPTIMIZE\\w*|NO_INLINE__|[A-Z_]*(MATH|NANS|ZEROS)\\w*)",
                  G_REGEX_RAW, 0, NULL);
  for (guint i = 0; i < preprocessed->passages->len; i++) {
    const Passage *passage = &g_array_index(preprocessed->passages, Passage, i);
    if (passage->is_standard || !g_hash_table_add(seen, (char *)passage->path))
      continue;
    g_autoptr(GString) text = file_read(passage->path, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (text && g_regex_match(test, text->str, 0, &match)) {
      g_autofree char *name = g_match_info_fetch(match, 0);
      return g_strdup_printf("%s uses %s, which a `#pragma GCC` may change", passage->path, name);
    }
  }
  return NULL;
}

/* Takes `text`, and keeps `macros`. Sets the scan's result, and what it has found. */
static void scan_text(Scan *scan, GString *text, GHashTable *macros) {
  Preprocessed *result = scan->result = g_new(Preprocessed, 1);
  *result = (Preprocessed){.output = g_string_new_len(text->str, (gssize)text->len),
                           .text = text,
                           .plain = g_string_new_len(text->str, (gssize)text->len),
                           .passages = g_array_new(FALSE, TRUE, sizeof(Passage)),
                           .macros = g_hash_table_ref(macros),
                           .settings = g_string_new(NULL),
                           .final_flags = words_new(),
                           .imports_need = words_new(),
                           .imports = g_ptr_array_new_with_free_func(g_free),
                           .imported = g_array_new(FALSE, FALSE, sizeof(guint))};
  g_autoptr(GArray) including = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(bool)), 1);
  g_autoptr(GHashTable) defined = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_array_append_val(result->passages, ((Passage){.text_line = 1, .path = "", .line = 1}));
  scan->including = including;
  scan->defined = defined;
  read_lines(scan);
  scan->including = NULL;
  scan->defined = NULL;
  blank_intrinsics(result);
  result->traits = compiler_traits(result->macros);
  if (!result->traits.is_clang)
    rename_atomics(result->plain);
}

Preprocessed *preprocessed_with_text(const Preprocessed *original, GString *text) {
  Scan scan = {.obeys_simd = original->has_openmp_pragmas};
  scan_text(&scan, text, original->macros);
  g_string_assign(scan.result->settings, original->settings->str);
  scan.result->traits = original->traits;
  words_add_all(scan.result->final_flags, words_view(original->final_flags));
  return scan.result;
}

/* Takes `text`. */
static Preprocessed *read_output(GString *text, const CompilerLine *line, GError **error) {
  g_autoptr(GHashTable) macros = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  Scan scan = {.obeys_simd = compiler_line_has(line, "-fopenmp-simd")};
  scan_text(&scan, text, macros);
  g_autoptr(Preprocessed) result = scan.result;
  if (!scan.problem && (scan.retargets || scan.reoptimizes) && !result->traits.is_clang)
    scan.problem = find_changed_macro(result, scan.retargets);
  if (!scan.problem && preprocessed_matches(result, "\\b(u8|[uUL])?R\"[^\\s()\"]*\\("))
    scan.problem = g_strdup("a raw string may hold lines that look like directives");
  if (!scan.problem && g_hash_table_contains(result->macros, "__cplusplus"))
    scan.problem = g_strdup("this compiler takes it for C++");
  g_autofree char *problem = scan.problem;
  if (problem || !g_str_has_prefix(text->str, "# ") ||
      !g_hash_table_contains(result->macros, "__GNUC__")) {
    fail(error, ERROR_INPUT, "%s", problem ? problem : "its preprocessor is not gcc's or clang's");
    return NULL;
  }
  return g_steal_pointer(&result);
}

static GString *preprocess(char *const *compiler, const GPtrArray *arguments,
                           const CompilerLine *line, const Scratch *scratch, GError **error) {
  g_autoptr(ProcessResult) result =
      compiler_run(compiler, words_view(arguments), line->has_response_file, scratch, error);
  return result ? g_string_new_len(result->out->str, (gssize)result->out->len) : NULL;
}

/* Under -v, a driver prints the commands that it runs. */
static void read_final_flags(const char *messages, GPtrArray *flags) {
  g_autoptr(GRegex) command =
      g_regex_new("^ .*[-/]cc1\"? .*", G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  g_autofree char *text =
      g_regex_match(command, messages, 0, &match) ? g_match_info_fetch(match, 0) : NULL;
  g_auto(GStrv) words = g_strsplit(text ? text : "", " ", 0);
  for (char **word = words; *word; word++)
    if (g_str_equal(*word, "-relaxed-aliasing"))
      words_add(flags, "-fno-strict-aliasing");
    else if (((*word)[0] == '-' && (*word)[1] && strchr("fmO", (*word)[1])) ||
             g_str_has_prefix(*word, "-std="))
      words_add(flags, *word);
}

Preprocessed *preprocessed_new(char *const *compiler, const CompilerLine *line, const char *source,
                               const Scratch *scratch, GError **error) {
  const char *charset = compiler_line_value(line, "-finput-charset=");
  if (charset && g_ascii_strcasecmp(charset, "UTF-8") != 0) {
    fail(error, ERROR_INPUT, "its text would be converted from %s twice", charset);
    return NULL;
  }
  g_autoptr(GPtrArray) arguments = words_new();
  compiler_line_select_flags(line, "^(?!" CHANGES_OUTPUT "|" WRITES_FILES ")", arguments);
  /* A dependency file of our own overrides the one that the environment may name. */
  g_autofree char *dependencies = scratch_path(scratch, "dependencies");
  WORDS_ADD(arguments, "-w", "-MD", "-MF", dependencies, "-E", "-dD");
  /* Left to itself, a C++ driver shows what it is. */
  if (!g_str_has_suffix(source, ".c") || compiler_line_has_role(line, ROLE_LANGUAGE))
    WORDS_ADD(arguments, "-x", "c");
  WORDS_ADD(arguments, source, "-v");
  g_autoptr(ProcessResult) verbose =
      compiler_run(compiler, words_view(arguments), line->has_response_file, scratch, NULL);
  g_ptr_array_remove_index(arguments, arguments->len - 1);
  /* A failure is repeated, for a message that has nothing else in it. */
  GString *text = verbose ? g_string_new_len(verbose->out->str, (gssize)verbose->out->len)
                          : preprocess(compiler, arguments, line, scratch, error);
  Preprocessed *result = text ? read_output(text, line, error) : NULL;
  if (result && verbose)
    read_final_flags(verbose->err->str, result->final_flags);
  return result;
}

static GString *expand(const Preprocessed *preprocessed, const GString *text, const char *path,
                       char *const *compiler, const CompilerLine *line, const Scratch *scratch,
                       GError **error) {
  g_autoptr(GString) whole = g_string_new("#undef linux\n#undef unix\n");
  g_string_append_printf(whole, "%s" FIRST_LINE, preprocessed->settings->str);
  g_string_append_len(whole, text->str, (gssize)text->len);
  g_autoptr(GPtrArray) arguments = words_new();
  compiler_line_select_target(line, arguments);
  WORDS_ADD(arguments, "-w", "-E", "-x", "c", path);
  return file_write(path, whole, error) ? preprocess(compiler, arguments, line, scratch, error)
                                        : NULL;
}

/* The first line markers name the file, and its folder, in debug information. */
static gsize heading_length(const GString *text) {
  const char *second = strchr(text->str, '\n') + 1, *end = second + strcspn(second, "\n");
  return (strncmp(end - 3, "//\"", 3) == 0 ? end + 1 : second) - text->str;
}

char *preprocessed_write(const Preprocessed *preprocessed, const GString *text,
                         char *const *compiler, const CompilerLine *line, const char *source,
                         const Scratch *scratch, GError **error) {
  g_autofree char *folder = scratch_path(scratch, "source-XXXXXX");
  if (!g_mkdtemp(folder)) {
    fail(error, ERROR_INPUT, "cannot create %s: %s", folder, g_strerror(errno));
    return NULL;
  }
  /* clang takes its name for debug information from the first marker only under this suffix. */
  g_autofree char *name = compiler_output_name(source, "i");
  g_autofree char *path = g_build_filename(folder, name, NULL);
  g_autoptr(GString) expanded = expand(preprocessed, text, path, compiler, line, scratch, error);
  if (!expanded)
    return NULL;
  const char *start = strstr(expanded->str, FIRST_LINE);
  g_string_erase(expanded, 0, start ? start + strlen(FIRST_LINE) - expanded->str : 0);
  g_string_prepend_len(expanded, preprocessed->text->str,
                       (gssize)heading_length(preprocessed->text));
  return file_write(path, expanded, error) ? g_steal_pointer(&path) : NULL;
}
