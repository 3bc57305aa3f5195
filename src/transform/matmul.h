/* A matmul updates cell (row, column) from values that depend on the row but not the column,
   and values that depend on the column but not the row: C[i][j] += A[i][k] * B[k][j], but also
   min-plus products, squared distances and convolutions. A register kernel packs those values. */
#pragma once

#include "transform/plan.h"

typedef enum { USES_ROW = 1, USES_COLUMN = 2, USES_TARGET = 4, USES_OTHER = 8 } Uses;

typedef struct {
  const Statement *statement;
  const Access *target;
  int row, column; /* iterators */
} Matmul;

/* Whether the statement is one for these two iterators, in operations that vectors have. */
bool matmul_find(const Statement *statement, int row, int column, Matmul *matmul);

int matmul_uses(const Matmul *matmul, const Node *node);

/* Whether the node is a value to pack, rather than an operation of the kernel or its target. */
bool matmul_is_operand(const Matmul *matmul, const Node *node);

/* What `node` stands for: a forwarded temporary's value, or itself. */
const Node *matmul_resolve(const Matmul *matmul, const Node *node);

/* The matmul whose rows a loop runs over, if there is one. */
bool nest_matmul(const Plan *plan, Nest nest, Matmul *matmul);

/* Whether a register kernel can run the loop: it holds one matmul, whose sum has the same
   range for every cell and whose operands it does not change. */
bool nest_is_kernel(const Plan *plan, Nest nest);
