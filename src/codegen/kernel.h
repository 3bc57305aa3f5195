/* A register kernel while it is emitted. Its tile is KERNEL_ROWS rows by LW_VECTORS vectors. */
#pragma once

#include "codegen/generator.h"
#include "transform/matmul.h"

typedef struct {
  const Node *node;
  bool is_column;
  const char *packed; /* the array of its values */
  const char *lanes;  /* its value in the innermost loop */
} Operand;

typedef struct {
  Generator *generator;
  const Item *item;
  Matmul matmul;
  const Type *type;
  const char *element; /* the lanes' type: unsigned for integers, which may then wrap */
  const char *vector, *mask;
  GPtrArray *operands;
} Kernel;

/* lanes.c */
void kernel_declare_types(Kernel *kernel);
void kernel_find_operands(Kernel *kernel);
void kernel_emit_update(Kernel *kernel, const char *accumulator);
