/* Lowers expressions: their side effects become statements. Floating-point expressions keep their
   shape, since a compiler may fuse within one. */
#include "body/lowering.h"
#include "model/rounding.h"

/* Makes the calls that may set errno at once. Products stay in the expression, to be fused. */
static Node *with_calls_made(Lowering *lowering, Node *value) {
  if (!node_errors(value))
    return value;
  if (value->kind == NODE_CALL || node_guards(value, NULL))
    return temporary(lowering, "operand", value->type, value);
  Node **children = g_newa(Node *, value->child_count);
  for (int i = 0; i < value->child_count; i++)
    children[i] = with_calls_made(lowering, value->children[i]);
  return node_with_children(lowering->body, value, children);
}

static int operand_at(const Lowering *lowering, const Operands *operands, int turn) {
  bool is_reversed =
      operands->order == ORDER_OF_ARGUMENTS && lowering->body->source->dialect.reverses_arguments;
  return is_reversed ? operands->origin->child_count - 1 - turn : turn;
}

/* Where calls in two operands fail in different ways, errno tells their order. Nothing later knows
   that of arguments, and the statements of one operand come before the values of all. */
static void order_failures(Lowering *lowering, const Operands *operands, Node **values) {
  bool are_arguments = operands->order == ORDER_OF_ARGUMENTS;
  unsigned later = 0;
  for (int turn = operands->origin->child_count; turn--;) {
    int i = operand_at(lowering, operands, turn);
    lowering->list = operands->effects->pdata[turn];
    unsigned own = are_arguments || lowering->list->len || later
                       ? node_errors(operands->origin->children[i])
                       : 0;
    if (own && later && (own | later) == ERRNO_EITHER) {
      values[i] = with_calls_made(lowering, values[i]);
      lowering->body->orders_arguments |= are_arguments;
    }
    later |= own;
  }
}

Node **lower_operands(Lowering *lowering, const Node *node, OperandOrder order) {
  Body *body = lowering->body;
  int count = node->child_count;
  Node **values = arena_keep(body->arena, g_new0(Node *, count + 1), g_free);
  Operands *operands = arena_make(body->arena, Operands);
  *operands = (Operands){node, order, arena_list(body->arena), arena_list(body->arena)};
  GPtrArray *outer = lowering->list;
  guint before = outer->len;
  for (int turn = 0; turn < count; turn++) {
    int i = operand_at(lowering, operands, turn);
    lowering->list = arena_list(body->arena);
    values[i] = lower_value(lowering, node->children[i]);
    bool is_target = node->kind == NODE_ASSIGN && node->op == OP_NONE && i == 0;
    g_ptr_array_add(operands->values, !is_target              ? values[i]
                                      : node_local(values[i]) ? NULL
                                                              : make_address(body, values[i]));
    g_ptr_array_add(operands->effects, lowering->list);
  }
  if (count > 1 && !body->obstacle && !body->source->dialect.fast_math)
    order_failures(lowering, operands, values);
  for_each (GPtrArray, effects, operands->effects)
    g_ptr_array_extend(outer, effects, NULL, NULL);
  lowering->list = outer;
  if (count > 1 && outer->len > before)
    g_ptr_array_add(lowering->operands, operands);
  return values;
}

static bool may_be_negated(const Node *node) {
  if (node->kind == NODE_CALL)
    return false;
  bool found = node->op == OP_MINUS || node->op == OP_SUBTRACT || node->kind == NODE_CONSTANT ||
               (node->kind == NODE_VARIABLE && node->variable->type->is_const);
  for (int i = 0; i < node->child_count; i++)
    found |= may_be_negated(node->children[i]);
  return found;
}

/* gcc turns -f() + g() into g() - f(), and rearranges integers freely. */
static OperandOrder order_of_operator(const Lowering *lowering, const Node *node) {
  bool is_sum = node->op == OP_ADD || node->op == OP_SUBTRACT;
  return node->type->kind == TYPE_FLOATING && !lowering->body->source->dialect.fast_math &&
                 !(is_sum && may_be_negated(node->children[0]))
             ? ORDER_OF_TEXT
             : ORDER_UNKNOWN;
}

static Node *scaled(Lowering *lowering, const Node *pointer, Node *count) {
  Node *size = row_size(lowering, pointer);
  Body *body = lowering->body;
  return size ? make_binary(body, OP_MULTIPLY, size->type, make_cast(body, size->type, count), size)
              : count;
}

