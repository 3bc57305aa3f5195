/* What the files of the front end share. Nothing outside it sees libclang. */
#pragma once

#include "compiler/preprocessed.h"
#include "frontend/libclang.h"
#include "frontend/source.h"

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

/* A file of the user's: the main file or a header that is not a standard one. */
struct SourceFile {
  CXFile handle;
  const char *text;
  gsize length;
  GArray *tokens;        /* Token, without comments */
  GPtrArray *directives; /* Directive */
  GArray *skipped;       /* Range */
  GArray *expansions;    /* Range: the outermost macro calls */
  GArray *spans[2];      /* Range, by SpanKind */
  int open_spans[2];
  bool is_conditional; /* included under an #if, or by a macro */
  bool has_threadprivate;
  const SourceFile *includer; /* NULL for the main file, and after -include */
  guint included_at;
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
  const Preprocessed *preprocessed; /* or NULL */
  GArray *errors;                   /* guint: the offsets of those that were passed over */
  GHashTable *rejected_names;       /* of the declarations that hold them */
  guint declaration_count;
  GHashTable *first_declarations; /* name at file scope -> its order */
  GHashTable *definitions;        /* a function's name -> the order of its definition */
  GHashTable *function_cursors;   /* a function's name -> the CXCursor of its last declaration */
  GPtrArray *indirect_calls, *addressed; /* see targets.c */
  GHashTable *linkages;                  /* canonical CXCursor -> Declared */
  GHashTable *identifiers;               /* the names that trees hold, once macros are expanded */
  GHashTable *own_functions;             /* the names given to -fno-builtin-NAME */
  GHashTable *places;                    /* Variable -> the CXCursor of its declaration */
  GPtrArray *files;                      /* SourceFile */
  GPtrArray *pending;                    /* CXCursor: the definitions of the functions met so far */
  GHashTable *macros;                    /* name -> Macro */
  GHashTable *names;                     /* every identifier in use */
  GHashTable *hidden_names;              /* identifiers in skipped macro definitions */
  GHashTable *declarations;              /* canonical CXCursor -> Variable or Function */
  GHashTable *types;                     /* clang's type -> Type */
  GHashTable *records;                   /* Type -> the CXCursor of its declaration */
  GHashTable *configurable;              /* CXCursor -> whether -D may change it */
  GHashTable *spellings;                 /* Macro -> its pin */
};

const char *intern_taken(CXString string); /* takes the string */
static inline bool cursor_is_tag(CXCursor cursor) {
  return cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_UnionDecl ||
         cursor.kind == CXCursor_EnumDecl;
}

CXCursor *reader_cursor_key(Reader *reader, CXCursor cursor);

/* flags.c. `preprocessed` may be NULL. */
GPtrArray *flags_for_parsing(char **compiler_flags, const Preprocessed *preprocessed);
Dialect dialect_of(const Reader *reader, char **compiler_flags);

/* files.c */
void files_scan(Reader *reader);
SourceFile *file_of(const Reader *reader, CXFile handle);
const SourceFile *cursor_file(const Reader *reader, CXCursor cursor); /* NULL unless the user's */
Range cursor_range(CXCursor cursor);
bool location_is_standard(const Reader *reader, CXSourceLocation location);
bool offset_is_standard(const Reader *reader, guint offset); /* only in preprocessed text */
const Token *file_token(const SourceFile *file, guint index);
guint file_token_at(const SourceFile *file, guint offset);     /* the first at or after it */
guint file_directive_at(const SourceFile *file, guint offset); /* likewise */
bool token_is(const SourceFile *file, guint index, const char *spelling);
const char *token_text(const SourceFile *file, guint index); /* interned */
const Range *range_holding(const GArray *ranges, guint offset);
const Directive *file_branch_at(const SourceFile *file, guint offset);
bool directive_is(const Directive *directive, const char *name);
/* Whether some branch that this #endif closes stops in the middle of a declaration. */
bool branch_ends_midway(const SourceFile *file, const Directive *closing);
bool directive_opens(const Directive *directive);

/* macros.c */
void macros_scan(Reader *reader);
Macro *macro_named(const Reader *reader, const char *name);
/* The user's macros that the tokens in a range reach, directly or through each other. */
GPtrArray *macros_reached(Reader *reader, const SourceFile *file, Range range);
/* The identifiers in `text`, and in the macros that it reaches; interned. */
GPtrArray *names_reached(Reader *reader, const char *text);
const char *macro_spelling_pin(Reader *reader, const Macro *macro);

/* declarations.c */
const Type *type_of(Reader *reader, CXType type);
const Type *type_decayed(Reader *reader, const Type *type);
Variable *variable_of(Reader *reader, CXCursor declaration, Function *current);
Range declaration_range(const SourceFile *file, CXCursor declaration); /* up to its initializer */
bool enumerator_is_fixed(Reader *reader, CXCursor enumerator);
bool declaration_is_configurable(Reader *reader, CXCursor declaration);

/* names.c */
void names_note_declaration(Reader *reader, CXCursor declaration); /* one at file scope */
bool is_generated_word(const char *name); /* a keyword of C or OpenMP that new loops use */
bool macro_shadows(const Reader *reader, const char *name);
bool text_reaches_shadowing_macro(Reader *reader, const char *text);

/* functions.c */
typedef struct {
  bool is_weak, is_never_inlined, is_gnu_inline;
  bool is_external; /* some declaration lacks `inline`, or has `extern` */
} Declared;

bool variable_may_be_absent(const Reader *reader, CXCursor declaration);
void function_note_declaration(Reader *reader, CXCursor declaration);
Function *function_of(Reader *reader, CXCursor declaration);
void functions_convert(Reader *reader); /* gives a body to each, and to all that they call */

/* imported.c */
bool cursor_is_imported(const Reader *reader, CXCursor cursor);
/* The definition that stands for a function of another file; or else `declaration`. */
CXCursor imports_resolve(const Reader *reader, CXCursor declaration);
void imports_finish(Source *source); /* once all bodies are converted */

/* targets.c */
Node *targets_note_call(Reader *reader, Node *node, CXCursor callee); /* returns `node` */
void targets_find(Reader *reader); /* for the calls noted since it last ran */

/* convert.c */

typedef struct {
  Reader *reader;
  Function *function;
  const SourceFile *file;
  GHashTable *seen_names;      /* offsets + 1 of the identifiers that became nodes */
  GHashTable *seen_references; /* reference_key of each of them */
  int depth;
  bool is_cut_short; /* some code was nested too deep to convert */
} Conversion;

/* Tells apart even the references that one macro call makes. */
static inline void *reference_key(CXCursor cursor) {
  return GUINT_TO_POINTER(clang_getCursorLocation(cursor).int_data);
}

void convert_definition(Reader *reader, Function *function, CXCursor definition);

/* uses.c: marks the variables of a function that has just been converted. */
void uses_find(const Conversion *conversion, CXCursor definition);

/* constants.c: turns the nodes that spell a whole macro's constant into NODE_CONSTANT. */
void constants_fold_macros(Reader *reader, Node *body);

/* pins.c: a test that `object` still has this type. */
const char *type_pin(Arena *arena, const char *object, const Type *type);

/* layout.c, openmp.c */
bool statement_has_directive(const Node *statement); /* of OpenMP or OpenACC */
const Directive *sole_openmp_directive(const Source *source, const Node *statement); /* or NULL */
bool token_names_no_value(const SourceFile *file, guint index); /* in `private` or `shared` */
