/* A register kernel while it is emitted. Its tile is KERNEL_ROWS rows by lw_vectors vectors. */
#pragma once

#include "codegen/generator.h"
#include "transform/matmul.h"

typedef struct {
  const Node *node;
  bool is_column;
  const char *packed; /* the array of its values */
} Operand;

typedef struct {
  Generator *generator;
  const Item *item;
  Matmul matmul;
  const Type *type;
  GPtrArray *operands;
  GPtrArray *update; /* the statements of kernel_update_text, so far */
} Kernel;

/* lanes.c */
void kernel_declare_types(Kernel *kernel);
void kernel_find_operands(Kernel *kernel);
const char *kernel_update_text(Kernel *kernel); /* of `lw_sum`, for LW_RUN_TILE */
