/* Recognises matmuls by what each part of an expression depends on. */
#include "transform/matmul.h"
#include "transform/verify.h"

enum { MAX_OPERANDS = 6 };

static int uses_of_polynomial(const Matmul *matmul, const Polynomial *number) {
  int uses = 0;
  for (int t = 0; number && t < number->count; t++) {
    isl_pw_aff *coefficient = number->terms[t].coefficient;
    uses |= isl_pw_aff_involves_dims(coefficient, isl_dim_in, matmul->row, 1) ? USES_ROW : 0;
    uses |= isl_pw_aff_involves_dims(coefficient, isl_dim_in, matmul->column, 1) ? USES_COLUMN : 0;
  }
  return uses;
}

const Node *matmul_resolve(const Matmul *matmul, const Node *node) {
  const Binding *binding = statement_binding(matmul->statement, node);
  return binding && binding->replacement ? binding->replacement : node;
}

int matmul_uses(const Matmul *matmul, const Node *node) {
  node = matmul_resolve(matmul, node);
  const Binding *binding = statement_binding(matmul->statement, node);
  int uses = 0;
  if (!binding) {
    for (int i = 0; i < node->child_count; i++)
      uses |= matmul_uses(matmul, node->children[i]);
    bool may_vary = node->kind == NODE_CALL && !node->function->is_library;
    return uses |
           (may_vary || node->kind == NODE_ASSIGN || node->kind == NODE_INCREMENT ? USES_OTHER : 0);
  }
  if (binding->access && accesses_coincide(binding->access, matmul->target))
    return USES_TARGET;
  const Place *place = binding->value.place;
  for (int s = 0; place && s < place->step_count; s++)
    uses |= uses_of_polynomial(matmul, place->steps[s].index);
  int private_depth = binding->access ? binding->access->array->private_depth : 0;
  uses |= (matmul->row < private_depth ? USES_ROW : 0) |
          (matmul->column < private_depth ? USES_COLUMN : 0);
  return uses | uses_of_polynomial(matmul, binding->value.number);
}

bool matmul_is_operand(const Matmul *matmul, const Node *node) {
  return matmul_uses(matmul, node) <= USES_COLUMN;
}

static bool has_vector_form(const Node *node) {
  switch (node->op) {
  case OP_ADD:
  case OP_SUBTRACT:
  case OP_MULTIPLY:
  case OP_BIT_AND:
  case OP_BIT_OR:
  case OP_BIT_XOR:
  case OP_MINUS:
    return true;
  default:
    return node->op == OP_DIVIDE && node->type->kind == TYPE_FLOATING;
  }
}

/* Every operation must be in the target's type, so that lanes round as the original does. */
static bool is_vectorizable(const Matmul *matmul, const Node *node, int *operands) {
  if (!type_equal(node->type, matmul->target->place->type))
    return false;
  if (matmul_is_operand(matmul, node))
    return ++*operands <= MAX_OPERANDS;
  const Binding *binding = statement_binding(matmul->statement, node);
  if (binding)
    return binding->replacement ? is_vectorizable(matmul, binding->replacement, operands)
                                : matmul_uses(matmul, node) == USES_TARGET;
  int first = 0;
  if (node->kind == NODE_CONDITIONAL) {
    const Node *test = node->children[first++];
    if (test->kind != NODE_BINARY || !operator_compares(test->op) ||
        !is_vectorizable(matmul, test->children[0], operands) ||
        !is_vectorizable(matmul, test->children[1], operands))
      return false;
    /* Packing evaluates both arms, so they may only repeat what the test has evaluated. */
    for (int arm = 1; arm <= 2; arm++)
      if (!values_coincide(matmul->statement, node->children[arm], test->children[0]) &&
          !values_coincide(matmul->statement, node->children[arm], test->children[1]))
        return false;
    return true;
  }
  bool is_operation =
      (node->kind == NODE_BINARY || node->kind == NODE_UNARY) && has_vector_form(node);
  if (!is_operation && !node_means(node, MEANS_ABSOLUTE) && node->kind != NODE_CAST)
    return false;
  for (int i = first; i < node->child_count; i++)
    if (!is_vectorizable(matmul, node->children[i], operands))
      return false;
  return true;
}

static bool moves_with(const Access *access, int iterator) {
  return proven(isl_multi_pw_aff_involves_dims(access->index, isl_dim_in, iterator, 1));
}

