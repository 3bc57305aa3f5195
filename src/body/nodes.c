/* Makes the expressions of a Body, and folds those of constant integers. */
#include "body/body.h"
#include "support/intern.h"

const Type *integer_type(long bytes, bool is_signed) {
#define INTEGER(name, size, sign)                                                                  \
  {.kind = TYPE_INTEGER,                                                                           \
   .spelling = name,                                                                               \
   .qualified = name,                                                                              \
   .bytes = size,                                                                                  \
   .is_signed = sign,                                                                              \
   .is_portable = true}
  static const Type types[][2] = {
      {INTEGER("unsigned char", 1, false), INTEGER("signed char", 1, true)},
      {INTEGER("unsigned short", 2, false), INTEGER("short", 2, true)},
      {INTEGER("unsigned int", 4, false), INTEGER("int", 4, true)},
      {INTEGER("unsigned long", 8, false), INTEGER("long", 8, true)}};
#undef INTEGER
  return &types[g_bit_nth_msf((gulong)bytes, -1)][is_signed];
}

const Type *aliasing_type(long bytes) {
  static const Type types[] = {
      {TYPE_INTEGER, "LW_ANY_16", "LW_ANY_16", .bytes = 2, .is_portable = true},
      {TYPE_INTEGER, "LW_ANY_32", "LW_ANY_32", .bytes = 4, .is_portable = true}};
  return &types[bytes == 4];
}

bool type_may_alias(const Type *type) { return type == aliasing_type(type->bytes); }

const Type *pointer_type(Body *body, const Type *element) {
  Type *type = arena_make(body->arena, Type);
  *type = (Type){.kind = TYPE_POINTER, .bytes = sizeof(void *), .element = element};
  if (element->spelling)
    type->spelling = type->qualified =
        arena_printf(body->arena, strpbrk(element->spelling, "[(") ? "__typeof__(%s) *" : "%s *",
                     element->spelling);
  return type;
}

const Type *array_type(Body *body, const Type *element, long length) {
  Type *type = arena_make(body->arena, Type);
  *type =
      (Type){TYPE_ARRAY, .bytes = element->bytes * length, .length = length, .element = element};
  type->spelling = type->qualified = arena_printf(
      body->arena, strpbrk(element->spelling, "[(") ? "__typeof__(%s)[%ld]" : "%s[%ld]",
      element->spelling, length);
  return type;
}

bool type_is_scalar(const Type *type) {
  return type_is_arithmetic(type) || type->kind == TYPE_POINTER;
}

Local *local_new(Body *body, const char *name, const Type *type) {
  Local *local = arena_make(body->arena, Local);
  *local = (Local){.variable = {.name = intern(name), .type = type, .storage = STORAGE_LOCAL},
                   .index = (int)body->locals->len,
                   .in_memory = !type_is_scalar(type),
                   .definitions = arena_list(body->arena)};
  g_ptr_array_add(body->locals, local);
  return local;
}

Local *node_local(const Node *node) {
  return node && node->kind == NODE_VARIABLE && node->variable->storage == STORAGE_LOCAL
             ? (Local *)node->variable
             : NULL;
}

Local *node_scalar(const Node *node) {
  Local *local = node_local(node);
  return local && !local->in_memory ? local : NULL;
}

Node *make_node(Body *body, NodeKind kind, const Type *type, int count, Node *const *children) {
  Node *node = arena_keep(body->arena, g_malloc0(sizeof(Node) + count * sizeof(Node *)), g_free);
  *node = (Node){.kind = kind, .type = type, .children = (Node **)(node + 1), .child_count = count};
  for (int i = 0; i < count; i++)
    node->children[i] = children[i];
  return node;
}

Node *make_variable(Body *body, const Variable *variable) {
  Node *node = make_node(body, NODE_VARIABLE, variable->type, 0, NULL);
  node->variable = (Variable *)variable;
  return node;
}

bool node_integer(const Node *node, gint64 *value) {
  *value = node->value;
  return node->kind == NODE_LITERAL && node->type->kind <= TYPE_BOOL;
}

