/* Chooses the paragraphs of runtime/region_*.h that a file needs. */
#include "codegen/preamble.h"

#include "support/embedded.h"
#include "support/identifiers.h"

/* A -D for one of these would change the preamble, and the types that regions were planned for. */
static const char *const KEYWORDS[] = {"char",     "short", "int",    "long", "float", "double",
                                       "unsigned", "const", "static", "for",  "if",    NULL};

#define TAG "struct "
enum { TAG_LENGTH = sizeof TAG - 1 };

typedef struct {
  char *text;       /* as in its file */
  GPtrArray *names; /* all of ours that it holds */
  bool needs_guard; /* or it could not come twice, from two files that are compiled as one */
} Paragraph;

typedef struct {
  GArray *paragraphs;
  GHashTable *homes; /* a macro, function or TAG and name -> 1 + the paragraph that defines it */
  GHashTable *names; /* all, with those of members and variables */
} Runtime;

static bool is_ours(const char *word) {
  return strncmp(word, "LW_", 3) == 0 || strncmp(word, "lw_", 3) == 0;
}

/* Applies the rule for as long as it matches. */
static void rewrite(GString *text, const char *pattern, const char *replacement) {
  g_autoptr(GRegex) rule = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
  while (g_regex_match(rule, text->str, 0, NULL)) {
    g_autofree char *changed = g_regex_replace(rule, text->str, -1, 0, replacement, 0, NULL);
    g_string_assign(text, changed);
  }
}

/* One definition to a line, without comments: the user's own code should not be far to scroll to.
 */
static void compact(GString *text) {
  rewrite(text, "(?s) */\\*.*?\\*/", "");
  rewrite(text, "\\s*\\\\\\n\\s*", " ");
  rewrite(text, "(^|\\n)\\n+", "\\1");
  rewrite(text, "(?m)^([^#\\n].*)\\n(?: +|(?=}))", "\\1 ");
}

/* Several to a line. Past 4,096 columns, gcc would remark on it. */
static void pack(GString *text) {
  enum { LONGEST_LINE = 4000 };
  char *start = text->str;
  for (char *end = strchr(start, '\n'); end && end[1]; end = strchr(end + 1, '\n'))
    if (*start != '#' && end[1] != '#' && strchr(end + 1, '\n') - start < LONGEST_LINE)
      *end = ' ';
    else
      start = end + 1;
}

/* Whether the word at `at` is being defined as a macro, or declared as a function
   in a line that is not indented. */
static bool is_defined_at(const char *text, const char *at, const char *end) {
  const char *line = at;
  while (line > text && line[-1] != '\n')
    line--;
  return (at == line + strlen("#define ") && g_str_has_prefix(line, "#define ")) ||
         (*at == 'l' && *end == '(' && *line != ' ' && *line != '#');
}

static void add_paragraph(Runtime *runtime, const char *text) {
  Paragraph paragraph = {
      g_strdup(text), g_ptr_array_new(),
      g_regex_match_simple("(?m)^\\w", text, G_REGEX_RAW, 0) &&
          !g_regex_match_simple("(?s)^(/\\*.*?\\*/\\n)?+#if(ndef| !defined) LW_.*#endif\\s*$", text,
                                G_REGEX_RAW, 0)};
  for (const char *at = text, *end; *at; at = end + (end == at)) {
    for (end = at; g_ascii_isalnum(*end) || *end == '_';)
      end++;
    if (end - at < 3 || !is_ours(at))
      continue;
    g_hash_table_add(runtime->names, g_strndup(at, end - at));
    gsize tag = at - text >= TAG_LENGTH && g_str_has_prefix(at - TAG_LENGTH, TAG) ? TAG_LENGTH : 0;
    char *word = g_strndup(at - tag, end - at + tag);
    g_ptr_array_add(paragraph.names, word);
    if (!g_hash_table_contains(runtime->homes, word) &&
        (tag ? g_str_has_prefix(end, " {") : is_defined_at(text, at, end)))
      g_hash_table_insert(runtime->homes, word, GUINT_TO_POINTER(runtime->paragraphs->len + 1));
  }
  g_array_append_val(runtime->paragraphs, paragraph);
}

