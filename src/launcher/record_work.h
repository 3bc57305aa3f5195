/* What one iteration of a loop computes and touches, counted from its text, for the roofline. */
#pragma once

#include "frontend/tree.h"
#include "support/json.h"

/* The floating-point operations in the loop but not in those inside it. Every branch counts, and a
   library function is one operation. Negative if it calls code whose work is unknown. */
double loop_operations(const Node *loop);

/* For each array that the statements touch: the "bytes" of a cell, and the "loops" along which the
   cell changes, numbered from 0 in the order of the text. */
json_t *statements_arrays(const Node *first, const Node *last);
