/* Evaluates an expression: records its accesses and works out what is known of its value. */
#include "model/builder.h"

static bool is_in_generated_text(const Builder *builder) {
  return builder->statement && !builder->call && !builder->is_dry_run;
}

/* A variable that a box assigns has a declaration in it, and is printed by name. */
static bool is_printed_by_name(const Builder *builder, const Variable *variable) {
  return lives_in_statement(builder, variable) || g_hash_table_contains(builder->copied, variable);
}

void bind_value(Builder *builder, const Node *node, Value value) {
  if (!is_in_generated_text(builder) || !value_is_known(value))
    return;
  if (!node->type->spelling && !value.place)
    obstruct(builder, node, "the type of `%s` has no name", text_of(builder, node));
  Binding *binding = arena_make(builder->arena, Binding);
  binding->value = value_over_loops(builder, value, builder->statement->depth);
  g_hash_table_insert(builder->statement->bindings, (void *)node, binding);
}

static Value evaluate_variable(Builder *builder, const Node *node) {
  Value value = variable_read(builder, node->variable);
  if (!is_printed_by_name(builder, node->variable))
    bind_value(builder, node, value);
  return value;
}

const Polynomial *as_offset(Builder *builder, const Polynomial *number, const Type *type) {
  static const Type offset = {.kind = TYPE_INTEGER, .bytes = 8, .is_portable = true};
  return convert_integer(builder, number, type, &offset);
}

static Value combine(Builder *builder, const Node *node, Value a, Value b) {
  const Type *left = node->children[0]->type;
  const Type *right = node->kind == NODE_INCREMENT ? NULL : node->children[1]->type;
  long sign = node->op == OP_SUBTRACT ? -1 : 1;
  if (type_is_indexable(left) && right && type_is_indexable(right))
    return (Value){pointer_distance(builder, node, a, b), NULL};
  if (type_is_indexable(left))
    return value_shifted(builder, a, right ? as_offset(builder, b.number, right) : b.number, sign);
  if (right && type_is_indexable(right))
    return value_shifted(builder, b, as_offset(builder, a.number, left), 1);
  if (node->kind == NODE_BINARY)
    return (Value){apply_operator(builder, node->op, a.number, b.number, node->type, node), NULL};
  /* x op= y computes in y's type, but a shift in x's own, promoted. */
  bool shifts = node->op == OP_SHIFT_LEFT || node->op == OP_SHIFT_RIGHT;
  if (!right || shifts)
    return (Value){left->bytes >= 4 || !right
                       ? apply_operator(builder, node->op, a.number, b.number, left, node)
                       : NULL,
                   NULL};
  const Polynomial *widened = convert_integer(builder, a.number, left, right);
  const Polynomial *result = apply_operator(builder, node->op, widened, b.number, right, node);
  return (Value){convert_integer(builder, result, right, left), NULL};
}

static Value assign_followed(Builder *builder, const Node *node) {
  Variable *variable = node->children[0]->variable;
  guint accesses = builder->statement ? builder->statement->accesses->len : 0;
  Value value = node->kind == NODE_INCREMENT ? (Value){polynomial_constant(builder, 1), NULL}
                                             : evaluate(builder, node->children[1], true);
  Value old = {0};
  if (node->op != OP_NONE) {
    old = variable_read(builder, variable);
    value = combine(builder, node, old, value);
  }
  /* The assignment is not printed, so what it holds must not write anything. */
  for (guint i = accesses; builder->statement && i < builder->statement->accesses->len; i++)
    if (((Access *)builder->statement->accesses->pdata[i])->is_write && !is_summarising(builder))
      widen(builder, builder->widenings->in_memory, variable);
  variable_write(builder, variable, value, node);
  Value result = node->is_postfix ? old : value;
  if (!is_printed_by_name(builder, variable))
    bind_value(builder, node, result);
  return result;
}

