/* Any loop, affine or not, in a form that is easy to reason about: helpers are inlined, small
   structs are split, expressions have no side effects, and every conversion is spelled out. What
   cannot be modelled in a branch becomes a bail-out, where the loop as written takes over. */
#pragma once

#include "frontend/source.h"

/* A call of this gives its argument, which the compiler then no longer knows. */
#define HIDE "LW_HIDDEN"

typedef struct Stmt Stmt;

/* Memory that the loop reaches from one place. Shared objects may still overlap. */
typedef struct Object {
  struct Object *merged_into;
  struct Object *holder; /* of the pointer to it, if that is in memory */
  const void *key;       /* tells it from others of that holder */
  const char *label;
  bool is_shared, is_private; /* both, if one pointer may lead to either */
  bool is_merged;             /* it has several starts */
  bool has_loaded_start;      /* a pointer in shared memory leads to it */
  bool is_loaded;             /* so, and from a table or a link that varies */
  bool is_literal;            /* one of some strings, which nothing may write */
  bool is_copy;               /* it may be a string of another file, at another address here */
  const Variable *variable;   /* that it is, if it is declared */
  const Variable *pointer;    /* the user's, if the loop is given it in one */
  GPtrArray *members;         /* Local: the private variables and allocations that it may be */
} Object;

/* A variable of the body. A Node names one by its `variable`; all other variables are global. */
typedef struct Local {
  Variable variable;
  int index;
  const char *argument;   /* C for its first value, where the loop stands; or NULL */
  const char *returns_to; /* if that borrows a generator's state: the function that takes it back */
  const Variable *outer;  /* the user's scalar that it stands for */
  const Variable *pointee; /* the user's variable whose address it holds */
  Function *function;      /* whose address it is */
  Node *home;              /* the cell that it stands for */
  Node *table;             /* the initializer of a helper's constant table */
  bool is_hoisted;         /* the prologue sets it */
  bool is_live;            /* its last value is needed after the loop */
  bool is_exposed;         /* an iteration may read the value that it starts with */
  bool is_parameter;
  bool is_number;    /* a parameter that keeps the integer constant that it was given */
  bool is_foreign;   /* a parameter whose value the bare compiler cannot know */
  bool is_transient; /* of a helper that returns before any recursive call */
  bool is_stack;     /* of a recursion: its first subscript is always in range */
  bool in_memory;
  GPtrArray *definitions; /* Stmt: in the loop */
  int uses;
  const Stmt *scope; /* the innermost loop that declares it anew in each iteration; or NULL */
  Object *target;    /* of a pointer */
  Object *self;      /* if it is in memory */
} Local;

/* Stands for a struct or union of the user's that cannot be named at the end of the file. */
typedef struct {
  Type type;
  const char *tag;
  GArray *members;
} Redeclaration;

/* A function that calls itself, as a loop. */
typedef struct {
  Stmt *loop;
  int first_local, end_local; /* the indices of the function's own Locals, and of its stacks */
  GPtrArray *parameters;      /* Node: those that some call changes */
} Recursion;

static inline bool recursion_owns(const Recursion *recursion, const Local *local) {
  return recursion->first_local <= local->index && local->index < recursion->end_local;
}

typedef enum {
  STMT_ASSIGN,   /* target = value */
  STMT_COPY,     /* `size` bytes, from those at `value` to those at `target` */
  STMT_FILL,     /* `size` bytes at `target`, with `value` */
  STMT_ALLOCATE, /* target = room for `size` bytes, until it runs again or, if it `piles_up`, the
                    iteration ends */
  STMT_FREE,     /* `value`; gone once objects are known */
  STMT_OUTPUT,   /* `value` is a call that writes to a stream */
  STMT_IF,       /* if (value) body else other */
  STMT_LOOP,     /* for (; value; other) body; the value is optional */
  STMT_BLOCK,    /* body */
  STMT_LEAVE,    /* jumps to the end of `destination`, a loop or block round it */
  STMT_BAIL,
} StmtKind;

