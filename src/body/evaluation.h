/* Follows a loop of a Body symbolically, to find its counters and the addresses that it touches, in
   terms of the values that the variables have just before it. */
#pragma once

#include "body/quantities.h"

typedef struct {
  Reference reference;
  Object *object;
  Quantity *address, *size;
  Quantity *real_address; /* if `address` is made up; else NULL */
  Quantity *loaded;       /* NULL unless it reads an integer or a pointer */
} Footprint;

typedef struct {
  const Stmt *loop;
  guint64 bit;
  Quantity *iteration; /* its `trips` bounds the number of iterations */
  bool is_exact;       /* and that is their number */
  bool is_counted;     /* the same, or the loop is left by a jump, or its condition fails at once */
  GHashTable *steps;   /* Local -> Quantity, for those that each iteration advances evenly */
} LoopFacts;

typedef struct {
  Algebra *algebra;
  const Stmt *root;
  GPtrArray *footprints; /* in the order of the text */
  GHashTable *loops;     /* Stmt -> LoopFacts */
  GHashTable *sizes;     /* each allocation -> Quantity */
} Evaluation;

Evaluation *evaluation_new(Body *body, const Stmt *root);
const LoopFacts *evaluation_loop(const Evaluation *evaluation, const Stmt *loop);
Footprint *evaluation_find(const Evaluation *evaluation, const Reference *reference);

/* The same for a cell of the prologue. */
Footprint *evaluation_of_fixed(Evaluation *evaluation, Reference reference);

/* coverage.c: a stretch of an object that an iteration is sure to have written. */
typedef struct {
  Quantity *start, *end;
} Stretch;

/* That the footprint lies in these stretches, which are steady, must be tested. */
typedef struct {
  const Footprint *footprint;
  GPtrArray *stretches;
} Cover;

/* Cover: what it takes for each iteration to read only what it has written of an object and, if
   `is_live`, to leave no trace of earlier iterations there. NULL if no test will do. */
GPtrArray *evaluation_covers(const Evaluation *evaluation, const Object *object, bool is_live);
