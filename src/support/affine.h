/* Small operations on affine functions and sets. Arguments are kept. */
#pragma once

#include "support/isl.h"

long greatest_common_divisor(long a, long b);

/* Whether `function` is the same integer everywhere. */
bool affine_is_constant(isl_pw_aff *function, long *value);

/* The function's only piece, or NULL. */
isl_aff *affine_single_piece(isl_pw_aff *function);

/* The largest integer that divides all of `function`, signed like its first coefficient. */
long affine_content(isl_pw_aff *function);

/* Takes `value`. False for infinity, fractions and failures. */
bool value_to_long(isl_val *value, long *result);

/* The least or greatest value of one dimension, as a function of the parameters. It is simplified
   for `context`, and `otherwise` where the set is empty. NULL if there is no bound. */
isl_pw_aff *set_extreme(isl_set *set, int dimension, bool greatest, isl_set *context,
                        long otherwise);
/* The same for a set of one dimension, which it takes, and heeding remainders. */
isl_pw_aff *line_extreme(isl_set *line, bool greatest, isl_set *context, long otherwise);

/* These two take their first argument. */
isl_aff *affine_variable(isl_space *space, int dimension);
isl_aff *affine_times(isl_aff *function, long factor);

long affine_coefficient(isl_aff *function, int dimension);

/* The differences between points of the set, for the same parameters. */
isl_set *set_widths(isl_set *set);

/* The greatest value of one dimension for any parameters; G_MAXINT64 if there is none. */
long set_largest(isl_set *set, int dimension);

/* The function's first piece, extended everywhere. */
isl_multi_aff *affine_tuple_of(isl_pw_multi_aff *function);