struct Stmt {
  StmtKind kind;
  Node *target, *value, *size;
  GPtrArray *body, *other; /* Stmt */
  Stmt *destination;
  const Node *origin;       /* in the user's text */
  bool resumes;             /* of a bail-out: the loop may go on after it */
  bool is_for_guess;        /* likewise: a pointer leads to none of its likely targets */
  bool is_for_depth;        /* likewise: a recursion has outgrown its stack */
  bool is_rare;             /* of a test: it holds once in a loop */
  bool piles_up;            /* of an allocation: its last block may still be in use */
  const Function *sorts_by; /* of a copy that is really a call of qsort */
  long sorted_width;
  const Recursion *recursion; /* of such a loop, and at first of the block for each of its calls */
  /* These are set by body_index. */
  Stmt *parent;
  GPtrArray *list; /* that it stands in */
  int index, end;  /* it and the statements in it are those from `index` up to `end` */
  bool is_left;    /* some STMT_LEAVE goes to its end */
};

typedef struct {
  Arena *arena;
  const Source *source;
  const Node *origin;
  Stmt *loop;            /* without the user's initialization, which has run */
  GPtrArray *prologue;   /* Stmt: loads that run once, before the loop */
  GPtrArray *statements; /* all in the loop, itself first, in the order of the text */
  GPtrArray *locals;
  GPtrArray *objects;
  GPtrArray *redeclarations;
  GPtrArray *callees;   /* Function: those that were inlined */
  GPtrArray *guards;    /* C for whether those of other files are what was inlined */
  GPtrArray *surprises; /* Node: tests of first values, which must be 0 for the loop to start */
  GPtrArray *promoting; /* Stmt: the inner loops that keep cells in Locals */
  GHashTable *unsure;   /* the statements of the prologue whose loads the loop might not make */
  GHashTable *plain_functions; /* by name */
  bool orders_arguments;       /* the result depends on the order that `dialect` gives them */
  bool needs_objects_apart;    /* within an iteration too, or some order that we chose would show */
  bool relies_on_types;        /* to keep cells apart */
  guint merges;                /* of objects, so far */
  bool may_fold_products;      /* see model/rounding.h */
  bool may_tie;                /* see zeros.c */
  const char *obstacle;        /* why the loop has no Body; all else is then unfinished */
  const Node *obstacle_at;
} Body;

