/* A matmul's arithmetic on GNU vectors. Each lane does what the source does for one cell. */
#include "codegen/kernel.h"
#include "model/rounding.h"

void kernel_declare_types(Kernel *kernel) {
  Generator *generator = kernel->generator;
  const Type *type = kernel->type;
  kernel->element = type->kind == TYPE_INTEGER ? unsigned_spelling(type) : type->spelling;
  kernel->vector = declare(generator, "vector");
  kernel->mask = declare(generator, "mask");
  put_line(generator, "typedef %s %s LW_VECTOR_OF(%ld);", kernel->element, kernel->vector,
           type->bytes);
  put_line(generator, "typedef %s %s LW_VECTOR_OF(%ld) LW_UNUSED;",
           type->bytes == 8 ? "long" : "int", kernel->mask, type->bytes);
}

static Operand *operand_of(const Kernel *kernel, const Node *node) {
  for_each (Operand, operand, kernel->operands)
    if (node_equal(operand->node, node))
      return operand;
  return NULL;
}

static void collect(Kernel *kernel, const Node *node) {
  const Matmul *matmul = &kernel->matmul;
  int uses = matmul_uses(matmul, node);
  if (matmul_is_operand(matmul, node)) {
    kernel->generator->regroups |= expression_is_product(node) && node->parent->op != OP_MULTIPLY;
    if (operand_of(kernel, node))
      return;
    Operand *operand = arena_make(kernel->generator->arena, Operand);
    *operand = (Operand){.node = node, .is_column = uses == USES_COLUMN};
    g_ptr_array_add(kernel->operands, operand);
  } else if (matmul_resolve(matmul, node) != node) {
    collect(kernel, matmul_resolve(matmul, node));
  } else if (!statement_binding(matmul->statement, node)) {
    for (int i = 0; i < node->child_count; i++)
      collect(kernel, node->children[i]);
  }
}

void kernel_find_operands(Kernel *kernel) {
  kernel->operands = arena_list(kernel->generator->arena);
  collect(kernel, kernel->matmul.statement->node->children[1]);
}

static const char *named(Kernel *kernel, const char *type, const char *base, const char *text) {
  const char *name = declare(kernel->generator, base);
  put_line(kernel->generator, "const %s %s = %s;", type, name, text);
  return name;
}

static const char *comparable(Kernel *kernel, const char *lanes) {
  bool is_signed = kernel->type->kind == TYPE_INTEGER && kernel->type->is_signed;
  return is_signed ? format(kernel->generator, "(%s)%s", kernel->mask, lanes) : lanes;
}

static const char *lanes_text(Kernel *kernel, const Node *node, const char *accumulator);

/* Both arms repeat an operand of the test. */
static const char *choice_text(Kernel *kernel, const Node *node, const char *accumulator) {
  Generator *generator = kernel->generator;
  const Node *test = node->children[0];
  const char *sides[2], *arms[2];
  for (int i = 0; i < 2; i++)
    sides[i] =
        named(kernel, kernel->vector, "side", lanes_text(kernel, test->children[i], accumulator));
  for (int i = 0; i < 2; i++)
    arms[i] = sides[!node_equal(node->children[i + 1], test->children[0])];
  return format(generator, "LW_CHOOSE(%s, %s, %s %s %s, %s, %s)", kernel->vector, kernel->mask,
                comparable(kernel, sides[0]), operator_spelling(test->op),
                comparable(kernel, sides[1]), arms[0], arms[1]);
}

static const char *magnitude_text(Kernel *kernel, const char *lanes) {
  Generator *generator = kernel->generator;
  if (kernel->type->kind == TYPE_FLOATING)
    return format(generator, "(%s)((%s)%s & __%s_MAX__)", kernel->vector, kernel->mask, lanes,
                  kernel->type->bytes == 8 ? "LONG" : "INT");
  lanes = named(kernel, kernel->vector, "value", lanes);
  const char *sign =
      named(kernel, kernel->vector, "sign",
            format(generator, "(%s)((%s)%s < 0)", kernel->vector, kernel->mask, lanes));
  return format(generator, "((%s ^ %s) - %s)", lanes, sign, sign);
}

static const char *lanes_text(Kernel *kernel, const Node *node, const char *accumulator) {
  Generator *generator = kernel->generator;
  const Matmul *matmul = &kernel->matmul;
  if (matmul_is_operand(matmul, node))
    return operand_of(kernel, node)->lanes;
  if (matmul_resolve(matmul, node) != node)
    return lanes_text(kernel, matmul_resolve(matmul, node), accumulator);
  if (statement_binding(matmul->statement, node))
    return accumulator;
  if (node->kind == NODE_CONDITIONAL)
    return choice_text(kernel, node, accumulator);
  const char *first = lanes_text(kernel, node->children[0], accumulator);
  switch (node->kind) {
  case NODE_BINARY:
    return format(generator, "(%s %s %s)", first, operator_spelling(node->op),
                  lanes_text(kernel, node->children[1], accumulator));
  case NODE_UNARY:
    return format(generator, "(%s%s)", operator_spelling(node->op), first);
  case NODE_CALL:
    return magnitude_text(kernel, first);
  default:
    return first;
  }
}

void kernel_emit_update(Kernel *kernel, const char *accumulator) {
  const Node *node = kernel->matmul.statement->node;
  const Node *value = matmul_resolve(&kernel->matmul, node->children[1]);
  const char *text = lanes_text(kernel, value, accumulator);
  int brackets = value->kind == NODE_BINARY;
  put_line(kernel->generator, "%s %s= %.*s;", accumulator, operator_spelling(node->op),
           (int)strlen(text) - 2 * brackets, text + brackets);
}
