/* A parsed C file: its text, its functions, and what the preprocessor did to it. */
#pragma once

#include "compiler/traits.h"
#include "frontend/tree.h"
#include "support/diagnostic.h"

enum { MAX_SOURCE_BYTES = 32 << 20 };

/* What the flags say about rounding a * b + c once. */
typedef enum { CONTRACTION_UNASKED, CONTRACTION_OFF, CONTRACTION_WELCOME } ContractionFlag;

/* What the compiler's flags and the file itself say about the meaning of its code. */
typedef struct {
  bool fast_math; /* floating-point sums may be reordered */
  ContractionFlag contraction;
  bool signed_overflow_wraps;
  bool strict_aliasing;
  bool has_own_library;     /* `sin` and its like may be anybody's */
  bool has_other_targets;   /* a pragma or attribute may turn on more instructions */
  bool names_target;        /* a flag chooses the processor, which may be one that fuses */
  bool has_own_options;     /* a pragma or attribute may make some functions round otherwise */
  bool tends_own_threads;   /* it relies on the state of OpenMP's threads, which ours would be */
  const char *foreign_flag; /* one under which libclang reads the file otherwise; or NULL */
  bool links_inline;        /* -flto: its functions may be inlined with those of any file */
  bool vectorizes;          /* -O3: it tests for overlaps and makes vectors by itself */
  bool reverses_arguments;  /* it evaluates the last first; taken for gcc's unless preprocessed */
  /* These are known only of preprocessed text. Elsewhere, generated code tests them. */
  Fusing fusing;
  bool fuses_pairs; /* see model/rounding.h */
  bool interposes;  /* another library may replace the functions that this file exports */
  bool never_inlines;
  bool unrolls_nests; /* it may unroll a short loop that holds others, as clang does */
  bool guesses_pairs; /* nobody will check where the compiler fuses them */
  bool shows_pairs;   /* it was seen to, in this file */
} Dialect;

typedef struct Preprocessed Preprocessed;
typedef struct Reader Reader;

typedef struct {
  const char *path;
  const char *text;
  gsize length;
  const SourceFile *file;
  GPtrArray *functions; /* those defined in this file, in order */
  Dialect dialect;
  char **compiler_flags;
  const char *compiler;   /* its command, if one was named; see compiler_command */
  bool is_preprocessed;   /* so that it has no macros, and is built only once */
  bool spares_build;      /* by leaving the loops that are unlikely to repay their compilation */
  bool has_cheap_teams;   /* one that an `if` clause leaves one thread costs no more than a call */
  const char *unreadable; /* the first error in a function that was passed over; or NULL */
  Reader *reader;
} Source;

/* Invalid C gives the compiler's located messages. */
Source *source_read(const char *path, char **compiler_flags, GError **error);
/* As if the file held `text`. */
Source *source_read_text(const char *path, const GString *text, char **compiler_flags,
                         GError **error);
/* `preprocessed` must outlive it. Its functions are those of the user's headers too. */
Source *source_read_preprocessed(const char *path, const Preprocessed *preprocessed,
                                 char **compiler_flags, GError **error);
void source_free(Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)

/* Whether the file and the user's headers still hold, on disk, what was read. */
bool source_is_current(const Source *source);

const char *source_line_ending(const Source *source);

/* The paths of the file and of all that it includes, to be freed with g_strfreev. */
char **source_inputs(const Source *source);

typedef struct {
  unsigned line, column;
  unsigned presumed_line; /* after #line directives */
} Position;

Position source_position(const Source *source, guint offset);

/* Where a node lies, in the main file or a header. The end is just past its last byte. */
typedef struct {
  const char *path;
  unsigned line, column, end_line, end_column;
} Location;

Location source_locate(const Source *source, const Node *node);

/* Location: the first loop of each of the user's files that this one includes. */
GArray *source_included_loops(const Source *source);

/* The node's first line, and a caret under it. */
char *source_excerpt(const Node *node);

/* "file:line:column: message", followed by the line and a caret under the node. */
char *source_message(const Source *source, const Node *node, const char *message);

/* Whether the file, or any macro or declaration that it sees, uses this identifier. */
bool source_uses_name(const Source *source, const char *name);

/* Whether a macro, or a declaration at file scope, has this name. */
bool source_has_global(const Source *source, const char *name);

