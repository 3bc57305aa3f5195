/* What the files of the front end share. Nothing outside it sees libclang. */
#pragma once

#include "frontend/source.h"
#include <clang-c/Index.h>

typedef struct {
  guint start, end;
} Range;

typedef struct {
  Range range;
  CXTokenKind kind;
  bool in_directive;
} Token;

typedef struct Directive {
  Range range;
  const char *name;             /* "if", "define", ... */
  const char *subject;          /* the token after the name */
  guint first_token, end_token; /* what follows the name */
  bool is_skipped;
  const struct Directive *branch;   /* the #if, #elif or #else that it stands under */
  const struct Directive *previous; /* for #elif, #else and #endif: the branch that it closes */
  guint branch_end;                 /* for a branch: where the next one or the #endif starts */
} Directive;

/* A file of the user's: the main file or a header that is not the system's. */
struct SourceFile {
  CXFile handle;
  const char *text;
  gsize length;
  GArray *tokens;        /* Token, without comments */
  GPtrArray *directives; /* Directive */
  GArray *skipped;       /* Range */
  GArray *expansions;    /* Range: the outermost macro calls */
  GArray *spans[2];      /* Range, by SpanKind */
  bool is_conditional;   /* included under an #if */
};

typedef struct {
  const char *name;
  GArray *definitions; /* CXCursor */
  bool is_users;
  bool is_open;      /* -D may change or remove its definition */
  bool is_undefined; /* by an #undef somewhere */
  bool counts_lines; /* it uses __LINE__ or __COUNTER__ */
  bool hides_pragma; /* some definition, perhaps a skipped one, holds _Pragma */
} Macro;

struct Reader {
  Arena *arena;
  CXIndex index;
  CXTranslationUnit unit;
  GPtrArray *files;         /* SourceFile */
  GPtrArray *pending;       /* CXCursor: the definitions of the functions met so far */
  GHashTable *macros;       /* name -> Macro */
  GHashTable *names;        /* every identifier in use */
  GHashTable *hidden_names; /* identifiers in skipped macro definitions */
  GHashTable *declarations; /* canonical CXCursor -> Variable or Function */
  GHashTable *types;        /* clang's type -> Type */
  GHashTable *records;      /* Type -> the CXCursor of its declaration */
  GHashTable *configurable; /* CXCursor -> whether -D may change it */
  GHashTable *spellings;    /* Macro -> its pin */
};

const char *intern_taken(CXString string); /* takes the string */
CXCursor *reader_cursor_key(Reader *reader, CXCursor cursor);

/* flags.c: libclang's arguments for a compiler's. */
GPtrArray *flags_for_parsing(char **compiler_flags, Dialect *dialect);

/* files.c */
void files_scan(Reader *reader);
SourceFile *file_of(const Reader *reader, CXFile handle);
const Token *file_token(const SourceFile *file, guint index);
guint file_token_at(const SourceFile *file, guint offset);     /* the first at or after it */
guint file_directive_at(const SourceFile *file, guint offset); /* likewise */
bool token_is(const SourceFile *file, guint index, const char *spelling);
const char *token_text(const SourceFile *file, guint index); /* interned */
const Range *range_holding(const GArray *ranges, guint offset);
const Directive *file_branch_at(const SourceFile *file, guint offset);
bool directive_is(const Directive *directive, const char *name);
bool directive_opens(const Directive *directive);

/* macros.c */
void macros_scan(Reader *reader);
Macro *macro_named(const Reader *reader, const char *name);
/* The user's macros that the tokens in a range reach, directly or through each other. */
GPtrArray *macros_reached(Reader *reader, const SourceFile *file, Range range);
const char *macro_spelling_pin(Reader *reader, const Macro *macro);

/* declarations.c */
const Type *type_of(Reader *reader, CXType type);
const Type *type_decayed(Reader *reader, const Type *type);
Variable *variable_of(Reader *reader, CXCursor declaration, Function *current);
bool declaration_is_configurable(Reader *reader, CXCursor declaration);

/* convert.c */
Function *function_of(Reader *reader, CXCursor declaration);
void functions_convert(Reader *reader); /* gives a body to each, and to all that they call */

/* constants.c: turns the nodes that spell a whole macro's constant into NODE_CONSTANT. */
void constants_fold_macros(Reader *reader, Node *body);

/* pins.c: a test that `object` still has this type. */
const char *type_pin(Arena *arena, const char *object, const Type *type);

/* errno.c */
bool may_see_math_errno(const Reader *reader);