static Value evaluate_assignment(Builder *builder, const Node *node) {
  const Node *target = node->children[0];
  if (target->kind == NODE_VARIABLE && is_followed(builder, target->variable))
    return assign_followed(builder, node);
  if (node->kind == NODE_ASSIGN)
    evaluate(builder, node->children[1], false);
  const Place *place = place_of(builder, target);
  if (place && node->op != OP_NONE)
    record_access(builder, target, place, false);
  if (place)
    record_access(builder, target, place, true);
  return (Value){0};
}

static Truth evaluate_logic(Builder *builder, const Node *node) {
  bool is_and = node->op == OP_AND;
  Truth left = evaluate_truth(builder, node->children[0]);
  Branch branch = branch_enter(builder, is_and ? left.may_hold : left.may_fail, left.is_exact);
  /* In a loop's condition, the right side is reached in iterations not yet known. */
  builder->is_uncertain |= builder->deferred != NULL;
  Truth right = evaluate_truth(builder, node->children[1]);
  branch_leave(builder, &branch);
  bool is_exact = left.is_exact && right.is_exact;
  if (is_and)
    return (Truth){both(builder, left.may_hold, right.may_hold),
                   either(builder, left.may_fail, both(builder, left.may_hold, right.may_fail)),
                   is_exact};
  return (Truth){either(builder, left.may_hold, both(builder, left.may_fail, right.may_hold)),
                 both(builder, left.may_fail, right.may_fail), is_exact};
}

Truth evaluate_truth(Builder *builder, const Node *node) {
  if (node->kind == NODE_UNARY && node->op == OP_NOT) {
    Truth operand = evaluate_truth(builder, node->children[0]);
    return (Truth){operand.may_fail, operand.may_hold, operand.is_exact};
  }
  if (node->kind == NODE_BINARY && (node->op == OP_AND || node->op == OP_OR))
    return evaluate_logic(builder, node);
  if (node->kind != NODE_BINARY || !operator_compares(node->op))
    return compare(builder, node, evaluate(builder, node, true),
                   (Value){polynomial_constant(builder, 0), NULL});
  Value left = evaluate(builder, node->children[0], true);
  Value right = evaluate(builder, node->children[1], left.number || left.place);
  return compare(builder, node, left, right);
}

static Value evaluate_under(Builder *builder, const Node *node, isl_set *where, bool is_exact,
                            bool wanted) {
  Branch branch = branch_enter(builder, where, is_exact);
  builder->is_uncertain |= builder->deferred != NULL;
  Value value = evaluate(builder, node, wanted);
  branch_leave(builder, &branch);
  return value;
}

static Value evaluate_conditional(Builder *builder, const Node *node, bool wanted) {
  Truth truth = evaluate_truth(builder, node->children[0]);
  wanted &= truth.is_exact;
  Value then = evaluate_under(builder, node->children[1], truth.may_hold, truth.is_exact, wanted);
  Value other = evaluate_under(builder, node->children[2], truth.may_fail, truth.is_exact, wanted);
  if (!wanted)
    return (Value){0};
  return (Value){polynomial_simplify(builder, polynomial_choose(builder, truth.may_hold,
                                                                then.number, other.number)),
                 NULL};
}

static Value evaluate_test(Builder *builder, const Node *node, bool wanted) {
  Truth truth = evaluate_truth(builder, node);
  if (!wanted || !truth.is_exact)
    return (Value){0};
  return (Value){polynomial_choose(builder, truth.may_hold, polynomial_constant(builder, 1),
                                   polynomial_constant(builder, 0)),
                 NULL};
}

static Value evaluate_binary(Builder *builder, const Node *node, bool wanted) {
  if (node->op == OP_AND || node->op == OP_OR || (wanted && operator_compares(node->op)))
    return evaluate_test(builder, node, wanted);
  if (node->op == OP_COMMA) {
    evaluate(builder, node->children[0], false);
    return evaluate(builder, node->children[1], wanted);
  }
  note_folded_product(builder, node);
  bool is_pointer = type_is_indexable(node->type);
  wanted = is_pointer || (wanted && node->type->kind == TYPE_INTEGER);
  Value left = evaluate(builder, node->children[0], wanted);
  Value right =
      evaluate(builder, node->children[1], is_pointer || (wanted && (left.number || left.place)));
  return wanted ? combine(builder, node, left, right) : (Value){0};
}

