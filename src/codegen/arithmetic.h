/* What new loops need of the compiler and the floating-point modes, to give the user's bits. */
#pragma once

#include "model/rounding.h"

#define REFUSAL_FOR_FUSING "the compiler may fuse its products into sums; add -ffp-contract=off"

/* What the new code does with the arithmetic. */
typedef struct {
  bool may_fold; /* it may let the compiler round at compile time, where the original does not */
  bool regroups; /* its expressions are not the user's own */
  bool may_reassociate, reassociates;
} Rewriting;

typedef struct {
  const char *refusal; /* static; set if it is known that the needs cannot be met */
  const char *pin;     /* a condition for #if, or NULL */
  const char *test;    /* one in C, or NULL */
  bool fears_fusing;   /* that test may fail for want of -ffp-contract=off */
} Arithmetic;

Arithmetic arithmetic_needs(Arena *arena, const Source *source, const Node *place,
                            Rounding rounding, Rewriting rewriting);

/* The refusal that any new loops for the Scop would meet; or NULL. */
const char *arithmetic_refusal(const Scop *scop, bool may_reassociate);