static Node *lower_index(Lowering *lowering, const Node *node) {
  Body *body = lowering->body;
  Node **operands = lower_operands(lowering, node, ORDER_UNKNOWN);
  if (body->obstacle || !type_is_indexable(operands[0]->type))
    return refuse(lowering, node, "it uses vector types");
  if (!row_size(lowering, node->children[0]))
    return make_index(body, operands[0], operands[1]);
  return make_binary(body, OP_ADD, operands[0]->type, operands[0],
                     scaled(lowering, node->children[0], operands[1]));
}

/* Lowers a value that may not be evaluated. */
static Node *lower_aside(Lowering *lowering, const Node *node, GPtrArray *list, bool is_used) {
  GPtrArray *outer = lowering->list;
  lowering->list = list;
  Node *value = is_used ? lower_value(lowering, node) : NULL;
  if (!is_used)
    lower_effects(lowering, node);
  lowering->list = outer;
  return value;
}

static void store_aside(Lowering *lowering, GPtrArray *list, Node *target, Node *value) {
  GPtrArray *outer = lowering->list;
  lowering->list = list;
  store(lowering, target, value);
  lowering->list = outer;
}

static Node *lower_logic(Lowering *lowering, const Node *node) {
  Body *body = lowering->body;
  Node *left = lower_value(lowering, node->children[0]);
  GPtrArray *effects = arena_list(body->arena);
  Node *right = lower_aside(lowering, node->children[1], effects, true);
  if (!effects->len)
    return make_binary(body, node->op, node->type, left, right);
  Node *result =
      temporary(lowering, "holds", node->type, make_integer(body, node->type, node->op == OP_OR));
  store_aside(lowering, effects, result, make_not(body, make_not(body, right)));
  Stmt *test = emit(lowering, STMT_IF);
  test->value = node->op == OP_AND ? left : make_not(body, left);
  test->body = effects;
  return result;
}

static Node *lower_choice(Lowering *lowering, const Node *node, bool is_used) {
  Body *body = lowering->body;
  Stmt *test = stmt_new(body, STMT_IF, lowering->origin);
  test->value = lower_value(lowering, node->children[0]);
  Node *then = lower_aside(lowering, node->children[1], test->body, is_used);
  bool fails = !is_used && never_returns(node->children[2]);
  Node *otherwise = fails ? NULL : lower_aside(lowering, node->children[2], test->other, is_used);
  if (fails) {
    g_ptr_array_add(test->other, stmt_new(body, STMT_BAIL, node));
    g_ptr_array_add(lowering->bailed, node->children[2]);
  }
  const Type *type = is_used ? lowered_type(lowering, node, node->type) : NULL;
  if (is_used && !test->body->len && !test->other->len && type_is_scalar(type))
    return make_choice(body, type, test->value, with_named_type(lowering, then),
                       with_named_type(lowering, otherwise));
  Node *result = is_used ? temporary(lowering, "chosen", type, NULL) : NULL;
  if (is_used) {
    store_aside(lowering, test->body, result, then);
    store_aside(lowering, test->other, result, otherwise);
  }
  g_ptr_array_add(lowering->list, test);
  return result;
}

static Node *lower_binary(Lowering *lowering, const Node *node) {
  if (node->op == OP_AND || node->op == OP_OR)
    return lower_logic(lowering, node);
  if (node->op == OP_COMMA) {
    lower_effects(lowering, node->children[0]);
    return lower_value(lowering, node->children[1]);
  }
  Node **operands = lower_operands(lowering, node, order_of_operator(lowering, node));
  if (node->type->kind == TYPE_POINTER && type_is_indexable(node->children[0]->type))
    operands[1] = scaled(lowering, node->children[0], operands[1]);
  else if (row_size(lowering, node->children[1]))
    return refuse(lowering, node, "it computes with pointers to rows of varying length");
  return make_binary(lowering->body, node->op, lowered_type(lowering, node, node->type),
                     with_named_type(lowering, operands[0]),
                     with_named_type(lowering, operands[1]));
}

static const Type *promoted(const Type *type) {
  return type->kind <= TYPE_BOOL && type->bytes < 4 ? integer_type(4, true) : type;
}

