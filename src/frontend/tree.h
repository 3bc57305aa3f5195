/* The small C tree that everything after the front end works on. Macros are expanded in it, except
   those that spell a whole constant. */
#pragma once

#include "frontend/library.h"
#include "support/arena.h"
#include <stdbool.h>

typedef enum {
  TYPE_INTEGER,
  TYPE_BOOL,
  TYPE_FLOATING,
  TYPE_COMPLEX,
  TYPE_POINTER,
  TYPE_ARRAY,
  TYPE_RECORD,
  TYPE_OTHER,
} TypeKind;

typedef struct Type {
  TypeKind kind;
  const char *spelling;  /* without typedefs and qualifiers; NULL if it has none valid everywhere */
  const char *qualified; /* with its qualifiers */
  const char *varying;   /* in their stead if a length varies: interned, and only to compare */
  long bytes;            /* not positive when unknown */
  long alignment;        /* likewise */
  const void *identity;  /* of a struct or union, whatever its qualifiers */
  long length;           /* of an array: -1 when variable, 0 when incomplete */
  bool is_signed;
  bool is_portable; /* false for plain char and enumerations, whose range varies */
  bool is_const;
  bool is_volatile; /* or atomic */
  bool is_union;
  const struct Type *element; /* of a pointer or array */
} Type;

typedef enum { STORAGE_LOCAL, STORAGE_PARAMETER, STORAGE_STATIC, STORAGE_THREAD } Storage;

typedef struct Function Function;
typedef struct SourceFile SourceFile;

typedef struct {
  const char *name;
  const Type *type;
  Storage storage;
  const Function *owner; /* NULL at file scope */
  guint offset;          /* of its declaration */
  bool is_restrict;
  bool is_register;
  bool is_library;       /* declared by the system, as stderr is */
  bool is_address_taken; /* of an array: its own, and not an element's */
  bool escapes;          /* a pointer to some part of it is made */
  bool is_assigned;
  bool has_hidden_use;     /* named in text that this configuration skips or drops */
  bool may_be_alias;       /* an attribute may give its storage a second name */
  bool is_aligned;         /* by _Alignas or an attribute */
  bool may_be_absent;      /* it is weak, and not defined here */
  bool is_linked_constant; /* `const`, and other files may name it */
  bool is_known_in_part;   /* such a one, in a copy: it and the real function may not both see its
                              value */
  bool is_configurable;    /* its type may change with -D */
  double first_value;      /* of a number at file scope; else, or if it is not known, NaN */
  GPtrArray *lengths; /* Node: of its arrays, outermost first, if one of them varies; or NULL */
} Variable;

typedef enum {
  OP_NONE,
  OP_MULTIPLY,
  OP_DIVIDE,
  OP_REMAINDER,
  OP_ADD,
  OP_SUBTRACT,
  OP_SHIFT_LEFT,
  OP_SHIFT_RIGHT,
  OP_LESS,
  OP_GREATER,
  OP_LESS_EQUAL,
  OP_GREATER_EQUAL,
  OP_EQUAL,
  OP_NOT_EQUAL,
  OP_BIT_AND,
  OP_BIT_XOR,
  OP_BIT_OR,
  OP_AND,
  OP_OR,
  OP_COMMA,
  OP_PLUS,
  OP_MINUS,
  OP_COMPLEMENT,
  OP_NOT,
} Operator;

