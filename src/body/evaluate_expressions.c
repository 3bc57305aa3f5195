/* Turns expressions into quantities. A signed operation is taken not to overflow, as C allows. */
#include "body/evaluator.h"

bool has_quantity(const Type *type) { return type->kind <= TYPE_BOOL || type_is_indexable(type); }

static long fresh_number(const Evaluator *evaluator) {
  return g_hash_table_size(evaluator->algebra->known);
}

Quantity *unknown_quantity(Evaluator *evaluator, const Type *type) {
  return quantity_new(evaluator->algebra,
                      (Quantity){QUANTITY_UNKNOWN, .number = fresh_number(evaluator), .type = type,
                                 .loops = evaluator->loops});
}

static Quantity *truth_value(Evaluator *evaluator) {
  Algebra *algebra = evaluator->algebra;
  return quantity_of(algebra, QUANTITY_AT_MOST, unknown_quantity(evaluator, integer_type(1, false)),
                     quantity_constant(algebra, 1));
}

Quantity *input_quantity(Evaluator *evaluator, Node *node, const void *identity, bool is_address) {
  bool is_wide = node->type->kind == TYPE_INTEGER && node->type->bytes == 8;
  Quantity *quantity =
      quantity_new(evaluator->algebra,
                   (Quantity){QUANTITY_INPUT, .number = is_address, .identity = identity,
                              .type = is_wide ? integer_type(8, true) : node->type, .node = node});
  return is_wide ? quantity_wrapped(evaluator->algebra, quantity, node->type) : quantity;
}

Quantity *with_bounds(const State *state, Quantity *quantity) {
  for (const Fact *fact = state->facts; fact && quantity; fact = fact->next)
    if (fact->bounded->plain == quantity->plain)
      return fact->bounded;
  return quantity;
}

Quantity *local_quantity(Evaluator *evaluator, const Local *local) {
  Quantity **value = &evaluator->state.values[local->index];
  if (!*value)
    *value =
        input_quantity(evaluator, make_variable(evaluator->body, &local->variable), local, false);
  return *value;
}

static Quantity *times(Evaluator *evaluator, Quantity *a, long number) {
  return quantity_of(evaluator->algebra, QUANTITY_PRODUCT, a,
                     quantity_constant(evaluator->algebra, number));
}

static Quantity *advanced(Evaluator *evaluator, Node *pointer, Node *count, long sign) {
  Quantity *start = evaluate_node(evaluator, pointer), *steps = evaluate_node(evaluator, count);
  return quantity_of(evaluator->algebra, QUANTITY_SUM, start,
                     times(evaluator, steps, sign * MAX(pointer->type->element->bytes, 1)));
}

static Quantity *address_of(Evaluator *evaluator, Node *cell) {
  switch (cell->kind) {
  case NODE_INDEX:
    return advanced(evaluator, cell->children[0], cell->children[1], 1);
  case NODE_MEMBER:
    return quantity_plus(evaluator->algebra, address_of(evaluator, cell->children[0]), cell->value);
  case NODE_DEREFERENCE:
    return evaluate_node(evaluator, cell->children[0]);
  case NODE_VARIABLE:
    return input_quantity(evaluator, make_address(evaluator->body, cell), cell->variable, true);
  case NODE_LITERAL:
    return input_quantity(evaluator, cell, cell->text, true);
  default:
    return unknown_quantity(evaluator, NULL);
  }
}

static bool may_be_written(Evaluator *evaluator, const Footprint *footprint) {
  const GPtrArray *stores = g_hash_table_lookup(evaluator->written, footprint->object);
  for (guint i = 0; stores && i < stores->len; i++)
    if (footprint->object->is_private ||
        references_may_meet(evaluator->body, stores->pdata[i], &footprint->reference))
      return true;
  return false;
}