/* The first paragraph is the opening, which every file needs. */
static const Runtime *the_runtime(void) {
  static Runtime runtime;
  static gsize is_read;
  if (!g_once_init_enter(&is_read))
    return &runtime;
  runtime = (Runtime){g_array_new(FALSE, FALSE, sizeof(Paragraph)),
                      g_hash_table_new(g_str_hash, g_str_equal),
                      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
  add_paragraph(&runtime, embedded_text("runtime/region_opening.inc"));
  /* What follows lanes_target.h is compiled only where there are lanes. */
  const char *const files[] = {
      "runtime/region_macros.h",    "runtime/region_state.h",       "runtime/region_arithmetic.h",
      "runtime/region_race.h",      "runtime/region_threads.h",     "runtime/region_kernel.h",
      "runtime/region_tally.h",     "runtime/region_transposing.h", "runtime/loop_ranges.h",
      "runtime/loop_team.h",        "runtime/loop_pace.h",          "runtime/loop_buffers.h",
      "runtime/loop_order.h",       "runtime/loop_scans.h",         "runtime/loop_random.h",
      "runtime/loop_rows.h",        "runtime/inspector.h",          "runtime/lanes_target.h",
      "runtime/lanes_math.h",       "runtime/lanes_math_exact.h",   "runtime/lanes_math_tables.h",
      "runtime/lanes_math_float.h", "runtime/lanes_math_double.h",  "runtime/lanes_masks.h",
      "runtime/lanes_vectors.h"};
  for (gsize i = 0; i < G_N_ELEMENTS(files); i++) {
    g_auto(GStrv) paragraphs = g_strsplit(embedded_text(files[i]), "\n\n", -1);
    for (char **paragraph = paragraphs + 1; *paragraph; paragraph++)
      add_paragraph(&runtime, *paragraph);
  }
  g_once_init_leave(&is_read, 1);
  return &runtime;
}

bool preamble_has_name(const char *name) {
  return g_hash_table_contains(the_runtime()->names, name);
}

bool preamble_has_name_of(const Node *node) {
  const char *name = node->variable   ? node->variable->name
                     : node->function ? node->function->name
                                      : node->text;
  return name && preamble_has_name(name);
}

/* What follows LW and lw in this source's generated code: nothing, or a number. */
static char *numbering_for(const Source *source) {
  for (int number = 1;; number++) {
    g_autofree char *digits = number > 1 ? g_strdup_printf("%d", number) : g_strdup("");
    GHashTableIter names;
    g_hash_table_iter_init(&names, the_runtime()->names);
    bool is_free = true;
    for (char *name; is_free && g_hash_table_iter_next(&names, (void **)&name, NULL);) {
      g_autofree char *numbered = g_strdup_printf("%.2s%s%s", name, digits, name + 2);
      is_free = !source_uses_name(source, numbered);
    }
    if (is_free)
      return g_steal_pointer(&digits);
  }
}

static gboolean append_numbered(const GMatchInfo *match, GString *result, void *digits) {
  g_autofree char *name = g_match_info_fetch(match, 0);
  g_string_append_printf(result, "%.2s%s%s", name, preamble_has_name(name) ? (char *)digits : "",
                         name + 2);
  return FALSE;
}

char *preamble_renamed(const Source *source, const char *code) {
  g_autofree char *digits = numbering_for(source);
  if (!*digits)
    return g_strdup(code);
  /* The user's strings and characters are passed over. */
  g_autoptr(GRegex) name = g_regex_new(
      "([\"'])(?:\\\\.|(?!\\1).)*+\\1(*SKIP)(*FAIL)|\\b(LW|lw)_\\w+", G_REGEX_RAW, 0, NULL);
  return g_regex_replace_eval(name, code, -1, 0, 0, append_numbered, digits, NULL);
}

/* Marks the paragraphs that define these names, and those that they need in turn. */
static void mark_needed(const GPtrArray *names, bool *needed) {
  const Runtime *runtime = the_runtime();
  for_each (const char, name, names) {
    guint home = GPOINTER_TO_UINT(g_hash_table_lookup(runtime->homes, name));
    if (home && !needed[home - 1]) {
      needed[home - 1] = true;
      mark_needed(g_array_index(runtime->paragraphs, Paragraph, home - 1).names, needed);
    }
  }
}

/* The paragraphs after the opening that `code` needs. Its names have these `digits`. They are
   guarded if the text `is_kept` as source. */
static GString *paragraphs_for(const char *code, const char *digits, bool is_kept) {
  const GArray *paragraphs = the_runtime()->paragraphs;
  g_autoptr(GPtrArray) words = text_identifiers(code), names = words_new();
  for_each (const char, word, words)
    if (g_ascii_strncasecmp(word, "lw", 2) == 0 && g_str_has_prefix(word + 2, digits))
      g_ptr_array_add(
          names, g_strdup_printf(
                     "%s%.2s%s",
                     word_index && g_str_equal(words->pdata[word_index - 1], "struct") ? TAG : "",
                     word, word + 2 + strlen(digits)));
  g_autofree bool *needed = g_new0(bool, paragraphs->len);
  mark_needed(names, needed);
  GString *text = g_string_new(NULL);
  guint lanes = GPOINTER_TO_UINT(g_hash_table_lookup(the_runtime()->homes, "LW_LANES_BYTES")) - 1;
  for (guint i = 1; i < paragraphs->len; i++) {
    const Paragraph *paragraph = &g_array_index(paragraphs, Paragraph, i);
    if (needed[i] && paragraph->needs_guard && is_kept)
      g_string_append_printf(text, "#ifndef LW%s_PART_%u\n#define LW%s_PART_%u\n%s\n#endif\n",
                             digits, i, digits, i, paragraph->text);
    else if (needed[i])
      g_string_append_printf(text, "%s\n", paragraph->text);
    if (needed[i] && i == lanes)
      g_string_append(text, "#if LW_LANES_BYTES\n");
  }
  if (needed[lanes]) /* older compilers could not read what follows it */
    g_string_append(text, "#endif\n");
  compact(text);
  return text;
}

/* `words` are those that `code` comes to. */
static char *shield(const Source *source, const char *code, const char *words) {
  g_autoptr(GPtrArray) names = text_identifiers(words);
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GString) before = g_string_new(NULL), after = g_string_new(NULL);
  for_each (char, name, names)
    if (g_hash_table_add(seen, name) && source_macro_shadows(source, name)) {
      g_string_append_printf(before, "#pragma push_macro(\"%s\")\n#undef %s\n", name, name);
      g_string_append_printf(after, "#pragma pop_macro(\"%s\")\n", name);
    }
  return g_strconcat(before->str, code, after->str, NULL);
}

