/* How a compiler's freedom with floating-point arithmetic bears on a piece of code. Where it may
   fuse a product into a sum, its choice depends on the shape of the loops, and so the bits do. */
#pragma once

#include "model/scop.h"

typedef struct {
  bool computes;          /* with floating-point numbers at all */
  bool may_fuse;          /* some product may reach a sum */
  bool regroups;          /* the model has moved a product into an expression where it was not */
  bool stores_constants;  /* that joined loops would let the compiler fold into what reads them */
  bool converts_counters; /* to floating point, which it folds where a loop is unrolled */
  bool may_fold_products; /* as in the Scop */
  /* It has what gcc 12's vectorizer takes for complex products, which it fuses under any flags. */
  bool has_pairs;
  bool may_have_pairs; /* it has all that they are made of */
  bool may_gain_pairs; /* and other loops round it could bring them together */
  bool calls_pairs;    /* it reaches a function that `holds_pairs` */
} Rounding;

Rounding scop_rounding(const Scop *scop);

/* The same for a statement that has no model. */
Rounding node_rounding(const Node *node);

/* Whether the function's results may meet a product or a sum in a caller, where what is fused then
   depends on whether the compiler inlines it, or moves it out of a loop. */
bool function_sways_fusing(const Source *source, const Function *function);

/* Whether the file calls a function of its own that may be fused. What is fused there depends on
   how far gcc inlines it, and that on the size of the caller and of the whole file. */
bool source_has_fusing_helper(const Source *source);

/* Whether the compiler may know the variable's value in this function. */
bool variable_may_be_constant(const Source *source, const Function *function,
                              const Variable *variable);

/* Whether the compiler may know all that it holds from its declaration. */
bool variable_is_table(const Variable *variable);

/* Whether clang may unroll the loop, even round a long one, and compute its calls itself. Any code
   added in it could change that. */
bool loop_may_fold_calls(const Source *source, const Node *loop);

/* Whether so many copies of it are few enough nodes for a compiler to make them. */
bool loop_is_small(const Node *loop, long trips);

/* unrolling.c */
bool loop_may_be_unrolled(const Source *source, const Node *loop);
/* A call at or under `node`, or in its helpers, whose arguments unrolling may make constant, and
   not just by the counter of a loop between literals; or NULL. */
const Node *unrolled_call_in(const Source *source, const Node *node);
#define UNROLLED_CALL                                                                              \
  "the compiler may unroll a short loop, and then round otherwise than `%s` does"

/* The variable through which a cell is reached; or NULL. */
const Variable *stored_object(const Node *target);

/* Whether it is a floating-point product, but for signs and conversions. */
bool expression_is_product(const Node *node);
bool is_floating_operation(const Node *node);
