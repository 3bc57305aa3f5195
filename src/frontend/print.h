/* The one printer of C expressions. */
#pragma once

#include "frontend/tree.h"

/* Returns text to stand for `node`, which must bind as tightly as a cast; or NULL to print it. */
typedef char *Substitution(const Node *node, void *data);

/* `substitute` may be NULL. */
char *expression_text(const Node *node, Substitution *substitute, void *data);

/* The same, in parentheses unless it can be the operand of any operator. */
char *operand_text(const Node *node, Substitution *substitute, void *data);

/* "double name[3]". The type must have a spelling. */
char *declarator_text(const Type *type, const char *name);
