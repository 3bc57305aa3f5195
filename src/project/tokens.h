/* The tokens of preprocessed text. Every file of a build is read so, which libclang is too slow
 * for.
 */
#pragma once

#include "compiler/preprocessed.h"

typedef enum {
  LEXEME_END, /* stands before the first and after the last */
  LEXEME_MARK,
  LEXEME_NUMBER,
  LEXEME_STRING,
  LEXEME_PRAGMA, /* within braces, and of more weight than a hint */
  LEXEME_NAME,
  LEXEME_TAG,
  LEXEME_MEMBER, /* or the name of an attribute */
  /* The keywords: */
  LEXEME_STORAGE, /* with `typedef` */
  LEXEME_INLINE,
  LEXEME_QUALIFIER,
  LEXEME_TYPE,
  LEXEME_RECORD, /* `struct`, `union` or `enum` */
  LEXEME_TYPEOF,
  LEXEME_ATTRIBUTE,
  LEXEME_ASM,
  LEXEME_SIZEOF,
  LEXEME_KEYWORD,
} LexemeKind;

typedef struct {
  LexemeKind kind;
  char mark;        /* of a punctuator that has one character */
  guint start, end; /* offsets */
  guint partner;    /* of a bracket */
  const char *word; /* of an identifier or keyword; interned */
  struct Entity *entity;
} Lexeme;

/* Lexeme. NULL if brackets do not match, or a pragma may change what declarations mean. */
GArray *lexemes_read(const Preprocessed *preprocessed);

static inline bool lexeme_is(const Lexeme *lexeme, const char *word) {
  return lexeme->word && g_str_equal(lexeme->word, word);
}

static inline bool lexeme_is_one_of(const Lexeme *lexeme, const char *marks) {
  return lexeme->mark && strchr(marks, lexeme->mark);
}

/* The index after this token, or after the brackets that it opens. */
static inline guint lexeme_skip(const Lexeme *lexemes, guint at) {
  return MAX(lexemes[at].partner, at) + 1;
}

/* The index after any attributes and assembler names that start here. */
guint lexemes_skip_attributes(const Lexeme *lexemes, guint at);

/* After a keyword such as `struct`: the index of the body, or of what stands in its place. */
static inline guint record_body(const Lexeme *lexemes, guint keyword) {
  guint at = lexemes_skip_attributes(lexemes, keyword + 1);
  return at + (lexemes[at].kind == LEXEME_NAME || lexemes[at].kind == LEXEME_TAG);
}