bool matmul_find(const Statement *statement, int row, int column, Matmul *matmul) {
  const Access *target = statement_target(statement);
  if (!target || !target->index || !target->is_bound || row == column || !moves_with(target, row) ||
      !moves_with(target, column))
    return false;
  if (statement->fails_in_order) /* which packing would lose */
    return false;
  *matmul = (Matmul){statement, target, row, column};
  const Type *type = target->place->type;
  const Node *node = statement->node;
  int uses = matmul_uses(matmul, node->children[1]), operands = 0;
  bool has_lanes =
      (type->kind == TYPE_FLOATING || (type->kind == TYPE_INTEGER && type->is_portable)) &&
      (type->bytes == 4 || type->bytes == 8);
  return has_lanes && (uses & ~USES_TARGET) == (USES_ROW | USES_COLUMN) &&
         (node->op == OP_NONE ? uses & USES_TARGET : has_vector_form(node)) &&
         is_vectorizable(matmul, node->children[1], &operands);
}

/* The one iterator that a loop's value moves with, by steps of one; else -1. */
static int sole_iterator(isl_aff *value) {
  int found = -1;
  for (int d = 0; d < isl_aff_dim(value, isl_dim_in); d++) {
    long coefficient = affine_coefficient(value, d);
    if (coefficient && (found >= 0 || ABS(coefficient) != 1))
      return -1;
    found = coefficient ? d : found;
  }
  return isl_aff_dim(value, isl_dim_div) ? -1 : found;
}

bool nest_matmul(const Plan *plan, Nest nest, Matmul *matmul) {
  const Piece *piece = plan_piece(plan, nest.first);
  if (nest.end != nest.first + 1 || piece->depth < nest.level + 3)
    return false;
  int row = sole_iterator(piece->values[nest.level]),
      column = sole_iterator(piece->values[nest.level + 1]);
  return row >= 0 && column >= 0 && matmul_find(piece->statement, row, column, matmul);
}

static isl_stat check_bound(isl_constraint *taken, void *data) {
  g_autoptr(isl_constraint) constraint = taken;
  g_autoptr(isl_aff) function = isl_constraint_get_aff(constraint);
  int level = *(int *)data, sums = 0;
  for (int d = level + 2; d < isl_aff_dim(function, isl_dim_in); d++)
    sums += affine_coefficient(function, d) != 0;
  long row = affine_coefficient(function, level), column = affine_coefficient(function, level + 1);
  bool is_fine =
      sums ? sums == 1 && !row && !column : !row || !column || (ABS(row) == 1 && ABS(column) == 1);
  return is_fine ? isl_stat_ok : isl_stat_error;
}

/* Each operand must be a function of its own loop's counter, and the target of both. */
static bool has_separate_counters(const Piece *piece, int level, const Matmul *matmul) {
  g_autoptr(isl_pw_multi_aff) instance = piece_instance(piece);
  if (isl_pw_multi_aff_n_piece(instance) != 1)
    return false;
  g_autoptr(isl_multi_aff) iterators = affine_tuple_of(instance);
  for (int d = 0; d < piece->statement->depth; d++) {
    g_autoptr(isl_aff) iterator = isl_multi_aff_get_at(iterators, d);
    for (int inner = level; inner < piece->depth; inner++)
      if (isl_aff_involves_dims(iterator, isl_dim_in, inner, 1) &&
          (inner == level       ? d != matmul->row
           : inner == level + 1 ? d != matmul->column
                                : moves_with(matmul->target, d)))
        return false;
  }
  return true;
}

bool nest_is_kernel(const Plan *plan, Nest nest) {
  const Piece *piece = plan_piece(plan, nest.first);
  Matmul matmul;
  if (!nest_matmul(plan, nest, &matmul) || !has_separate_counters(piece, nest.level, &matmul))
    return false;
  for (int level = 0; level < piece->depth; level++)
    if (piece->loops[level]->jam || (level >= nest.level && piece->loops[level]->is_threaded))
      return false;
  g_autoptr(isl_set) points = piece_points(piece);
  if (isl_set_n_basic_set(points) != 1)
    return false;
  g_autoptr(isl_basic_set_list) list = isl_set_get_basic_set_list(points);
  g_autoptr(isl_basic_set) shape =
      isl_basic_set_remove_redundancies(isl_basic_set_list_get_at(list, 0));
  if (isl_basic_set_dim(shape, isl_dim_div) ||
      isl_basic_set_foreach_constraint(shape, check_bound, &nest.level) < 0)
    return false;
  for_each (Dependence, dependence, plan->scop->dependences)
    for (int level = nest.level; level < piece->depth; level++)
      if ((!accesses_coincide(dependence->source, matmul.target) ||
           !accesses_coincide(dependence->sink, matmul.target)) &&
          nest_carries(plan, (Nest){nest.first, nest.end, level}, dependence))
        return false;
  return true;
}
