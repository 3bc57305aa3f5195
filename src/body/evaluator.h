/* What evaluate_expressions.c and evaluate_statements.c share. */
#pragma once

#include "body/evaluation.h"

/* A quantity with the bounds that the conditions so far have given it. */
typedef struct Fact {
  Quantity *bounded;
  const struct Fact *next;
} Fact;

typedef struct {
  Quantity **values; /* by Local; NULL where the code cannot be reached */
  const Fact *facts;
} State;

typedef struct {
  Evaluation *evaluation;
  Algebra *algebra;
  Body *body;
  State state;
  Stmt *stmt;
  guint64 loops; /* round this point */
  bool is_trial; /* nothing is recorded */
  bool is_guarded;
  GHashTable *written; /* Object -> its stores in the root */
  GHashTable *jumps;   /* a block -> the State with which it has been left */
  GHashTable *bits;    /* loop -> the number of its bit, plus 1 */
} Evaluator;

/* a < b, or a <= b, or a != b. */
typedef struct {
  Quantity *a, *b;
  Operator op;
  const Type *type;
} Comparison;

bool has_quantity(const Type *type);
Quantity *unknown_quantity(Evaluator *evaluator, const Type *type);
Quantity *input_quantity(Evaluator *evaluator, Node *node, const void *identity, bool is_address);
Quantity *local_quantity(Evaluator *evaluator, const Local *local);
Quantity *with_bounds(const State *state, Quantity *quantity);
Quantity *evaluate_node(Evaluator *evaluator, Node *node); /* NULL for a floating-point one */
Footprint *evaluate_cell(Evaluator *evaluator, Node *cell, Node *size, bool is_write);

/* Learns from a condition that holds or fails. Adds to `found`, unless it is NULL, the comparisons
   that then hold, and returns whether they say all. Nothing is recorded. */
bool assume_condition(Evaluator *evaluator, Node *condition, bool holds, GArray *found);

/* `then` where the condition holds; `comparisons` are those that say all of it, or NULL. */
Quantity *chosen_quantity(Evaluator *evaluator, const GArray *comparisons, Quantity *then,
                          Quantity *otherwise);