/* The comments list each kind's children. A missing optional child is NULL. */
typedef enum {
  NODE_LITERAL,      /* `text`, and `value` if an integer */
  NODE_CONSTANT,     /* a literal behind a name (macro, enumerator, sizeof), which may change */
  NODE_VARIABLE,     /* `variable` */
  NODE_INDEX,        /* pointer or array, subscript */
  NODE_MEMBER,       /* record; `text` is the field. p->x is (*p).x */
  NODE_DEREFERENCE,  /* pointer */
  NODE_ADDRESS,      /* object */
  NODE_UNARY,        /* operand */
  NODE_BINARY,       /* left, right */
  NODE_ASSIGN,       /* target, value; `op` is OP_NONE for plain assignment */
  NODE_INCREMENT,    /* target; `op` is OP_ADD or OP_SUBTRACT */
  NODE_CONDITIONAL,  /* condition, then, else */
  NODE_CALL,         /* arguments; `function` */
  NODE_CAST,         /* operand */
  NODE_LIST,         /* initializers, without designators */
  NODE_OPAQUE,       /* whatever it contains; `text` says what it is */
  NODE_BLOCK,        /* statements; an expression is its own statement */
  NODE_DECLARATIONS, /* NODE_DECLARATION... */
  NODE_DECLARATION,  /* optional initializer; `variable` */
  NODE_IF,           /* condition, then, optional else */
  NODE_LOOP,         /* optional init, optional condition, optional step, body; also `while` */
  NODE_DO,           /* body, condition */
  NODE_SWITCH,       /* value, body */
  NODE_CASE,         /* optional value, statement */
  NODE_BREAK,
  NODE_CONTINUE,
  NODE_RETURN, /* optional value */
  NODE_GOTO,
  NODE_LABEL, /* statement */
  NODE_EMPTY,
} NodeKind;

/* What an opaque node is. */
typedef enum {
  CONSTRUCT_OTHER,
  CONSTRUCT_STRING,           /* `spelling` is its literal */
  CONSTRUCT_COMPOUND_LITERAL, /* the last child is its list */
  CONSTRUCT_DESIGNATED,       /* `.spelling = child` or `[first child] = last`, in a list */
  CONSTRUCT_STATEMENTS,       /* ({ child }) */
  CONSTRUCT_SIZE,             /* `value` */
  CONSTRUCT_DECLARATION,      /* of a type or function */
  CONSTRUCT_ANONYMOUS_MEMBER, /* of an anonymous struct or union */
  CONSTRUCT_COMPLEX_PART,     /* __real__ or __imag__ */
  CONSTRUCT_POINTER_CALL,     /* the callee, then the arguments */
  CONSTRUCT_FUNCTION_NAME,    /* under `cc`: `function`, as `spelling`, where it is not called */
  CONSTRUCT_ASSEMBLY,
  CONSTRUCT_TOO_DEEP, /* left unread */
} Construct;

enum { LOOP_INIT, LOOP_CONDITION, LOOP_STEP, LOOP_BODY };

/* A guess at what a call through a pointer reaches: a function of that type whose address is taken
   in some known file. It holds where `(void *)POINTER == address` and the guards of `function` and
   of its callees are true. A target need not be in the program, so test its guards only with its
   address. `address` is C that can be named wherever a loop reaches the call; the body of a
   function that this file defines later may need source_unnameable. */
typedef struct {
  Function *function; /* it may be of the library, or have no body */
  const char *address;
} CallTarget;

typedef struct Node {
  NodeKind kind;
  Operator op;
  const Type *type; /* of an expression */
  struct Node *parent;
  struct Node **children;
  int child_count;
  int position; /* among its parent's children */
  const SourceFile *file;
  guint start, end;   /* byte offsets, widened to whole macro calls */
  Variable *variable; /* of a constant: the last-declared local that its text names */
  Function *function; /* of a call, of a function's body, and of its name */
  const char *text;
  Construct construct;
  const char *spelling;
  /* CallTarget: only of the opaque node for a call through a pointer, whose children are the
     pointer and the arguments. It is empty if they are many, and outside `cc`. */
  GPtrArray *targets;
  const char *type_pin; /* a test that a type which may change with -D has not */
  gint64 value;
  double rough_value;    /* of a floating-point constant; see node_rough_value */
  long usual_trips;      /* loop: by a profile; or 0 */
  bool is_cold, is_hot;  /* loop: by a profile */
  bool is_implicit;      /* cast */
  bool is_postfix;       /* increment */
  bool is_parenthesized; /* in the source */
  bool is_macro;         /* constant */
  bool is_fixed;         /* constant: an enumerator that no other build can change */
  bool is_bit_field;     /* member */
} Node;

/* Whether a call may reach another definition than the one that we see. */
typedef enum {
  LINKAGE_FINAL,
  LINKAGE_EXPORTED,    /* in a shared library, it may */
  LINKAGE_INLINE,      /* unless it is inlined, it does */
  LINKAGE_REPLACEABLE, /* as a weak one is */
} Linkage;