Footprint *evaluate_cell(Evaluator *evaluator, Node *cell, Node *size, bool is_write) {
  Footprint *footprint = arena_make(evaluator->body->arena, Footprint);
  footprint->reference = (Reference){evaluator->stmt, cell, size, is_write, evaluator->is_guarded};
  footprint->object = cell_object(evaluator->body, cell);
  footprint->address = address_of(evaluator, cell);
  footprint->size = size ? evaluate_node(evaluator, size)
                         : quantity_constant(evaluator->algebra, cell->type->bytes);
  if (!is_write && !size && has_quantity(cell->type))
    footprint->loaded =
        may_be_written(evaluator, footprint)
            ? unknown_quantity(evaluator, cell->type)
            : quantity_new(evaluator->algebra,
                           (Quantity){QUANTITY_LOAD, .a = footprint->address, .type = cell->type,
                                      .identity = footprint->object, .node = cell});
  if (!evaluator->is_trial)
    g_ptr_array_add(evaluator->evaluation->footprints, footprint);
  return footprint;
}

static Quantity *in_type(Evaluator *evaluator, Quantity *quantity, const Type *type) {
  return type->is_signed && !evaluator->body->source->dialect.signed_overflow_wraps
             ? quantity
             : quantity_wrapped(evaluator->algebra, quantity, type);
}

static Quantity *evaluate_arithmetic(Evaluator *evaluator, const Node *node, Quantity *a,
                                     Quantity *b) {
  Algebra *algebra = evaluator->algebra;
  bool is_shift = b->kind == QUANTITY_CONSTANT && b->number >= 0 && b->number < 60;
  Quantity *power = is_shift ? quantity_constant(algebra, 1L << b->number) : NULL;
  Quantity wanted = {.a = a, .b = b, .type = node->type};
  switch (node->op) {
  case OP_ADD:
    return in_type(evaluator, quantity_of(algebra, QUANTITY_SUM, a, b), node->type);
  case OP_SUBTRACT:
    return in_type(evaluator, quantity_difference(algebra, a, b), node->type);
  case OP_MULTIPLY:
    return in_type(evaluator, quantity_of(algebra, QUANTITY_PRODUCT, a, b), node->type);
  case OP_SHIFT_LEFT:
    return power ? quantity_wrapped(algebra, quantity_of(algebra, QUANTITY_PRODUCT, a, power),
                                    node->type)
                 : NULL;
  case OP_SHIFT_RIGHT:
    wanted.kind = QUANTITY_SHIFTED;
    wanted.b = power;
    return power ? quantity_new(algebra, wanted) : NULL;
  case OP_DIVIDE:
  case OP_REMAINDER:
  case OP_BIT_AND:
    wanted.kind = node->op == OP_DIVIDE      ? QUANTITY_QUOTIENT
                  : node->op == OP_REMAINDER ? QUANTITY_REMAINDER
                                             : QUANTITY_MASKED;
    return quantity_new(algebra, wanted);
  default:
    return NULL;
  }
}

/* Evaluates an operand that runs only if the condition holds, or fails. */
static Quantity *evaluate_under(Evaluator *evaluator, Node *condition, bool holds, Node *node) {
  const Fact *facts = evaluator->state.facts;
  bool was_guarded = evaluator->is_guarded;
  assume_condition(evaluator, condition, holds, NULL);
  evaluator->is_guarded = true;
  Quantity *quantity = evaluate_node(evaluator, node);
  evaluator->state.facts = facts;
  evaluator->is_guarded = was_guarded;
  return quantity;
}

static Quantity *evaluate_binary(Evaluator *evaluator, Node *node) {
  Node *left = node->children[0], *right = node->children[1];
  if (node->type->kind == TYPE_POINTER)
    return advanced(evaluator, left, right, node->op == OP_ADD ? 1 : -1);
  Quantity *a = evaluate_node(evaluator, left);
  bool is_logic = node->op == OP_AND || node->op == OP_OR;
  Quantity *b = is_logic ? evaluate_under(evaluator, left, node->op == OP_AND, right)
                         : evaluate_node(evaluator, right);
  if (is_logic || operator_compares(node->op))
    return truth_value(evaluator);
  return a && b && !type_is_indexable(left->type) ? evaluate_arithmetic(evaluator, node, a, b)
                                                  : NULL;
}