char *preamble_shield(const Source *source, const char *code) {
  if (source->is_preprocessed) /* it has no macros */
    return g_strdup(code);
  g_autoptr(GString) words = paragraphs_for(code, "", false);
  return shield(source, code, g_string_append(words, code)->str);
}

int preamble_offset(const Source *source) {
  g_autoptr(GRegex) comments =
      g_regex_new("^(\\xEF\\xBB\\xBF)?(\\s*(/\\*(?! loopwright:)(?s:.*?)\\*/[ "
                  "\\t\\r]*|//.*[^\\\\\\r\\n]\\r?)\\n)*+",
                  G_REGEX_RAW | G_REGEX_ANCHORED | G_REGEX_NEWLINE_LF, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  int end = 0;
  if (g_regex_match(comments, source->text, 0, &match))
    g_match_info_fetch_pos(match, 0, NULL, &end);
  return end;
}

void preamble_insert(const Source *source, const char *code, const char *declarations,
                     GString *text) {
  if (!*code)
    return;
  g_autofree char *digits = numbering_for(source);
  g_autofree char *mark = g_strconcat("LW", digits, "_QUIET", NULL);
  if (!strstr(code, mark))
    return;
  g_autoptr(GString) needed = paragraphs_for(code, digits, !source->is_preprocessed);
  g_autoptr(GString) keywords = g_string_new("1");
  for (const char *const *keyword = KEYWORDS; *keyword; keyword++)
    if (!source_macro_shadows(source, *keyword))
      g_string_append_printf(keywords, " && !defined %s", *keyword);
  g_string_replace(keywords, "1 && ", "", 1);
  g_autoptr(GString) opening =
      g_string_new(g_array_index(the_runtime()->paragraphs, Paragraph, 0).text);
  compact(opening);
  if (!source->is_preprocessed)
    pack(needed);
  g_autofree char *ours =
      g_strdup_printf("#if %s && %sLW_QUIET\n%s%s#pragma GCC diagnostic pop\n#endif\n",
                      keywords->str, opening->str + strlen("#if "), needed->str, declarations);
  g_autofree char *shielded = shield(source, ours, ours);
  g_autofree char *renamed = preamble_renamed(source, shielded);
  g_autoptr(GString) whole = g_string_new(NULL);
  int offset = preamble_offset(source);
  if (source->is_preprocessed)
    g_string_printf(whole, "#line 1 \"<loopwright>\"\n%s", renamed);
  else
    g_string_printf(whole, PREAMBLE_BEGIN "\n%s" PREAMBLE_END "\n#line %u\n", renamed,
                    source_position(source, offset).presumed_line);
  g_string_replace(whole, "\n", source_line_ending(source), 0);
  g_string_insert_len(text, offset, whole->str, (gssize)whole->len);
}

bool preamble_is_in(const Source *source, const GString *text) {
  return text->len != source->length &&
         g_str_has_prefix(text->str + preamble_offset(source), PREAMBLE_BEGIN);
}

void preamble_restrict(const Source *source, const char *condition, GString *text) {
  const char *ending = source_line_ending(source), *start = text->str + preamble_offset(source);
  g_autofree char *opening = g_strconcat(ending, "#if ", condition, NULL);
  g_autofree char *closing = g_strconcat("#endif", ending, NULL);
  gssize inside = start + strlen(PREAMBLE_BEGIN) - text->str;
  g_string_insert(text, strstr(start, PREAMBLE_END) - text->str, closing);
  g_string_insert(text, inside, opening);
}