struct Function {
  const char *name;
  bool is_library;          /* of the C library or the compiler, and not defined by the user */
  const PureFunction *pure; /* if it is of the library, and known to be pure */
  bool is_static;
  bool is_unreadable; /* its definition has gcc's extensions that libclang lacks */
  Linkage linkage;
  guint order;                          /* of its definition, among the file's declarations */
  GHashTable *local_names, *local_tags; /* interned: all that it declares */
  const Type *result;
  GPtrArray *parameters; /* Variable */
  GPtrArray *variables;  /* Variable: parameters and locals */
  Node *body;            /* NULL if there is no definition to rely on */
  guint start;
  bool has_labels;
  bool has_busy_parameters; /* the length of one has effects, which are not in the body */
  bool holds_pairs, may_gain_pairs, is_spared, is_guessed; /* see codegen/pairs.h */
  /* Under `cc`, a function of another file has a body too (project/imports.h). Its types, callees
     and variables can be named in every function that has a loop and reaches it.
     - Test the `guard` of each function whose body is relied on, before anything else of it.
     - The bare build does not inline it into this file. Code that does must keep the compiler from
       fusing across the call, and from folding a library call whose arguments then become known.
     - `name` is that of a static copy, unless plain inlining would be unsafe or idle: */
  bool is_imported;
  bool is_called_as_is;
  const char *guard; /* a C condition; NULL if there is nothing to test */
};

const Function *node_function(const Node *node);    /* the one that it is in */
bool node_means(const Node *node, Meaning meaning); /* it calls such a library function */
bool node_is_square_root(const Node *node);         /* of a float or a double */
const char *operator_spelling(Operator op);
bool operator_compares(Operator op);

bool type_is_arithmetic(const Type *type);
bool type_is_indexable(const Type *type);
const Type *type_without_arrays(const Type *type);
bool type_equal(const Type *a, const Type *b);
/* Both point to rows such as `double[n]`. C lets one be assigned to the other only if n agrees. */
bool have_same_varying_rows(const Type *a, const Type *b);

bool node_is_loop(const Node *node);
bool node_repeats(const Node *node); /* a loop other than `do ... while (0)` */
bool node_is_statement(const Node *node);
const Node *node_without_casts(const Node *node);
const Node *node_without_implicit_casts(const Node *node);

/* The first node at or under `node`, in source order, that `matches`. */
typedef bool NodeTest(const Node *node, const void *data);
const Node *node_find(const Node *node, NodeTest *matches, const void *data);
bool node_reaches(const Node *node, NodeTest *test, const void *data); /* also through calls */
bool node_is_variable(const Node *node, const void *variable); /* that one; these are NodeTests */
bool node_guards(const Node *node, const void *unused);        /* `?:`, `&&` or `||` */
bool node_makes_address_a_number(const Node *node, const void *unused);
bool node_is_rounded_call(const Node *node, const void *unused);
bool node_declares(const Node *node, const void *variable);
bool node_defines(const Node *node, const void *variable); /* see node_defined_variable */
bool node_is_union(const Node *node, const void *unused);
bool node_is_exit(const Node *node, const void *unused);    /* a break, return or goto */
bool node_sets_errno(const Node *node, const void *unused); /* it calls mathematics that may */
unsigned node_errors(const Node *node);     /* the ErrnoValues of all that it calls, helpers too */
bool call_may_be_rounded(const Node *node); /* by a compiler, otherwise than by the library */
bool node_contains_loop(const Node *node);
bool node_has_side_effects(const Node *node);
bool node_is_within(const Node *node, const Node *ancestor);

bool local_needs_attributes(const Variable *variable); /* which its copies would lack */

/* The variable that `node` itself assigns, increments or declares; or NULL. */
Variable *node_defined_variable(const Node *node);

/* The value of an integer expression of constants, in this build. */
bool node_integer_value(const Node *node, gint64 *value);

/* Likewise for any arithmetic, with no regard to types; NaN if it is not known. */
double node_rough_value(const Node *node);
double rough_result(const Node *operation, double left, double right); /* a sole operand is right */

/* Whether two expressions are spelled alike. */
bool node_equal(const Node *a, const Node *b);
bool node_is_like(const Node *node, const void *other); /* the same, as a NodeTest */