static Quantity *evaluate_choice(Evaluator *evaluator, Node *node) {
  Node *const *child = node->children;
  evaluate_node(evaluator, child[0]);
  Quantity *then = evaluate_under(evaluator, child[0], true, child[1]);
  Quantity *otherwise = evaluate_under(evaluator, child[0], false, child[2]);
  const Fact *facts = evaluator->state.facts;
  g_autoptr(GArray) comparisons = g_array_new(FALSE, FALSE, sizeof(Comparison));
  bool is_whole = assume_condition(evaluator, child[0], true, comparisons);
  evaluator->state.facts = facts;
  return then && otherwise
             ? chosen_quantity(evaluator, is_whole ? comparisons : NULL, then, otherwise)
             : NULL;
}

static Quantity *evaluate_conversion(Evaluator *evaluator, const Node *node, Quantity *operand) {
  const Type *from = node->children[0]->type, *to = node->type;
  if (to->kind == TYPE_BOOL)
    return truth_value(evaluator);
  if (!operand || !has_quantity(to) || to->kind == TYPE_POINTER)
    return operand;
  bool widens = from->kind <= TYPE_BOOL &&
                (from->is_signed == to->is_signed ? to->bytes >= from->bytes
                                                  : to->is_signed && to->bytes > from->bytes);
  return widens ? operand : quantity_wrapped(evaluator->algebra, operand, to);
}

static Quantity *evaluate_bare(Evaluator *evaluator, Node *node) {
  gint64 number;
  if (node_integer(node, &number))
    return quantity_wrapped(evaluator->algebra, quantity_constant(evaluator->algebra, number),
                            node->type);
  if (node_scalar(node))
    return has_quantity(node->type) ? local_quantity(evaluator, node_local(node)) : NULL;
  if (node->type->kind == TYPE_ARRAY)
    return address_of(evaluator, node);
  if (node_is_memory(node))
    return evaluate_cell(evaluator, node, NULL, false)->loaded;
  if (node->kind == NODE_ADDRESS)
    return address_of(evaluator, node->children[0]);
  if (node->kind == NODE_BINARY)
    return evaluate_binary(evaluator, node);
  if (node->kind == NODE_CONDITIONAL)
    return evaluate_choice(evaluator, node);
  Quantity *operand = NULL;
  for (int i = 0; i < node->child_count; i++)
    operand = evaluate_node(evaluator, node->children[i]);
  if (node->kind == NODE_CAST)
    return evaluate_conversion(evaluator, node, operand);
  if (node->op == OP_NOT)
    return truth_value(evaluator);
  if (operand && node_means(node, MEANS_ABSOLUTE) &&
      !evaluator->body->source->dialect.signed_overflow_wraps) {
    Quantity *size =
        quantity_of(evaluator->algebra, QUANTITY_GREATER, operand, times(evaluator, operand, -1));
    return quantity_of(evaluator->algebra, QUANTITY_AT_LEAST, size,
                       quantity_constant(evaluator->algebra, 0));
  }
  return operand && node->op == OP_MINUS
             ? in_type(evaluator, times(evaluator, operand, -1), node->type)
             : NULL;
}

Quantity *evaluate_node(Evaluator *evaluator, Node *node) {
  Quantity *quantity = evaluate_bare(evaluator, node);
  if (!has_quantity(node->type))
    return NULL;
  if (!quantity || quantity->size > MAX_QUANTITY_SIZE)
    return unknown_quantity(evaluator, node->type);
  return with_bounds(&evaluator->state, quantity);
}

