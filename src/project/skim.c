/* Looks at few characters, since a build may skim each of its files many times. */
#include "project/skim.h"

#include "support/intern.h"

enum { LONGEST_HEADING = 2000 };

static bool is_in_word(char c) { return g_ascii_isalnum(c) || c == '_'; }

static const char *space_before(const char *text, const char *at) {
  while (at > text && g_ascii_isspace(at[-1]))
    at--;
  return at;
}

static const char *word_between(const char *start, const char *end) {
  g_autofree char *word = g_strndup(start, end - start);
  return intern(word);
}

/* `close` is the parenthesis before a brace. */
static Sighting read_heading(const char *text, const char *close) {
  const char *at = close;
  int commas = 0;
  for (int depth = 1; depth && at > text && close - at < LONGEST_HEADING;) {
    at--;
    depth += (*at == ')') - (*at == '(');
    commas += depth == 1 && *at == ',';
  }
  bool is_empty = at + 1 == close || g_str_has_prefix(at, "(void)");
  const char *end = space_before(text, at);
  for (at = end; at > text && is_in_word(at[-1]);)
    at--;
  const char *start = at;
  for (int lines = 0;
       start > text && !strchr(";{}/", start[-1]) && lines < 2 && at - start < LONGEST_HEADING;)
    lines += *--start == '\n';
  const char *type = space_before(text, at);
  bool has_type = type > text && (is_in_word(type[-1]) || strchr("*)/", type[-1]));
  return (Sighting){at < end && has_type ? word_between(at, end) : NULL, is_empty ? 0 : commas + 1,
                    g_strstr_len(start, at - start, "static ") ||
                        g_strstr_len(start, at - start, "static\n")};
}

Skim skim_text(Arena *arena, const char *text) {
  Skim skim = {arena_list(arena), arena_table(arena), text};
  for (const char *brace = text; (brace = strchr(brace, '{')); brace++) {
    const char *after = space_before(text, brace);
    Sighting heading =
        after > text && after[-1] == ')' ? read_heading(text, after - 1) : (Sighting){0};
    if (!heading.name)
      continue;
    Sighting *function = arena_make(arena, Sighting);
    *function = heading;
    g_ptr_array_add(skim.functions, function);
    if (!heading.is_static)
      g_hash_table_add(skim.exported, (char *)heading.name);
  }
  return skim;
}

static void note_value(const char *after, GHashTable *values) {
  const char *start = after + strspn(after, " \t\r\n"), *end = start;
  while (is_in_word(*end))
    end++;
  char next = end[strspn(end, " \t\r\n")];
  if (end > start && next && strchr(",;)}:", next) && !g_ascii_isdigit(*start))
    g_hash_table_add(values, (char *)word_between(start, end));
}

void skim_values(const Skim *skim, GHashTable *values) {
  for (const char *at = skim->text; (at = strpbrk(at, "=,({?:&"));)
    note_value(++at, values);
  for (const char *at = skim->text; (at = strstr(at, "return "));)
    note_value(at += strlen("return "), values);
}
