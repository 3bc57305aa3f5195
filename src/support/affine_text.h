/* C text for affine functions and sets. Parameters are spelled by their isl names and dimensions by
   `names`, where "-i" is a dimension that holds minus i. Arguments are kept. */
#pragma once

#include "support/affine.h"

typedef const char *const *Names;

typedef struct {
  Names names;
  const char *floor; /* the macro that divides and rounds down */
} Notation;
#define AS_CODE(names) ((Notation){names, "LW_FLOOR_DIV"})
#define AS_FORMULA(names) ((Notation){names, "floord"})

char *affine_text(isl_aff *function, Notation notation);
char *function_text(isl_pw_aff *function, Notation notation);
char *condition_text(isl_set *set, Notation notation); /* may be an operand of && */

/* Takes `text`, and puts it in parentheses unless it is a name, a number or a call. */
char *as_operand(char *text);

/* Takes `texts`: "LW_MIN(a, LW_MIN(b, c))". */
char *extreme_of_texts(const char *macro, GPtrArray *texts);

/* The same for functions and sets of the parameters alone, simplified by what is known. */
char *parameter_function_text(isl_pw_aff *function, isl_set *context, bool is_operand);
char *parameter_condition_text(isl_set *condition, isl_set *context);
