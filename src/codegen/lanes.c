/* A matmul's arithmetic on GNU vectors. Each lane does what the source does for one cell. */
#include "codegen/kernel.h"
#include "model/rounding.h"

/* Integers are unsigned in lanes, and may then wrap. */
void kernel_declare_types(Kernel *kernel) {
  const Type *type = kernel->type;
  put_line(kernel->generator, "LW_KERNEL_TYPES(%s, %s, %s);", type->spelling,
           type->kind == TYPE_INTEGER ? unsigned_spelling(type) : type->spelling,
           type->bytes == 8 ? "long" : "int");
}

static Operand *operand_of(const Kernel *kernel, const Node *node) {
  for_each (Operand, operand, kernel->operands)
    if (values_coincide(kernel->matmul.statement, operand->node, node))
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

static const char *named(Kernel *kernel, const char *base, const char *text) {
  const char *name = declare(kernel->generator, base);
  g_ptr_array_add(kernel->update,
                  (char *)format(kernel->generator, "const lw_vector %s = %s", name, text));
  return name;
}

static const char *lanes_text(Kernel *kernel, const Node *node);

/* Both arms repeat an operand of the test. */
static const char *choice_text(Kernel *kernel, const Node *node) {
  const Node *test = node->children[0];
  const char *sides[2], *arms[2];
  const char *cast =
      kernel->type->kind == TYPE_INTEGER && kernel->type->is_signed ? "(lw_choice)" : "";
  for (int i = 0; i < 2; i++)
    sides[i] = named(kernel, "side", lanes_text(kernel, test->children[i]));
  for (int i = 0; i < 2; i++)
    arms[i] =
        sides[!values_coincide(kernel->matmul.statement, node->children[i + 1], test->children[0])];
  return format(kernel->generator, "LW_CHOOSE(%s%s %s %s%s, %s, %s)", cast, sides[0],
                operator_spelling(test->op), cast, sides[1], arms[0], arms[1]);
}

static const char *magnitude_text(Kernel *kernel, const char *lanes) {
  Generator *generator = kernel->generator;
  if (kernel->type->kind == TYPE_FLOATING)
    return format(generator, "(lw_vector)((lw_choice)%s & __%s_MAX__)", lanes,
                  kernel->type->bytes == 8 ? "LONG" : "INT");
  lanes = named(kernel, "value", lanes);
  const char *sign =
      named(kernel, "sign", format(generator, "(lw_vector)((lw_choice)%s < 0)", lanes));
  return format(generator, "((%s ^ %s) - %s)", lanes, sign, sign);
}

static const char *lanes_text(Kernel *kernel, const Node *node) {
  Generator *generator = kernel->generator;
  const Matmul *matmul = &kernel->matmul;
  const Operand *operand = matmul_is_operand(matmul, node) ? operand_of(kernel, node) : NULL;
  if (operand)
    return format(generator, "LW_%s(%s)", operand->is_column ? "COLUMN" : "ROW", operand->packed);
  if (matmul_resolve(matmul, node) != node)
    return lanes_text(kernel, matmul_resolve(matmul, node));
  if (statement_binding(matmul->statement, node))
    return "lw_sum";
  if (node->kind == NODE_CONDITIONAL)
    return choice_text(kernel, node);
  const char *first = lanes_text(kernel, node->children[0]);
  switch (node->kind) {
  case NODE_BINARY:
    return format(generator, "(%s %s %s)", first, operator_spelling(node->op),
                  lanes_text(kernel, node->children[1]));
  case NODE_UNARY:
    return format(generator, "(%s%s)", operator_spelling(node->op), first);
  case NODE_CALL:
    return magnitude_text(kernel, first);
  default:
    return first;
  }
}

const char *kernel_update_text(Kernel *kernel) {
  const Node *node = kernel->matmul.statement->node;
  kernel->update = arena_list(kernel->generator->arena);
  const char *value = lanes_text(kernel, node->children[1]);
  g_ptr_array_add(kernel->update, (char *)format(kernel->generator, "lw_sum %s= %s",
                                                 operator_spelling(node->op), value));
  return joined(kernel->generator, kernel->update, "; ");
}
