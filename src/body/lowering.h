/* What the lower_*.c files share. After an obstacle they go on with stand-ins, until the branch
   round it becomes a bail-out. */
#pragma once

#include "body/passes.h"

/* What one of the user's variables has become. */
typedef struct {
  Node *node;
  GPtrArray *row_sizes; /* Node: the elements left after each subscript, if a length varies */
} Lowered;

typedef struct CallSite CallSite;

/* The loop's own function, or one call. */
typedef struct Frame {
  const struct Frame *caller;
  const Function *function;
  GHashTable *bindings;               /* Variable -> Lowered */
  GPtrArray *parameters, *call_sites; /* Node; and CallSite, where it calls itself */
  Node *result;
  Stmt *returns_to, *breaks_to, *continues_to;
} Frame;

typedef struct {
  Body *body;
  Frame *frame;
  GPtrArray *list;    /* takes the next statement */
  const Node *origin; /* the user's statement in hand */
  const Stmt *scope;  /* the innermost loop round it */
  GPtrArray *operands;
  GPtrArray *bailed; /* Node: the branches that became bail-outs */
  GHashTable *tables;
  GHashTable *redeclarations; /* by the identity of the user's type */
  bool has_odd_layout;
  int work;            /* nodes lowered so far */
  int globals;         /* uses of variables of the file's scope so far */
  int recursive_calls; /* so far, to functions that are still being lowered */
  bool is_in_condition;
  const Node *postponed; /* an increment of which only the value is wanted now */
} Lowering;

#define refuse(lowering, node, ...)                                                                \
  (body_obstruct((lowering)->body, node, __VA_ARGS__),                                             \
   make_integer((lowering)->body, integer_type(4, true), 0))

/* lower_statements.c */
Stmt *emit(Lowering *lowering, StmtKind kind);
void lower_statement(Lowering *lowering, const Node *node);
bool is_over_budget(Lowering *lowering, const Node *node);

/* The lengths of the lists that a branch adds to. */
typedef struct {
  guint operands, callees, guards;
} Checkpoint;

Checkpoint checkpoint(const Lowering *lowering);
void roll_back(Lowering *lowering, Checkpoint start); /* forgets the obstacle too */

/* lower_expressions.c. A value may be a cell, and is always one if it is a struct. */
Node *lower_value(Lowering *lowering, const Node *node);
void lower_effects(Lowering *lowering, const Node *node);
Node **lower_operands(Lowering *lowering, const Node *node, OperandOrder order);

/* lower_types.c */
const Type *lowered_type(Lowering *lowering, const Node *use, const Type *type);
Node *with_named_type(Lowering *lowering, Node *value); /* if it is an array or a pointer */
const Type *element_of_rows(const Type *type);
GArray *record_members(const Body *body, const Type *record);

/* lower_variables.c */
Node *lower_variable(Lowering *lowering, const Node *use);
Node *row_size(Lowering *lowering, const Node *pointer); /* NULL unless its rows' length varies */
Lowered *bind_variable(Lowering *lowering, const Variable *variable, Node *node);
Node *temporary(Lowering *lowering, const char *name, const Type *type, Node *value);
Node *new_argument(Lowering *lowering, const char *name, const Type *type, const char *text);
void lower_declaration(Lowering *lowering, const Node *node);
void find_live_variables(Lowering *lowering);

/* lower_aggregates.c */
Node *lower_member(Lowering *lowering, const Node *node);
void store(Lowering *lowering, Node *target, Node *value);
void initialize(Lowering *lowering, Node *target, const Node *initializer);
Node *lower_table(Lowering *lowering, const Node *initializer);
GPtrArray *cell_leaves(Body *body, Node *cell); /* its scalars; NULL if it is not small and plain */
Node *bytes_at(Body *body, Node *pointer);

/* lower_calls.c. NULL for no value. */
Node *lower_call(Lowering *lowering, const Node *node, bool is_used);
Node *lower_known_call(Lowering *lowering, const Node *node, Node **arguments);
bool never_returns(const Node *node);

/* lower_pointer_calls.c. Likewise. */
Node *lower_pointer_call(Lowering *lowering, const Node *node, bool is_used);
bool is_function_address(const Node *node);
Node *lower_function_address(Lowering *lowering, const Node *node);

/* lower_recursion.c */
Node *lower_recursive_call(Lowering *lowering, const Frame *callee, Node **arguments);
/* Finishes the frame in hand, whose statements and Locals are the last ones from these on. */
void lower_recursion(Lowering *lowering, guint start, int first_local);

/* lower_generators.c */
Node *lower_seeded_call(Lowering *lowering, const Node *node, Node *pointer);
Node *lower_random_call(Lowering *lowering, const Node *node);
Node *lower_congruential_call(Lowering *lowering, const Node *node, Node *pointer); /* or NULL */

/* lower_sorts.c */
void lower_sort(Lowering *lowering, const Node *node);

/* lower_strings.c. The library's comparisons fix only the sign of their result. */
Node *lower_length(Lowering *lowering, const Node *call, Node *string);
void lower_string_copy(Lowering *lowering, const Node *call, Node **arguments);
bool only_sign_is_used(const Node *call);
Node *lower_comparison(Lowering *lowering, const Node *call, Node **arguments, bool ends_at_zero);
