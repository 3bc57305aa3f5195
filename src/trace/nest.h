/* The loops of a nest that is to be traced, their counters, and the roles of its variables. */
#pragma once

#include "frontend/source.h"
#include "trace/graph.h"

typedef struct {
  const Node *node;
  const Variable *counter; /* whose value is its coordinate; or NULL to count the iterations */
  GPtrArray *inductions;   /* Variable: those that only count its iterations */
  GPtrArray
      *closed_forms; /* Variable: others whose values follow from the counters, from here on in */
  bool is_last;      /* no other loop can follow it in an iteration of its parent */
} NestLoop;

typedef struct {
  Arena *arena;
  const Node *root;
  const Function *function;
  GPtrArray *loops; /* NestLoop */
  GArray *shape;    /* TraceLoop, for each; its line is left to the caller */
  int root_index;   /* 1 if the first loop has no node, and counts the executions of the nest */
} Nest;

/* Loops deeper than `depth` are taken as part of the body. */
Nest *nest_new(const Function *function, const Node *root, int depth, bool joins_executions);
void nest_free(Nest *nest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Nest, nest_free)

/* The index of the loop that `node` is, or -1. */
int nest_loop_index(const Nest *nest, const Node *node);

/* inductions.c */
void nest_find_closed_forms(Nest *nest);
bool nest_has_closed_form(const Nest *nest, const Node *change); /* of the variable that it steps */

/* Also by a member, or through something that the tree does not spell out. */
bool node_changes(const Node *node, const void *variable);

/* 1 or -1 if `step` adds to its variable or subtracts from it, otherwise 0. */
int step_direction(const Node *step);

const Node *loop_body(const Node *loop);
const Node *loop_condition(const Node *loop); /* or NULL */

/* The first loop that `matches`, and the function that holds it. `do ... while (0)` is no loop. */
const Node *source_find_loop(const Source *source, NodeTest *matches, const void *data,
                             const Function **function);

typedef enum {
  USE_IGNORED,   /* it cannot order two iterations */
  USE_TEMPORARY, /* a private scalar: only the flow of its values counts */
  USE_MEMORY,
} Use;

/* How to trace a mention or declaration of a variable. `nest` is NULL outside the nest's text. */
Use variable_use(const Nest *nest, const Variable *variable, const Node *mention);