/* What `target op= value` stores. The value has the type of the computation already. */
static Node *updated(Lowering *lowering, const Node *node, Node *target, Node *value) {
  Body *body = lowering->body;
  const Type *type = target->type;
  if (type->kind == TYPE_POINTER)
    return make_binary(body, node->op, type, target, scaled(lowering, node->children[0], value));
  if (type->kind == TYPE_COMPLEX || value->type->kind == TYPE_COMPLEX)
    return type->kind == TYPE_COMPLEX &&
                   value->type->bytes * (value->type->kind == TYPE_COMPLEX ? 1 : 2) <= type->bytes
               ? make_binary(body, node->op, type, target, value)
               : refuse(lowering, node, "it mixes complex types");
  bool shifts = node->op == OP_SHIFT_LEFT || node->op == OP_SHIFT_RIGHT;
  const Type *wide = shifts ? promoted(type) : value->type;
  return make_cast(body, type,
                   make_binary(body, node->op, wide, make_cast(body, wide, target), value));
}

static Node *lower_assignment(Lowering *lowering, const Node *node, bool is_used) {
  Body *body = lowering->body;
  Node **operands = lower_operands(lowering, node, ORDER_UNKNOWN);
  Node *target = operands[0], *value = operands[1];
  if (body->obstacle)
    return target;
  if (node->kind == NODE_INCREMENT && target->type->kind == TYPE_COMPLEX)
    return refuse(lowering, node, "it increments a complex number");
  if (node->kind == NODE_INCREMENT) {
    Node *one = make_integer(body, integer_type(4, true), 1);
    value = target->type->kind == TYPE_POINTER ? one : make_cast(body, promoted(target->type), one);
  }
  if (node == lowering->postponed)
    return node->is_postfix ? target : updated(lowering, node, target, value);
  if (is_used && node->is_postfix) {
    Node *old = temporary(lowering, "old", target->type, target);
    store(lowering, target, updated(lowering, node, target, value));
    return old;
  }
  if (node->op != OP_NONE)
    value = updated(lowering, node, target, value);
  bool is_only_copied = node->parent->kind == NODE_ASSIGN && node->parent->op == OP_NONE;
  if (is_used && !is_only_copied && expression_is_product(value))
    return refuse(lowering, node, "it uses the value of an assignment of a product");
  if (is_used && !node_local(target))
    value = temporary(lowering, "assigned", target->type, value);
  store(lowering, target, value);
  return is_used && node_local(target) ? temporary(lowering, "assigned", target->type, target)
                                       : value;
}

static Node *lower_constant(Lowering *lowering, const Node *node) {
  const Type *type = lowered_type(lowering, node, node->type);
  if (type->kind <= TYPE_BOOL)
    return make_integer(lowering->body, type, node->value);
  if (node->kind == NODE_CONSTANT && !source_constant_lasts(lowering->body->source, node))
    return refuse(lowering, node, "`%s` does not mean the same throughout the file", node->text);
  Node *literal = make_node(lowering->body, NODE_LITERAL, type, 0, NULL);
  literal->text = node->text;
  return literal;
}

static Node *lower_statements(Lowering *lowering, const Node *block, bool is_used) {
  for (int i = 0; i + is_used < block->child_count; i++)
    lower_statement(lowering, block->children[i]);
  if (!is_used)
    return NULL;
  Node *value = lower_value(lowering, block->children[block->child_count - 1]);
  return temporary(lowering, "value", value->type, value);
}

/* One in a loop's condition or step is the same object each time round. */
static bool may_read_itself(const Node *literal) {
  const Node *whole = literal;
  while (!node_is_statement(whole->parent))
    whole = whole->parent;
  bool is_repeated = whole->parent->kind == NODE_LOOP
                         ? whole->position == LOOP_CONDITION || whole->position == LOOP_STEP
                         : node_is_loop(whole->parent);
  return is_repeated &&
         (literal->type->kind == TYPE_ARRAY || literal->parent->kind == NODE_ADDRESS ||
          literal->parent->kind == NODE_MEMBER);
}