/* For `promotes`, see promote.c. */
Body *body_of_loop(Arena *arena, const Source *source, const Node *loop, bool promotes);
void body_obstruct(Body *body, const Node *at, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* nodes.c. Nodes never change, and may be shared. The constructors fold what they can. */
const Type *integer_type(long bytes, bool is_signed);
const Type *aliasing_type(long bytes); /* unsigned, of 2 or 4, and allowed to reach any object */
bool type_may_alias(const Type *type);
const Type *pointer_type(Body *body, const Type *element);
const Type *array_type(Body *body, const Type *element, long length);
Local *local_new(Body *body, const char *name, const Type *type);
Local *node_local(const Node *node);  /* NULL unless it is one */
Local *node_scalar(const Node *node); /* likewise, and not in memory */
Node *make_node(Body *body, NodeKind kind, const Type *type, int count, Node *const *children);
Node *make_variable(Body *body, const Variable *variable);
Node *make_integer(Body *body, const Type *type, gint64 value);
Node *make_cast(Body *body, const Type *type, Node *operand);
Node *make_unary(Body *body, Operator op, const Type *type, Node *operand);
Node *make_not(Body *body, Node *condition);
Node *make_binary(Body *body, Operator op, const Type *type, Node *left, Node *right);
Node *make_choice(Body *body, const Type *type, Node *condition, Node *then, Node *otherwise);
Node *make_index(Body *body, Node *pointer, Node *subscript);
Node *make_member(Body *body, Node *record, const Member *member); /* `value` is its offset */
Node *make_dereference(Body *body, Node *pointer);
Node *make_address(Body *body, Node *object);
/* Of a macro or function that has no effects, and of which nothing else is known. */
Node *make_plain_call(Body *body, const char *name, const Type *type, int count,
                      Node *const *arguments);
bool node_integer(const Node *node, gint64 *value);
bool node_number(const Node *node, double *value); /* a literal, with its sign and conversions */
bool node_is_memory(const Node *node);   /* a cell, as opposed to a number or a scalar Local */
const Node *node_root(const Node *cell); /* the variable that it is a part of, or NULL */
bool node_has_local(const Node *node, const Local *local);
/* Its constant place in `whole`. False if that is itself at a varying place in an array. */
bool cell_offset(const Node *cell, const Node **whole, long *offset);
gboolean nodes_are_equal(const void *a, const void *b);
bool type_is_scalar(const Type *type);
bool type_is_constant(const Type *type); /* or its elements are */
const Type *type_without_enum(const Type *type);

/* Rebuilds from the leaves up. `rewrite` returns its argument to keep it. */
typedef Node *Rewrite(Body *body, Node *node, void *data);
Node *node_rewritten(Body *body, Node *node, Rewrite *rewrite, void *data);
Node *node_with_children(Body *body, Node *node, Node *const *children);

/* statements.c */
/* Runs the next statement for each that lies within `outer`. */
#define for_each_within(stmt, body, outer)                                                         \
  for (Stmt *const *stmt##_at = (Stmt *const *)(body)->statements->pdata + (outer)->index + 1,     \
                   *const *stmt##_end = stmt##_at + ((outer)->end - (outer)->index - 1), *stmt;    \
       stmt##_at < stmt##_end && (stmt = *stmt##_at); stmt##_at++)

Stmt *stmt_new(Body *body, StmtKind kind, const Node *origin);
Stmt *stmt_assignment(Body *body, Node *target, Node *value, const Node *origin);
Local *stmt_defined(const Stmt *stmt);                 /* the scalar that it assigns, or NULL */
bool stmt_holds(const Stmt *outer, const Stmt *inner); /* or is */
bool body_is_nest(const Body *body);                   /* its loop has another in it */
bool stmt_reads(const Stmt *stmt, const Local *local);
bool stmt_may_be_skipped(const Body *body, const Stmt *stmt); /* when its list starts to run */
/* Whether what it defines is read only between it and the end of the list. */
bool stmt_reaches_all_uses(const Body *body, const Stmt *definition, const GPtrArray *list);
bool local_varies_in(const Local *local, const Stmt *stmt);
Stmt *local_definition(const Local *local); /* NULL unless it has just one, and no first value */
bool local_has_first_value(const Local *local);
void body_index(Body *body);
void stmt_rewrite(Body *body, Stmt *stmt, Rewrite *rewrite, void *data); /* not those in it */
void body_rewrite(Body *body, Rewrite *rewrite, void *data);

/* A cell that a statement itself reads or writes. */
typedef struct {
  Stmt *stmt;
  Node *cell;
  Node *size; /* in bytes; NULL for that of its type */
  bool is_write;
  bool is_guarded; /* by &&, || or ?: */
} Reference;

GPtrArray *stmt_references(Body *body, Stmt *stmt); /* in the order in which they are made */
GPtrArray *node_references(Body *body, Node *value);
GPtrArray *stmt_locals(Body *body, const Stmt *stmt); /* those that it reads or addresses */

/* objects.c */
Object *cell_object(Body *body, const Node *cell);
Object *pointer_object(Body *body, const Node *pointer); /* NULL for a null pointer */

/* aliasing.c: whether C lets two cells be the same memory. */
bool references_may_meet(Body *body, const Reference *a, const Reference *b);
/* A store may give allocated memory a new type, once the old value is no longer needed. */
bool store_may_replace(Body *body, const Reference *store, const Reference *earlier);

/* hoist.c: whether it is the same throughout the loop, and safe to compute before it. */
bool value_is_steady(Body *body, Node *value);

/* constants.c */
bool power_is_left_to_library(const Node *exponent); /* compilers rewrite the others */

/* zeros.c: an fmin or fmax whose chunk must bail out if it is given +0 and -0. */
bool call_may_tie(const Node *node, const void *data);

/* rounding.c: whether gcc 12 may take two of its results for a complex product, and fuse it. */
bool body_has_pairs(Body *body);
bool text_has_pairs(const Node *statement); /* the same for the user's own, without its callees */
