/* Affine formulas as scripts spell them. Their terms are the region's parameters, the iterators of
   a piece's statement, and the labels of the loops round it, which stand for their counters. */
#pragma once

#include "transform/labels.h"

/* A parameter as the user spells it. */
const char *parameter_label(const Scop *scop, int position);

/* A loop's value in its deepest piece. */
char *formula_of_loop(const Plan *plan, Nest nest);

/* "@12 = k + 1, @13 = 0": the values in which a piece differs from that. */
char *formula_of_exceptions(const Plan *plan, guint index);

/* What sets the piece apart from the rest of its statement; NULL if it is all of it. */
char *formula_of_domain(const Scop *scop, const Piece *piece);

/* These return NULL and set `problem` if the text is not one. It may use the counters from level
 * `first` inwards. */
isl_aff *formula_read_value(const Scop *scop, const Piece *piece, int first, const char *text,
                            char **problem);
isl_set *formula_read_condition(const Scop *scop, const Piece *piece, int first, const char *text,
                                char **problem);
