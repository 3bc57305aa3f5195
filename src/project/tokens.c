/* Cuts preprocessed text into tokens, and pairs its brackets. */
#include "project/tokens.h"

#include "support/intern.h"

static const struct {
  LexemeKind kind;
  const char *words;
} KEYWORDS[] = {
    {LEXEME_STORAGE, "typedef static extern auto register _Thread_local __thread thread_local"},
    {LEXEME_INLINE, "inline __inline __inline__"},
    {LEXEME_QUALIFIER, "const __const __const__ volatile __volatile __volatile__ restrict "
                       "__restrict __restrict__ _Atomic _Complex __complex__ _Noreturn "
                       "__extension__ _Nonnull _Nullable"},
    {LEXEME_TYPE, "void char short int long float double signed __signed __signed__ unsigned _Bool "
                  "__int128 __builtin_va_list __auto_type"},
    {LEXEME_RECORD, "struct union enum"},
    {LEXEME_TYPEOF, "typeof __typeof __typeof__ typeof_unqual"},
    {LEXEME_ATTRIBUTE, "__attribute__ __attribute _Alignas"},
    {LEXEME_ASM, "asm __asm __asm__"},
    {LEXEME_SIZEOF, "sizeof _Alignof __alignof __alignof__"},
    {LEXEME_KEYWORD, "if else for while do switch case default break continue return goto _Generic "
                     "_Static_assert __real__ __imag__ __real __imag __label__"},
};

#define HARMLESS_PRAGMA                                                                            \
  "^#\\s*(ident|pragma\\s+(once|message|mark|(end)?region|(end)?scop|loopwright|(no)?unroll|"      \
  "GCC\\s+(diagnostic|visibility|unroll|ivdep|system_header)|clang\\s+(diagnostic|loop)))\\b"

typedef struct {
  const Preprocessed *preprocessed;
  GArray *lexemes;
  GArray *open;         /* guint: the brackets that are not closed yet */
  GHashTable *keywords; /* word -> LexemeKind */
  GString *word;
} Lexer;

static bool continues_word(char c) {
  return g_ascii_isalnum(c) || c == '_' || c == '$' || c == '\\' || (guchar)c >= 0x80;
}

static const char *quoted_end(const char *at) {
  char quote = *at++;
  for (; *at && *at != quote && *at != '\n'; at++)
    at += *at == '\\' && at[1];
  return at + (*at == quote);
}

static const char *number_end(const char *at) {
  while (continues_word(*at) || *at == '.' || (*at == '\'' && g_ascii_isalnum(at[1])) ||
         ((*at == '+' || *at == '-') && strchr("eEpP", at[-1])))
    at++;
  return at;
}

static const char *punctuator_end(const char *at) {
  if (at[0] == '.' && at[1] == '.')
    return at + 2 + (at[2] == '.');
  if (at[1] == at[0] && strchr("<>+-&|", *at))
    return at + 2 + (at[2] == '=' && strchr("<>", *at));
  return at + 1 + ((at[1] == '=' && strchr("<>=!+-*/%&|^", *at)) || (*at == '-' && at[1] == '>'));
}

static void read_word(Lexer *lexer, Lexeme *lexeme, const char *at, const char *end) {
  const char *text = lexer->preprocessed->text->str;
  const Lexeme *before = &g_array_index(lexer->lexemes, Lexeme, lexer->lexemes->len - 1);
  g_string_append_len(g_string_truncate(lexer->word, 0), at, end - at);
  lexeme->word = intern(lexer->word->str);
  lexeme->kind = GPOINTER_TO_UINT(g_hash_table_lookup(lexer->keywords, lexeme->word));
  bool selects = before->mark == '.' || g_str_has_prefix(text + before->start, "->");
  if (!lexeme->kind)
    lexeme->kind = selects ? LEXEME_MEMBER : LEXEME_NAME;
}

