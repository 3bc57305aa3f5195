/* What a struct of one file could be mistaken for, or wrongly told from, in another. */
#include "project/outline.h"

static char *record_key(const Lexeme *lexemes, guint body) {
  g_autoptr(GPtrArray) words = words_new();
  words_add(words, lexemes[body - 1].kind == LEXEME_TAG ? lexemes[body - 1].word : "");
  for (guint at = body + 1; at < lexemes[body].partner; at++)
    if (lexemes[at].mark == '{' || lexemes[at].mark == '[')
      at = lexemes[at].partner;
    else if (lexemes[at].kind == LEXEME_ATTRIBUTE)
      at = MAX(lexemes[at + 1].partner, at);
    else if (lexemes[at].kind == LEXEME_MEMBER)
      words_add(words, lexemes[at].word);
  words_sort(words); /* a union's members may come in any order */
  return g_strjoinv(" ", words_view(words));
}

GPtrArray *outline_record_keys(const Outline *outline, guint from, guint to) {
  const Lexeme *lexemes = outline->lexemes;
  GPtrArray *keys = words_new();
  for (guint at = from; at < to; at++)
    if (lexemes[at].kind == LEXEME_RECORD && !lexeme_is(&lexemes[at], "enum") &&
        lexemes[record_body(lexemes, at)].mark == '{')
      g_ptr_array_add(keys, record_key(lexemes, record_body(lexemes, at)));
  return keys;
}

/* Such a use would name another type, were the tag known at file scope. */
bool outline_find_late_tags(Outline *outline, guint body) {
  const Lexeme *lexemes = outline->lexemes;
  g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
  bool has_any = false;
  for (guint at = body; at < lexemes[body].partner; at++) {
    void *tag = (char *)lexemes[at].word;
    if (lexemes[at].kind != LEXEME_TAG)
      continue;
    if (lexemes[at + 1].mark != '{') {
      g_hash_table_add(used, tag);
    } else if (g_hash_table_contains(used, tag)) {
      g_hash_table_add(outline->late_tags, tag);
      has_any = true;
    }
  }
  return has_any;
}