bool node_number(const Node *node, double *value) {
  if (node->kind == NODE_CAST || node->op == OP_MINUS) {
    bool is_known = node_number(node->children[0], value);
    *value = node->op == OP_MINUS ? -*value : *value;
    return is_known && node->type->kind == TYPE_FLOATING;
  }
  *value = node->kind == NODE_LITERAL ? g_ascii_strtod(node->text, NULL) : 0;
  return node->kind == NODE_LITERAL && (node->type->kind == TYPE_FLOATING || node->value >= 0);
}

Node *make_integer(Body *body, const Type *type, gint64 value) {
  int spare = 64 - 8 * (int)type->bytes;
  guint64 bits = (guint64)value << spare;
  Node *node = make_node(body, NODE_LITERAL, type, 0, NULL);
  value = node->value = type->kind == TYPE_BOOL ? value != 0
                        : type->is_signed       ? (gint64)bits >> spare
                                                : (gint64)(bits >> spare);
  const char *size = type->bytes == 8 ? "L" : "";
  if (!type->is_signed && type->bytes >= 4)
    node->text = arena_printf(body->arena, "%luU%s", (gulong)value, size);
  else if (value == G_MININT64 || value == G_MININT32)
    node->text = arena_printf(body->arena, "(%ld%s - 1)", value + 1, size);
  else
    node->text = arena_printf(body->arena, value < 0 ? "(%ld%s)" : "%ld%s", value, size);
  return node;
}

bool type_is_constant(const Type *type) {
  return type->kind == TYPE_ARRAY ? type_is_constant(type->element) : type->is_const;
}

const Type *type_without_enum(const Type *type) {
  return type->kind == TYPE_INTEGER && !type->is_portable && g_strcmp0(type->spelling, "char")
             ? integer_type(type->bytes, type->is_signed)
             : type;
}

static bool drops_const(const Type *from, const Type *to) {
  return type_is_indexable(from) && type_is_indexable(to) &&
         ((from->element->is_const && !to->element->is_const) ||
          drops_const(from->element, to->element));
}

/* Whether it points to a variable or member whose declaration has the plain form of that type. */
static bool needs_no_alias(const Node *pointer, const Type *type) {
  if (!type_may_alias(type) || !type_is_indexable(pointer->type) ||
      !type_equal(pointer->type->element, integer_type(type->bytes, false)))
    return false;
  if (pointer->kind != NODE_ADDRESS && pointer->type->kind != TYPE_ARRAY)
    return node_local(pointer) && node_local(pointer)->pointee;
  const Node *cell = pointer->kind == NODE_ADDRESS ? pointer->children[0] : pointer;
  while (cell->kind == NODE_INDEX && cell->children[0]->type->kind == TYPE_ARRAY)
    cell = cell->children[0];
  return cell->kind == NODE_VARIABLE || cell->kind == NODE_MEMBER;
}

Node *make_cast(Body *body, const Type *type, Node *operand) {
  enum { EXACT_IN_FLOAT = 1 << 24 };
  const Type *from = operand->type;
  gint64 value;
  if (!drops_const(from, type) &&
      (type_equal(type, from) ||
       (type->kind == TYPE_POINTER && type_is_indexable(from) && type->element->bytes > 0 &&
        type_equal(type->element, from->element))))
    return operand;
  if (type->kind == TYPE_POINTER && needs_no_alias(operand, type->element))
    return operand;
  if (type->kind == TYPE_POINTER && operand->kind == NODE_CAST && from->kind == TYPE_POINTER)
    return make_cast(body, type, operand->children[0]);
  if (node_integer(operand, &value) && type->kind <= TYPE_BOOL)
    return make_integer(body, type, value);
  if (node_integer(operand, &value) && type->kind == TYPE_FLOATING && type->bytes <= 8 &&
      value >= 0 && value < EXACT_IN_FLOAT) {
    Node *literal = make_node(body, NODE_LITERAL, type, 0, NULL);
    literal->text = arena_printf(body->arena, "%ld.0%s", value, type->bytes == 4 ? "f" : "");
    return literal;
  }
  return make_node(body, NODE_CAST, type, 1, &operand);
}