static bool pair_bracket(Lexer *lexer, Lexeme *lexeme) {
  guint index = lexer->lexemes->len;
  if (lexeme_is_one_of(lexeme, "([{"))
    g_array_append_val(lexer->open, index);
  if (!lexeme_is_one_of(lexeme, ")]}"))
    return true;
  if (!lexer->open->len)
    return false;
  lexeme->partner = g_array_index(lexer->open, guint, lexer->open->len - 1);
  g_array_index(lexer->lexemes, Lexeme, lexeme->partner).partner = index;
  g_array_set_size(lexer->open, lexer->open->len - 1);
  return true;
}

static bool read_directive(Lexer *lexer, guint start, guint end) {
  const char *at = lexer->preprocessed->text->str + start;
  if (g_ascii_isdigit(at[2]) || preprocessed_passage(lexer->preprocessed, start)->is_standard)
    return true;
  g_autofree char *line = g_strndup(at, end - start);
  if (g_regex_match_simple(HARMLESS_PRAGMA, line, G_REGEX_RAW, 0))
    return true;
  g_array_append_val(lexer->lexemes, ((Lexeme){LEXEME_PRAGMA, .start = start, .end = end}));
  return lexer->open->len && !strstr(line, "pack") && !strstr(line, "weak");
}

static bool read_all(Lexer *lexer) {
  const char *text = lexer->preprocessed->text->str, *end;
  for (const char *at = text; *(at += strspn(at, " \t\r\n\f\v")); at = end) {
    Lexeme lexeme = {.start = at - text};
    if (*at == '#') {
      end = at + strcspn(at, "\n");
      if (!read_directive(lexer, at - text, end - text))
        return false;
      continue;
    }
    if (g_ascii_isdigit(*at) || (*at == '.' && g_ascii_isdigit(at[1]))) {
      lexeme.kind = LEXEME_NUMBER;
      end = number_end(at);
    } else {
      for (end = at; continues_word(*end);)
        end++;
      if (*end == '"' || *end == '\'') {
        lexeme.kind = *end == '"' ? LEXEME_STRING : LEXEME_NUMBER;
        end = quoted_end(end);
      } else if (end > at) {
        read_word(lexer, &lexeme, at, end);
      } else {
        lexeme.kind = LEXEME_MARK;
        end = punctuator_end(at);
        lexeme.mark = (char)(end == at + 1 ? *at : 0);
      }
    }
    lexeme.end = end - text;
    bool is_digraph = *at == '<' && (at[1] == '%' || at[1] == ':');
    if (is_digraph || !pair_bracket(lexer, &lexeme))
      return false;
    g_array_append_val(lexer->lexemes, lexeme);
  }
  return !lexer->open->len;
}

GArray *lexemes_read(const Preprocessed *preprocessed) {
  enum { SENTINELS = 3 };
  g_autoptr(GHashTable) keywords = g_hash_table_new(NULL, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS(KEYWORDS); i++) {
    g_auto(GStrv) words = g_strsplit(KEYWORDS[i].words, " ", 0);
    for (char **word = words; *word; word++)
      g_hash_table_insert(keywords, (char *)intern(*word), GUINT_TO_POINTER(KEYWORDS[i].kind));
  }
  g_autoptr(GArray) lexemes = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Lexeme)), 1);
  g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(guint));
  g_autoptr(GString) word = g_string_new(NULL);
  if (!read_all(&(Lexer){preprocessed, lexemes, open, keywords, word}))
    return NULL;
  g_array_set_size(lexemes, lexemes->len + SENTINELS);
  return g_steal_pointer(&lexemes);
}

guint lexemes_skip_attributes(const Lexeme *lexemes, guint at) {
  while ((lexemes[at].kind == LEXEME_ATTRIBUTE || lexemes[at].kind == LEXEME_ASM) &&
         lexemes[at + 1].mark == '(')
    at = lexeme_skip(lexemes, at + 1);
  return at;
}
