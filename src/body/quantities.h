/* Integers and addresses as functions of what is known before a loop. Equal quantities are one
   object. A quantity may also carry bounds that hold where it was found. */
#pragma once

#include "body/body.h"

typedef enum {
  QUANTITY_CONSTANT,  /* `number` */
  QUANTITY_INPUT,     /* the value of `node` before the loop */
  QUANTITY_ITERATION, /* of `loop`, from 0; it is less than `trips`, unless that is NULL */
  QUANTITY_UNKNOWN,   /* of `type` */
  QUANTITY_LOAD,      /* of `type`, from address a, which the loop does not write */
  QUANTITY_SUM,
  QUANTITY_PRODUCT,
  QUANTITY_QUOTIENT, /* this and the next three are computed in `type` */
  QUANTITY_REMAINDER,
  QUANTITY_SHIFTED, /* a, to the right; b is the power of two */
  QUANTITY_MASKED,
  QUANTITY_WRAPPED, /* a, converted to `type` */
  QUANTITY_EITHER,
  QUANTITY_LESSER,
  QUANTITY_GREATER,
  QUANTITY_TRIPS,    /* how many steps of b cover a */
  QUANTITY_AT_LEAST, /* a, which is known to be so beside b */
  QUANTITY_AT_MOST,
  QUANTITY_EXCEPT,
} QuantityKind;

typedef struct Quantity {
  QuantityKind kind;
  struct Quantity *a, *b;
  long number;
  const Type *type;
  const void *identity;
  /* The fields above tell quantities apart. */
  Node *node;
  const Stmt *loop;
  struct Quantity *trips;
  struct Quantity *plain; /* without the bounds that it carries */
  guint64 loops;          /* a bit for each loop that it varies in; 0 if it is steady */
  int serial;
  int size; /* as a tree, without the bounds */
} Quantity;

typedef struct {
  Body *body;
  GHashTable *known;
} Algebra;

Algebra *algebra_new(Body *body);
Quantity *quantity_new(Algebra *algebra, Quantity wanted);
Quantity *quantity_constant(Algebra *algebra, long number);
Quantity *quantity_of(Algebra *algebra, QuantityKind kind, Quantity *a, Quantity *b);
Quantity *quantity_plus(Algebra *algebra, Quantity *a, long number);
Quantity *quantity_difference(Algebra *algebra, Quantity *a, Quantity *b);
Quantity *quantity_below(Algebra *algebra, Quantity *count); /* any number from 0 up to that */
Quantity *quantity_wrapped(Algebra *algebra, Quantity *a, const Type *type);
bool quantity_is(const Quantity *quantity, long number);
bool quantity_fits(const Quantity *quantity, const Type *type); /* whatever its inputs */
bool quantity_has(const Quantity *quantity, QuantityKind kind); /* outside the addresses of loads */

/* sums.c: a quantity as start + factor * part + ..., where only the parts vary in `loops`. */
typedef struct {
  Quantity *factor, *part;
} LinearTerm;

typedef struct {
  Quantity *start;
  GPtrArray *terms;   /* LinearTerm */
  GPtrArray *wrapped; /* the conversions that it takes to change nothing */
} Linear;

/* Looks through conversions to `width` bytes or more, and to 4 bytes too if `assumes`. */
Linear quantity_linear(Algebra *algebra, Quantity *quantity, guint64 loops, long width,
                       bool assumes);
Quantity *linear_factor(Algebra *algebra, const Linear *linear, const Stmt *loop);
Quantity *quantity_simplified(Algebra *algebra, Quantity *quantity, long width); /* canonical */
bool quantity_is_natural(Algebra *algebra, Quantity *quantity); /* surely not negative */

enum { NO_WIDTH = 16, MAX_QUANTITY_SIZE = 300 };
