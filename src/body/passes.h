/* The steps from a user's loop to its Body, in the order in which body.c takes them. */
#pragma once

#include "body/body.h"

/* The operands of an operator or a call, which C may evaluate in any order. */
typedef enum { ORDER_UNKNOWN, ORDER_OF_TEXT, ORDER_OF_ARGUMENTS } OperandOrder;

typedef struct {
  const Node *origin;
  OperandOrder order; /* in which compilers make the calls in them */
  GPtrArray *effects; /* for each operand, a list of Stmt */
  GPtrArray *values;  /* Node */
} Operands;

GPtrArray *body_lower(Body *body); /* returns the Operands that have effects */
void body_check_order(Body *body, const GPtrArray *all);
void body_hide_constants(Body *body);
bool body_split_aggregates(Body *body); /* each of these returns whether it changed anything */
bool body_propagate(Body *body);
bool body_prune(Body *body);
void body_split_webs(Body *body);
void body_unify_objects(Body *body);
bool object_is_held(const Body *body, const Object *object); /* a pointer to it is in memory */
void body_find_objects(Body *body); /* unifies them, and sees that no private one escapes */
bool body_hoist(Body *body);
void body_promote_cells(Body *body);
void body_drop_frees(Body *body);
void body_hoist_guesses(Body *body);
void body_check_paths(Body *body);
void body_mark_ties(Body *body);

/* hoist.c */
const char *cell_name(const Node *cell); /* for a Local that stands for it */
bool stmt_takes_address(const Stmt *stmt, const Node *cell);

/* constants.c */
enum { MAY_BE_KNOWN = 1 }; /* the `value` of a call that paths.c must find the constants of */
Node *make_hidden(Body *body, Node *value);
void obstruct_by_constant(Body *body, const Node *call);