static Node *lower_construct(Lowering *lowering, const Node *node) {
  switch (node->construct) {
  case CONSTRUCT_SIZE:
    return make_integer(lowering->body, node->type, node->value);
  case CONSTRUCT_STATEMENTS:
    return lower_statements(lowering, node->children[0], true);
  case CONSTRUCT_POINTER_CALL:
    return lower_pointer_call(lowering, node, true);
  case CONSTRUCT_STRING: {
    Node *string = make_node(lowering->body, NODE_LITERAL, node->type, 0, NULL);
    string->text = node->spelling;
    string->function = (Function *)node_function(node);
    return string;
  }
  case CONSTRUCT_COMPOUND_LITERAL: {
    if (may_read_itself(node))
      return refuse(lowering, node, "a loop's header points to a literal that it fills again");
    Node *literal = temporary(lowering, "literal", lowered_type(lowering, node, node->type), NULL);
    initialize(lowering, literal, node->children[node->child_count - 1]);
    return literal;
  }
  default:
    return refuse(lowering, node, "it contains %s", node->text);
  }
}

static Node *lower_bare(Lowering *lowering, const Node *node) {
  Body *body = lowering->body;
  Node *operand = NULL;
  if (is_function_address(node))
    return lower_function_address(lowering, node);
  if (node->kind == NODE_DEREFERENCE || node->kind == NODE_ADDRESS || node->kind == NODE_UNARY ||
      node->kind == NODE_CAST)
    operand = lower_value(lowering, node->children[0]);
  if (body->obstacle)
    return operand;
  switch (node->kind) {
  case NODE_LITERAL:
  case NODE_CONSTANT:
    return lower_constant(lowering, node);
  case NODE_VARIABLE:
    return lower_variable(lowering, node);
  case NODE_INDEX:
    return lower_index(lowering, node);
  case NODE_MEMBER:
    return lower_member(lowering, node);
  case NODE_DEREFERENCE:
    return row_size(lowering, node->children[0]) ? operand : make_dereference(body, operand);
  case NODE_ADDRESS:
    if (node->children[0]->type->varying)
      return operand;
    return node_is_memory(operand) || node_local(operand)
               ? make_address(body, operand)
               : refuse(lowering, node, "it takes the address of a constant");
  case NODE_UNARY:
    return make_unary(body, node->op, lowered_type(lowering, node, node->type), operand);
  case NODE_CAST:
    return make_cast(body, lowered_type(lowering, node, node->type), operand);
  case NODE_BINARY:
    return lower_binary(lowering, node);
  case NODE_ASSIGN:
  case NODE_INCREMENT:
    return lower_assignment(lowering, node, true);
  case NODE_CONDITIONAL:
    return lower_choice(lowering, node, true);
  case NODE_CALL:
    return lower_call(lowering, node, true);
  case NODE_OPAQUE:
    return lower_construct(lowering, node);
  default:
    return NULL;
  }
}

Node *lower_value(Lowering *lowering, const Node *node) {
  if (node->type->is_volatile)
    return refuse(lowering, node, "it uses volatile or atomic memory");
  if (node->type->kind == TYPE_OTHER && node->kind != NODE_OPAQUE)
    return refuse(lowering, node, "it uses a type that is not modelled");
  Node *value = is_over_budget(lowering, node) ? NULL : lower_bare(lowering, node);
  return value && !lowering->body->obstacle ? value : refuse(lowering, node, "it is not plain C");
}

void lower_effects(Lowering *lowering, const Node *node) {
  if (is_over_budget(lowering, node) || node->construct == CONSTRUCT_DECLARATION)
    return;
  if (node->kind == NODE_ASSIGN || node->kind == NODE_INCREMENT) {
    lower_assignment(lowering, node, false);
  } else if (node->kind == NODE_CALL) {
    lower_call(lowering, node, false);
  } else if (node->construct == CONSTRUCT_POINTER_CALL) {
    lower_pointer_call(lowering, node, false);
  } else if (node->kind == NODE_CONDITIONAL) {
    lower_choice(lowering, node, false);
  } else if (node->construct == CONSTRUCT_STATEMENTS) {
    lower_statements(lowering, node->children[0], false);
  } else if (node->kind == NODE_CAST || (node->kind == NODE_BINARY && node->op == OP_COMMA)) {
    for (int i = 0; i < node->child_count; i++)
      lower_effects(lowering, node->children[i]);
  } else {
    Node *value = lower_value(lowering, node);
    if (value->child_count && type_is_scalar(value->type))
      temporary(lowering, "unused", value->type, value);
  }
}