Node *make_unary(Body *body, Operator op, const Type *type, Node *operand) {
  gint64 value;
  if (op == OP_PLUS)
    return operand;
  if (node_integer(operand, &value))
    return make_integer(body, type,
                        op == OP_NOT ? !value : (gint64)(~(guint64)value + (op == OP_MINUS)));
  Node *node = make_node(body, NODE_UNARY, type, 1, &operand);
  node->op = op;
  return node;
}

Node *make_not(Body *body, Node *condition) {
  return make_unary(body, OP_NOT, integer_type(4, true), condition);
}

static bool fold(Operator op, const Type *type, gint64 a, gint64 b, gint64 *result) {
  guint64 x = (guint64)a, y = (guint64)b;
  int order = type->is_signed ? (a > b) - (a < b) : (x > y) - (x < y);
  if ((op == OP_DIVIDE || op == OP_REMAINDER) && (b <= 0 || (a < 0 && !type->is_signed)))
    return false;
  if ((op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT) && y >= 8 * (guint64)type->bytes)
    return false;
  if (op == OP_MULTIPLY && !type->is_signed && type->bytes == 8 && x && y > G_MAXUINT64 / x)
    return false; /* calloc fails where this wraps */
  const guint64 results[] = {[OP_MULTIPLY] = x * y,
                             [OP_DIVIDE] = (guint64)(a / MAX(b, 1)),
                             [OP_REMAINDER] = (guint64)(a % MAX(b, 1)),
                             [OP_ADD] = x + y,
                             [OP_SUBTRACT] = x - y,
                             [OP_SHIFT_LEFT] = x << y % 64,
                             [OP_SHIFT_RIGHT] =
                                 type->is_signed ? (guint64)(a >> y % 64) : x >> y % 64,
                             [OP_LESS] = order < 0,
                             [OP_GREATER] = order > 0,
                             [OP_LESS_EQUAL] = order <= 0,
                             [OP_GREATER_EQUAL] = order >= 0,
                             [OP_EQUAL] = order == 0,
                             [OP_NOT_EQUAL] = order != 0,
                             [OP_BIT_AND] = x & y,
                             [OP_BIT_XOR] = x ^ y,
                             [OP_BIT_OR] = x | y,
                             [OP_AND] = x && y,
                             [OP_OR] = x || y};
  *result = (gint64)results[op];
  return true;
}

static bool is_truth_value(const Node *node) {
  return operator_compares(node->op) || node->op == OP_AND || node->op == OP_OR ||
         node->op == OP_NOT;
}

Node *make_binary(Body *body, Operator op, const Type *type, Node *left, Node *right) {
  gint64 a, b, result;
  bool has_left = node_integer(left, &a), has_right = node_integer(right, &b);
  if (has_left && has_right && fold(op, left->type, a, b, &result))
    return make_integer(body, type, result);
  if (has_left && (op == OP_AND || op == OP_OR)) {
    if ((a != 0) == (op == OP_OR))
      return make_integer(body, type, a != 0);
    if (is_truth_value(right))
      return right;
  }
  if (has_right && type_equal(type, left->type) &&
      (op == OP_MULTIPLY ? b == 1 : (op == OP_ADD || op == OP_SUBTRACT) && b == 0))
    return left;
  if (type->kind == TYPE_POINTER && op == OP_ADD && !type_is_indexable(left->type))
    return make_binary(body, op, type, right, left);
  Node *node = make_node(body, NODE_BINARY, type, 2, (Node *[]){left, right});
  node->op = op;
  return node;
}

/* The choice stays between floating-point numbers, where it keeps a product from being fused. */
Node *make_choice(Body *body, const Type *type, Node *condition, Node *then, Node *otherwise) {
  gint64 value;
  if (node_integer(condition, &value) && type->kind != TYPE_FLOATING && type->kind != TYPE_COMPLEX)
    return value ? then : otherwise;
  return make_node(body, NODE_CONDITIONAL, type, 3, (Node *[]){condition, then, otherwise});
}

Node *make_index(Body *body, Node *pointer, Node *subscript) {
  gint64 value;
  if (pointer->kind == NODE_ADDRESS && node_integer(subscript, &value) && !value)
    return pointer->children[0];
  return make_node(body, NODE_INDEX, pointer->type->element, 2, (Node *[]){pointer, subscript});
}