static Value evaluate_unary(Builder *builder, const Node *node, bool wanted) {
  if (node->op == OP_NOT && wanted)
    return evaluate_test(builder, node, wanted);
  const Polynomial *operand = evaluate(builder, node->children[0], wanted).number;
  if (!operand || !wanted)
    return (Value){0};
  const Polynomial *origin = polynomial_constant(builder, node->op == OP_COMPLEMENT ? -1 : 0);
  return (Value){polynomial_add(builder, origin, operand, node->op == OP_PLUS ? 1 : -1), NULL};
}

static Value evaluate_cast(Builder *builder, const Node *node, bool wanted) {
  const Type *from = node->children[0]->type, *to = node->type;
  if (!node->is_implicit && !to->spelling)
    obstruct(builder, node, "it casts to a type that has no name outside the loop");
  Value value = evaluate(builder, node->children[0], wanted && to->kind == TYPE_INTEGER);
  if (!type_is_indexable(to))
    return (Value){wanted ? convert_integer(builder, value.number, from, to) : NULL, NULL};
  bool keeps_target = type_is_indexable(from) && type_equal(from->element, to->element) &&
                      (!from->element->is_const || to->element->is_const);
  keeps_target |= node->is_implicit && have_same_varying_rows(from, to);
  return keeps_target ? value : (Value){0};
}

static bool is_lvalue(const Node *node) {
  while (node->kind == NODE_MEMBER)
    node = node->children[0];
  return node->kind == NODE_VARIABLE || node->kind == NODE_INDEX || node->kind == NODE_DEREFERENCE;
}

static Value evaluate_object(Builder *builder, const Node *node, bool wanted) {
  if (node->kind == NODE_VARIABLE && is_followed(builder, node->variable))
    return evaluate_variable(builder, node);
  if (!is_lvalue(node)) {
    evaluate(builder, node->children[0], false);
    return (Value){0};
  }
  const Place *place = place_of(builder, node);
  if (!place)
    return (Value){0};
  if (node->type->kind != TYPE_ARRAY)
    return place_load(builder, node, place, wanted);
  return pointer_to_first(builder, place, node->type);
}

Value evaluate(Builder *builder, const Node *node, bool wanted) {
  if (is_obstructed(builder))
    return (Value){0};
  wanted &= node->type->kind == TYPE_INTEGER;
  switch (node->kind) {
  case NODE_LITERAL:
  case NODE_CONSTANT:
    return (Value){wanted ? constant_value(builder, node) : NULL, NULL};
  case NODE_VARIABLE:
  case NODE_INDEX:
  case NODE_MEMBER:
  case NODE_DEREFERENCE:
    return evaluate_object(builder, node, wanted);
  case NODE_ADDRESS:
    return (Value){NULL, place_of(builder, node->children[0])};
  case NODE_UNARY:
    return evaluate_unary(builder, node, wanted);
  case NODE_BINARY:
    return evaluate_binary(builder, node, wanted);
  case NODE_ASSIGN:
  case NODE_INCREMENT:
    return evaluate_assignment(builder, node);
  case NODE_CONDITIONAL:
    return evaluate_conditional(builder, node, wanted);
  case NODE_CALL:
    return evaluate_call(builder, node, wanted);
  case NODE_CAST:
    return evaluate_cast(builder, node, wanted);
  case NODE_LIST:
    for (int i = 0; i < node->child_count; i++)
      evaluate(builder, node->children[i], false);
    return (Value){0};
  default:
    obstruct(builder, node, "it contains %s", node->text ? node->text : "a statement");
    return (Value){0};
  }
}

/* It may be in a helper that another condition calls. */
Truth evaluate_header(Builder *builder, const Node *node, bool *has_effects) {
  bool had_effects = builder->header_has_effects;
  builder->header_has_effects = false;
  Truth truth = evaluate_truth(builder, node);
  *has_effects = builder->header_has_effects;
  builder->header_has_effects |= had_effects;
  return truth;
}