static void add_fact(Evaluator *evaluator, QuantityKind kind, Quantity *subject, Quantity *bound) {
  if (!subject->loops)
    return;
  Fact *fact = arena_make(evaluator->body->arena, Fact);
  *fact = (Fact){quantity_of(evaluator->algebra, kind, subject, bound), evaluator->state.facts};
  evaluator->state.facts = fact;
}

static Comparison comparison_of(Evaluator *evaluator, Node *node, bool holds) {
  static const Operator opposites[] = {
      [OP_LESS] = OP_GREATER_EQUAL, [OP_GREATER] = OP_LESS_EQUAL, [OP_LESS_EQUAL] = OP_GREATER,
      [OP_GREATER_EQUAL] = OP_LESS, [OP_EQUAL] = OP_NOT_EQUAL,    [OP_NOT_EQUAL] = OP_EQUAL};
  bool was_trial = evaluator->is_trial, compares = operator_compares(node->op);
  evaluator->is_trial = true;
  Node *left = compares ? node->children[0] : node;
  Quantity *a = evaluate_node(evaluator, left);
  Quantity *b = compares ? evaluate_node(evaluator, node->children[1])
                         : quantity_constant(evaluator->algebra, 0);
  evaluator->is_trial = was_trial;
  Operator op = compares ? node->op : OP_NOT_EQUAL;
  op = holds ? op : opposites[op];
  if (op == OP_GREATER || op == OP_GREATER_EQUAL)
    return (Comparison){b, a, op == OP_GREATER ? OP_LESS : OP_LESS_EQUAL, left->type};
  return (Comparison){a, b, op, left->type};
}

bool assume_condition(Evaluator *evaluator, Node *condition, bool holds, GArray *found) {
  if (condition->op == OP_NOT)
    return assume_condition(evaluator, condition->children[0], !holds, found);
  if (condition->op == OP_AND || condition->op == OP_OR) {
    if (holds != (condition->op == OP_AND))
      return false;
    bool is_whole = assume_condition(evaluator, condition->children[0], holds, found);
    return assume_condition(evaluator, condition->children[1], holds, found) && is_whole;
  }
  Comparison known = comparison_of(evaluator, condition, holds);
  if (!known.a || !known.b)
    return false;
  if (known.op == OP_NOT_EQUAL) {
    add_fact(evaluator, QUANTITY_EXCEPT, known.a, known.b);
  } else if (known.op != OP_EQUAL) {
    long gap = known.op == OP_LESS;
    add_fact(evaluator, QUANTITY_AT_MOST, known.a,
             quantity_plus(evaluator->algebra, known.b, -gap));
    add_fact(evaluator, QUANTITY_AT_LEAST, known.b,
             quantity_plus(evaluator->algebra, known.a, gap));
  }
  if (found)
    g_array_append_val(found, known);
  return true;
}

Quantity *chosen_quantity(Evaluator *evaluator, const GArray *comparisons, Quantity *then,
                          Quantity *otherwise) {
  if (then->plain == otherwise->plain)
    return then == otherwise ? then : then->plain;
  const Comparison *test =
      comparisons && comparisons->len == 1 ? (Comparison *)comparisons->data : NULL;
  if (test && (test->op == OP_LESS || test->op == OP_LESS_EQUAL) &&
      (test->type->is_signed || test->type->bytes < 8)) {
    if (test->a->plain == then->plain && test->b->plain == otherwise->plain)
      return quantity_of(evaluator->algebra, QUANTITY_LESSER, test->a, test->b);
    if (test->b->plain == then->plain && test->a->plain == otherwise->plain)
      return quantity_of(evaluator->algebra, QUANTITY_GREATER, test->a, test->b);
  }
  return quantity_new(evaluator->algebra,
                      (Quantity){QUANTITY_EITHER, then, otherwise, fresh_number(evaluator),
                                 .loops = evaluator->loops});
}
