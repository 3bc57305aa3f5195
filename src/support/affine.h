/* Small operations on affine functions and sets, and their C text. Arguments are kept. */
#pragma once

#include "support/isl.h"

long greatest_common_divisor(long a, long b);

/* Whether `function` is the same integer everywhere. */
bool affine_is_constant(isl_pw_aff *function, long *value);

/* The function's only piece, or NULL. */
isl_aff *affine_single_piece(isl_pw_aff *function);

/* Takes `value`. False for infinity, fractions and failures. */
bool value_to_long(isl_val *value, long *result);

/* The least or greatest value of one dimension, as a function of the parameters. It is simplified
   for `context`, and `otherwise` where the set is empty. NULL if there is no bound. */
isl_pw_aff *set_extreme(isl_set *set, int dimension, bool greatest, isl_set *context,
                        long otherwise);

/* C text, with LW_MIN, LW_MAX and LW_FLOOR_DIV; identifiers are spelled by their isl names. */
char *ast_text(isl_ast_expr *expression);
char *ast_operand_text(isl_ast_expr *expression); /* parenthesized unless a name or number */
char *parameter_function_text(isl_pw_aff *function, isl_set *context, bool as_operand);
char *parameter_condition_text(isl_set *condition, isl_set *context);
