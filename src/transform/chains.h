/* A loop whose iterations fall into chains or trees, as they do when iteration i feeds 2i. Such
   slices have no affine label, but a program can follow each from its root. */
#pragma once

#include "transform/plan.h"

/* All is in terms of [the counters of the loops outside, the loop's counter]. The functions are
   partial, and give the loop's counter. */
typedef struct {
  isl_set *sizes; /* the parameter values for which the rest holds */
  bool gathers;   /* a parent runs after its children, and not before them */
  isl_set *roots; /* iterations without a dependence included */
  isl_pw_aff *parent, *first_child, *next_sibling;
  isl_pw_aff *gap; /* if all links are equally long, that length, or 0 with no link; else NULL */
} Chains;

/* NULL unless each dependence that the loop carries leads along the links of one tree. */
Chains *nest_chains(const Plan *plan, Nest nest);
bool nest_has_chains(const Plan *plan, Nest nest);
void chains_free(Chains *chains);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Chains, chains_free)