/* Whether the text of a constant means the same at the end of the file. */
bool source_constant_lasts(const Source *source, const Node *constant);

/* False for a static function that nothing names, as headers hold many. */
bool source_may_run(const Source *source, const Function *function);

/* Why a call may not do what the function's body or name says, as "which ..."; or NULL. */
const char *function_doubt(const Source *source, const Function *function);

/* Whether a macro of this name would change a word that generated code means as it stands. */
bool source_macro_shadows(const Source *source, const char *name);

/* A name in `text`, which stands at `use`, that would mean something else at `place`; or NULL. */
const char *source_unnameable(const Source *source, const char *text, const Node *use,
                              const Node *place);

/* Whether the function's body, with its own variables renamed, would mean the same at `place`. */
bool source_may_inline(const Source *source, const Function *function, const Node *place);

/* Fails, with a suggestion, if the file defines no function of one of these names (NULL for none).
 */
bool source_check_functions(const Source *source, char *const *names, GError **error);

typedef struct {
  const char *name; /* empty for an anonymous member */
  const Type *type;
  long offset, bytes; /* of a bit-field: the bytes that hold it */
  bool is_bit_field;
} Member;

/* Member: those of a struct or union, in order. */
GArray *source_members(const Source *source, const Type *record);

/* Where a statement starts, with the hints and the OpenMP construct that stand before it. */
guint source_statement_start(const Source *source, const Node *statement);

/* Where a statement ends, its semicolon included. */
guint source_statement_end(const Source *source, const Node *statement);

/* The text of a `for` or `while` up to its condition. */
typedef struct {
  guint init_start, init_end; /* with its semicolon; empty for a `while` */
  guint condition_end;
} LoopHeader;

/* False if a macro or a directive has a part in it. */
bool source_loop_header(const Source *source, const Node *loop, LoopHeader *header);

/* Whether the text of these consecutive statements spells them and nothing else. It does not when
   a macro or an #if reaches across either end. */
bool source_is_separable(const Source *source, const Node *first, const Node *last);

typedef enum {
  PRAGMA_NONE,
  PRAGMA_HINT,        /* advice to the compiler about the next loop */
  PRAGMA_INDEPENDENT, /* `#pragma loopwright independent` */
  PRAGMA_OTHER,
  PRAGMA_FOLDING, /* a request to unroll, after which the compiler may compute calls itself */
  PRAGMA_THREADS, /* OpenMP or OpenACC */
  PRAGMA_OFF,     /* `#pragma loopwright off` */
} PragmaKind;

/* The weightiest pragma that stands directly before a statement, even under a false #if. */
PragmaKind source_pragma_before(const Source *source, const Node *statement);

/* Whether anything but comments lies in the gap between two statements. */
bool source_has_directive(const Source *source, guint start, guint end);

typedef enum { SPAN_SCOP, SPAN_GENERATED } SpanKind;

/* Whether text of this kind (between `#pragma scop` and `endscop`, or written by Loopwright)
   overlaps the node or, if `whole`, holds all of it. */
bool source_span_meets(const Source *source, SpanKind kind, const Node *node, bool whole);

/* The comments round generated text. */
#define GENERATED_BEGIN "/* loopwright: begin"
#define GENERATED_END "/* loopwright: end */"
#define PREAMBLE_BEGIN "/* loopwright: what the new loops use */"
#define PREAMBLE_END "/* loopwright: your file goes on */"

/* What must still hold, in a later build, for code to mean what it meant when it was read. */
typedef struct {
  GPtrArray *preprocessor; /* conditions for #if */
  GPtrArray *spelling;     /* C conditions on the text of the user's macros */
  GPtrArray *constant;     /* other C conditions; both kinds use runtime/region_macros.h */
} Pins;

Pins pins_new(Arena *arena);

/* Adds what `node` depends on, for code placed before the statement `place`. Returns the
   reason if that cannot be tested, else NULL. */
const char *source_pin(const Source *source, const Node *node, const Node *place, Pins *pins);

/* The same for a loop that is rebuilt from the values of its constants and the layouts of its
   types, which must then stay as they are. */
const char *source_pin_rigidly(const Source *source, const Node *loop, Pins *pins);

/* Whether a local variable may be read after `statement` before it is assigned again. */
bool variable_is_live_after(const Variable *variable, const Node *statement);
