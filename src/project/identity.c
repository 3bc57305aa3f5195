/* Tells the static variables that are only read, for which a copy will do, from the others. */
#include "project/outline.h"

#include "support/identifiers.h"
#include "support/intern.h"

static bool spells(const Outline *outline, guint at, const char *start) {
  return outline->lexemes[at].kind == LEXEME_MARK &&
         g_str_has_prefix(outline->preprocessed->text->str + outline->lexemes[at].start, start);
}

static bool steps(const Outline *outline, guint at) {
  return spells(outline, at, "++") || spells(outline, at, "--");
}

static bool assigns(const Outline *outline, guint at) {
  const Lexeme *lexeme = &outline->lexemes[at];
  const char *text = outline->preprocessed->text->str;
  bool compares = lexeme->end - lexeme->start == 2 && strchr("<>=!", text[lexeme->start]);
  return lexeme->kind == LEXEME_MARK && text[lexeme->end - 1] == '=' && !compares;
}

/* Whether the token ends an operand, so that a `&` after it is not the one that takes addresses. */
static bool ends_operand(const Lexeme *lexemes, guint at, bool has_own_types) {
  const Lexeme *lexeme = &lexemes[at], *inner = &lexemes[lexeme->partner + 1];
  if (lexeme->mark != ')')
    return lexeme->mark == ']' || lexeme->kind == LEXEME_NAME || lexeme->kind == LEXEME_MEMBER ||
           lexeme->kind == LEXEME_NUMBER;
  return !has_own_types && inner->kind < LEXEME_STORAGE && lexeme[-1].mark != '*' &&
         !(inner->entity && inner->entity->is_typedef) &&
         !(inner->word && g_str_has_prefix(inner->word, "_"));
}

static bool is_plain_read(const Outline *outline, guint name, bool has_own_types) {
  const Lexeme *lexemes = outline->lexemes;
  int rank = lexemes[name].entity->rank;
  guint before = name - 1, after = name + 1;
  for (bool may_be_argument = false;;) {
    if (lexemes[after].mark == '[') {
      rank -= !may_be_argument;
      after = lexeme_skip(lexemes, after);
    } else if (lexemes[after].mark == '.' && (rank <= 0 || !may_be_argument)) {
      rank = GPOINTER_TO_INT(g_hash_table_lookup(outline->member_ranks, lexemes[after + 1].word));
      after += 2;
    } else if (lexemes[after].mark == ')' && lexemes[after].partner == before) {
      may_be_argument |= lexemes[before - 1].word || lexeme_is_one_of(&lexemes[before - 1], ")]");
      before--;
      after++;
    } else {
      break;
    }
  }
  const Lexeme *prefix = &lexemes[before];
  if (prefix->kind == LEXEME_SIZEOF)
    return true;
  return rank <= 0 && !assigns(outline, after) && !steps(outline, after) &&
         !steps(outline, before) && !(prefix->word && g_str_has_prefix(prefix->word, "__")) &&
         (prefix->mark != '&' || ends_operand(lexemes, before - 1, has_own_types));
}

/* A copy of its initializer would point to other objects. */
static bool holds_addresses(const Outline *outline, const Declaration *declaration) {
  for (guint at = declaration->first; at < declaration->last; at++) {
    const Lexeme *lexeme = &outline->lexemes[at];
    if (at < declaration->end
            ? lexeme->kind == LEXEME_QUALIFIER &&
                  (strstr(lexeme->word, "volatile") || lexeme_is(lexeme, "_Atomic"))
            : lexeme->kind == LEXEME_STRING ||
                  (lexeme->entity && lexeme->entity->kind >= ENTITY_FUNCTION) ||
                  (lexeme->mark == '{' && lexeme[-1].mark == ')'))
      return true;
  }
  return false;
}

static bool is_declared_at(const Entity *entity, guint at) {
  for_each (Declaration, declaration, entity->declarations)
    if (declaration->name == at)
      return true;
  return false;
}

static void note_uses(Outline *outline, const Declaration *declaration) {
  const Lexeme *lexemes = outline->lexemes;
  bool has_own_types = false, hides_targets = false;
  for (guint at = declaration->end; at < declaration->last; at++) {
    has_own_types |= lexeme_is(&lexemes[at], "typedef");
    hides_targets |= lexemes[at].kind == LEXEME_ASM || lexeme_is(&lexemes[at], "_Generic") ||
                     lexeme_is(&lexemes[at], "__builtin_choose_expr");
  }
  for (guint at = declaration->end; at < declaration->last; at++) {
    Entity *entity = lexemes[at].entity;
    if (entity && entity->kind == ENTITY_FUNCTION)
      entity->is_address_taken |= lexemes[at + 1].mark != '(';
    else if (entity && entity->kind == ENTITY_VARIABLE && !is_declared_at(entity, at))
      entity->has_identity |= hides_targets || !is_plain_read(outline, at, has_own_types);
  }
}

/* As in `alias("name")`, or in assembly code outside any function. */
static void note_second_names(Outline *outline) {
  for (guint at = 1; at < outline->count; at++) {
    const Lexeme *lexeme = &outline->lexemes[at];
    if (lexeme->kind != LEXEME_STRING || lexeme[-1].mark != '(' || !lexeme[-2].word ||
        (lexeme[-2].kind != LEXEME_ASM && !strstr(lexeme[-2].word, "alias") &&
         lexeme[-2].kind != LEXEME_QUALIFIER))
      continue;
    guint end = outline->lexemes[lexeme[-1].partner].start;
    g_autofree char *text =
        g_strndup(outline->preprocessed->text->str + lexeme->start, end - lexeme->start);
    g_autoptr(GPtrArray) words = text_identifiers(g_strdelimit(text, "\"", ' '));
    for_each (const char, word, words) {
      Entity *named = g_hash_table_lookup(outline->names, intern(word));
      if (named && named->kind == ENTITY_VARIABLE)
        named->is_odd = true;
    }
  }
}

void outline_find_identities(Outline *outline) {
  note_second_names(outline);
  for_each (Declaration, declaration, outline->declarations) {
    if (declaration->is_type)
      continue;
    note_uses(outline, declaration);
    Entity *entity = declared_entity(declaration);
    entity->has_identity |= entity->kind == ENTITY_VARIABLE && entity->is_static &&
                            holds_addresses(outline, declaration);
  }
}
