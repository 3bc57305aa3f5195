/* Reads the headers in runtime/, whose paragraphs are parted by empty lines. */
#include "codegen/paragraphs.h"

#include "support/arena.h"
#include "support/embedded.h"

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

/* One definition to a line, and no comments: the user's own code should not be far down. */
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

bool runtime_has_name(const char *name) {
  return g_hash_table_contains(the_runtime()->names, name);
}

GList *runtime_names(void) { return g_hash_table_get_keys(the_runtime()->names); }

static void mark_needed(const char *name, bool *needed) {
  const Runtime *runtime = the_runtime();
  guint home = GPOINTER_TO_UINT(g_hash_table_lookup(runtime->homes, name));
  if (!home || needed[home - 1])
    return;
  needed[home - 1] = true;
  for_each (const char, other, g_array_index(runtime->paragraphs, Paragraph, home - 1).names)
    mark_needed(other, needed);
}

GString *runtime_text(GHashTable *names, const char *digits, bool is_kept) {
  const GArray *paragraphs = the_runtime()->paragraphs;
  g_autofree bool *needed = g_new0(bool, paragraphs->len);
  GHashTableIter each;
  g_hash_table_iter_init(&each, names);
  for (void *name; g_hash_table_iter_next(&each, &name, NULL);)
    mark_needed(name, needed);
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
  if (is_kept)
    pack(text);
  return text;
}

GString *runtime_opening(void) {
  GString *text = g_string_new(g_array_index(the_runtime()->paragraphs, Paragraph, 0).text);
  compact(text);
  return text;
}