Node *make_member(Body *body, Node *record, const Member *member) {
  Node *node = make_node(body, NODE_MEMBER, member->type, 1, &record);
  node->text = member->name;
  node->value = member->offset;
  return node;
}

Node *make_dereference(Body *body, Node *pointer) {
  if (pointer->kind == NODE_ADDRESS)
    return pointer->children[0];
  if (pointer->type->kind == TYPE_ARRAY)
    return make_index(body, pointer, make_integer(body, integer_type(4, true), 0));
  return make_node(body, NODE_DEREFERENCE, pointer->type->element, 1, &pointer);
}

Node *make_address(Body *body, Node *object) {
  if (object->kind == NODE_DEREFERENCE)
    return object->children[0];
  return make_node(body, NODE_ADDRESS, pointer_type(body, object->type), 1, &object);
}

Node *make_plain_call(Body *body, const char *name, const Type *type, int count,
                      Node *const *arguments) {
  static const PureFunction harmless = {.names = "", .cost = 1};
  Function *function = g_hash_table_lookup(body->plain_functions, intern(name));
  if (!function) {
    function = arena_make(body->arena, Function);
    *function = (Function){.name = intern(name), .is_library = true, .pure = &harmless};
    g_hash_table_insert(body->plain_functions, (void *)function->name, function);
  }
  Node *call = make_node(body, NODE_CALL, type, count, arguments);
  call->function = function;
  return call;
}

bool node_is_memory(const Node *node) {
  return node->kind == NODE_INDEX || node->kind == NODE_MEMBER || node->kind == NODE_DEREFERENCE ||
         (node->kind == NODE_VARIABLE && !node_scalar(node));
}

const Node *node_root(const Node *cell) {
  while (cell->kind == NODE_MEMBER ||
         (cell->kind == NODE_INDEX && cell->children[0]->type->kind == TYPE_ARRAY))
    cell = cell->children[0];
  return cell->kind == NODE_VARIABLE ? cell : NULL;
}

bool cell_offset(const Node *cell, const Node **whole, long *offset) {
  for (*offset = 0;; cell = cell->children[0]) {
    gint64 index;
    *whole = cell;
    if (cell->kind == NODE_MEMBER)
      *offset += cell->value;
    else if (cell->kind != NODE_INDEX || cell->children[0]->type->kind != TYPE_ARRAY)
      return true;
    else if (node_integer(cell->children[1], &index) && index >= 0 &&
             index < cell->children[0]->type->length)
      *offset += index * cell->type->bytes;
    else
      return false;
  }
}

static bool is_local(const Node *node, const void *local) { return node_local(node) == local; }

bool node_has_local(const Node *node, const Local *local) {
  return node_find(node, is_local, local);
}

Node *node_with_children(Body *body, Node *node, Node *const *child) {
  if (!node->child_count || memcmp(child, node->children, node->child_count * sizeof *child) == 0)
    return node;
  switch (node->kind) {
  case NODE_INDEX:
    return make_index(body, child[0], child[1]);
  case NODE_DEREFERENCE:
    return make_dereference(body, child[0]);
  case NODE_ADDRESS:
    return make_address(body, child[0]);
  case NODE_CAST:
    return make_cast(body, node->type, child[0]);
  case NODE_UNARY:
    return make_unary(body, node->op, node->type, child[0]);
  case NODE_BINARY:
    return make_binary(body, node->op, node->type, child[0], child[1]);
  case NODE_CONDITIONAL:
    return make_choice(body, node->type, child[0], child[1], child[2]);
  default: {
    Node *copy = make_node(body, node->kind, node->type, node->child_count, child);
    Node **children = copy->children;
    *copy = *node;
    copy->children = children;
    return copy;
  }
  }
}

Node *node_rewritten(Body *body, Node *node, Rewrite *rewrite, void *data) {
  if (!node)
    return NULL;
  Node **children = g_memdup2(node->children, node->child_count * sizeof *children);
  for (int i = 0; i < node->child_count; i++)
    children[i] = node_rewritten(body, children[i], rewrite, data);
  node = node_with_children(body, node, children);
  g_free(children);
  return rewrite(body, node, data);
}

gboolean nodes_are_equal(const void *a, const void *b) { return node_equal(a, b); }
