/* Links generated code by its names. */
#include "codegen/linking.h"

#include "codegen/paragraphs.h"
#include "support/identifiers.h"

const char *node_name(const Node *node) {
  return node->variable ? node->variable->name : node->function ? node->function->name : node->text;
}

bool node_has_runtime_name(const Node *node, const void *unused G_GNUC_UNUSED) {
  return node_name(node) && runtime_has_name(node_name(node));
}

static bool is_free(const Source *source, const GList *names, const char *digits) {
  for (; names; names = names->next) {
    const char *name = names->data;
    g_autofree char *numbered = g_strdup_printf("%.2s%s%s", name, digits, name + 2);
    if (source_uses_name(source, numbered))
      return false;
  }
  return true;
}

char *runtime_numbering(const Source *source) {
  g_autoptr(GList) names = runtime_names();
  for (int number = 1;; number++) {
    g_autofree char *digits = number > 1 ? g_strdup_printf("%d", number) : g_strdup("");
    if (is_free(source, names, digits))
      return g_steal_pointer(&digits);
  }
}

GHashTable *symbol_set_new(void) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static void add_symbols(GHashTable *symbols, const GPtrArray *words) {
  for_each (const char, word, words) {
    bool is_tag = word_index && g_str_equal(words->pdata[word_index - 1], "struct");
    g_hash_table_add(symbols, g_strconcat(is_tag ? "struct " : "", word, NULL));
  }
}

static gboolean append_numbered(const GMatchInfo *match, GString *result, void *digits) {
  g_autofree char *name = g_match_info_fetch(match, 0);
  g_string_append_printf(result, "%.2s%s%s", name, runtime_has_name(name) ? (char *)digits : "",
                         name + 2);
  return FALSE;
}

/* The user's strings and characters are passed over. */
static char *numbered(const char *code, char *digits) {
  g_autoptr(GRegex) name = g_regex_new(
      "([\"'])(?:\\\\.|(?!\\1).)*+\\1(*SKIP)(*FAIL)|\\b(LW|lw)_\\w+", G_REGEX_RAW, 0, NULL);
  return g_regex_replace_eval(name, code, -1, 0, 0, append_numbered, digits, NULL);
}

void link_lines(const Source *source, Writer *lines, GString *text, GHashTable *symbols) {
  const char *code = lines->text->str;
  g_autoptr(GPtrArray) words = symbols ? text_identifiers(code) : NULL;
  if (words)
    add_symbols(symbols, words);
  g_autofree char *digits = runtime_numbering(source);
  g_autofree char *renamed = *digits ? numbered(code, digits) : NULL;
  g_string_append(text, renamed ? renamed : code);
  g_string_truncate(lines->text, 0);
}

GPtrArray *macros_in_the_way(const Source *source, const char *code) {
  GPtrArray *macros = words_new();
  if (source->is_preprocessed) /* it has none */
    return macros;
  g_autoptr(GHashTable) symbols = symbol_set_new();
  g_autoptr(GPtrArray) own = text_identifiers(code);
  add_symbols(symbols, own);
  g_autoptr(GString) reached = runtime_text(symbols, "", false);
  g_autoptr(GPtrArray) words = text_identifiers(g_string_append(reached, code)->str);
  for_each (const char, word, words)
    if (source_macro_shadows(source, word) &&
        !g_ptr_array_find_with_equal_func(macros, word, g_str_equal, NULL))
      words_add(macros, word);
  return macros;
}

void write_pushes(Writer *writer, const GPtrArray *macros) {
  for_each (const char, macro, macros) {
    writer_directive(writer, "#pragma push_macro(\"%s\")", macro);
    writer_directive(writer, "#undef %s", macro);
  }
}

void write_pops(Writer *writer, const GPtrArray *macros) {
  for_each (const char, macro, macros)
    writer_directive(writer, "#pragma pop_macro(\"%s\")", macro);
}
