/* Gives each of the user's variables a form that can be named at the end of the file. */
#include "body/lowering.h"
#include "model/rounding.h"

Node *temporary(Lowering *lowering, const char *name, const Type *type, Node *value) {
  if (type->kind == TYPE_ARRAY && value)
    type = pointer_type(lowering->body, type->element);
  type = lowered_type(lowering, lowering->origin, type);
  Node *node = make_variable(lowering->body, &local_new(lowering->body, name, type)->variable);
  node_local(node)->scope = lowering->scope;
  if (value)
    store(lowering, node, value);
  return node;
}

Node *new_argument(Lowering *lowering, const char *name, const Type *type, const char *text) {
  Node *node = temporary(lowering, name, type, NULL);
  node_local(node)->argument = text;
  node_local(node)->scope = NULL;
  return node;
}

static bool has_varying_rows(const Type *type) {
  return type_is_indexable(type) && type->element->kind == TYPE_ARRAY && type->element->varying;
}

static Lowered *binding_new(Lowering *lowering, const Variable *variable, Node *node) {
  Lowered *binding = arena_make(lowering->body->arena, Lowered);
  *binding = (Lowered){node, arena_list(lowering->body->arena)};
  g_hash_table_insert(lowering->frame->bindings, (void *)variable, binding);
  return binding;
}

/* How many elements the array `type` has in all, given the declaration's lengths from `first`. */
static Node *count_elements(Lowering *lowering, const Variable *variable, const Type *type,
                            int first, GPtrArray *sizes) {
  Body *body = lowering->body;
  const Type *wide = integer_type(8, true);
  if (!type->varying || type->kind != TYPE_ARRAY)
    return make_integer(body, wide, 1);
  Node *inner = count_elements(lowering, variable, type->element, first + 1, sizes);
  Node *length = make_cast(body, wide, lower_value(lowering, variable->lengths->pdata[first]));
  Node *size =
      temporary(lowering, "length", wide, make_binary(body, OP_MULTIPLY, wide, length, inner));
  g_ptr_array_insert(sizes, 0, size);
  return size;
}

/* The position, among the declaration's lengths, of that of the array `type`; or -1. */
static int length_position(const Variable *variable, const Type *type) {
  int position = variable->lengths ? (int)variable->lengths->len : 0;
  const Type *inner = type;
  for (; inner->kind == TYPE_ARRAY; inner = inner->element)
    position--;
  for (; type_is_indexable(inner); inner = inner->element)
    position = inner->kind == TYPE_ARRAY ? -1 : position;
  int at = position;
  for (; position >= 0 && type->kind == TYPE_ARRAY; type = type->element) {
    const Node *length = node_without_implicit_casts(variable->lengths->pdata[at++]);
    if (node_has_side_effects(length) ||
        (type->length >= 0 && (length->kind > NODE_CONSTANT || length->value != type->length)))
      return -1;
  }
  return position;
}

static Node *measure(Lowering *lowering, const Variable *variable, const Type *type,
                     GPtrArray *sizes) {
  int position = length_position(variable, type);
  return position < 0
             ? refuse(lowering, lowering->origin, "the lengths of `%s` are hidden", variable->name)
             : count_elements(lowering, variable, type, position, sizes);
}

Lowered *bind_variable(Lowering *lowering, const Variable *variable, Node *node) {
  Lowered *binding = binding_new(lowering, variable, node);
  if (has_varying_rows(variable->type))
    measure(lowering, variable, variable->type->element, binding->row_sizes);
  return binding;
}

static bool is_not_constant(const Node *node, const void *data G_GNUC_UNUSED) {
  return node->kind == NODE_VARIABLE ? !node->variable->type->is_const || node->variable->escapes
                                     : node->kind > NODE_CONSTANT && node->kind != NODE_UNARY &&
                                           node->kind != NODE_BINARY && node->kind != NODE_CAST;
}

static bool is_of_literals(const Node *node);

/* What a scalar is declared to be for good, if the compiler knows it too. */
static const Node *constant_value(const Variable *variable) {
  if (!variable->owner || variable->storage == STORAGE_PARAMETER || variable->escapes ||
      !type_is_arithmetic(variable->type) || variable->has_hidden_use ||
      !(variable->type->is_const ||
        (!variable->is_assigned && variable->storage == STORAGE_STATIC)))
    return NULL;
  const Node *declaration = node_find(variable->owner->body, node_declares, variable);
  const Node *value = declaration ? declaration->children[0] : NULL;
  return value && !node_find(value, node_declares, variable) && is_of_literals(value) ? value
                                                                                      : NULL;
}

static bool is_unknown_variable(const Node *node, const void *user) {
  return node->kind == NODE_VARIABLE &&
         (node->variable->offset >= ((const Node *)user)->parent->variable->offset ||
          !constant_value(node->variable));
}

static bool is_of_literals(const Node *node) {
  return !node_find(node, is_not_constant, NULL) && !node_find(node, is_unknown_variable, node);
}

/* A helper's constant table is declared again, once however often the helper is called. */
static Node *copy_of_table(Lowering *lowering, const Node *use) {
  const Variable *variable = use->variable;
  Node *node = g_hash_table_lookup(lowering->tables, variable);
  const Node *declaration = node_find(variable->owner->body, node_declares, variable);
  const Type *element = type_without_arrays(variable->type);
  if (node)
    return node;
  if (!element->is_const || !declaration || !declaration->children[0])
    return refuse(lowering, use, "`%s` keeps `%s` from one call to the next", variable->owner->name,
                  variable->name);
  node = temporary(lowering, variable->name, variable->type, NULL);
  node_local(node)->table = lower_table(lowering, declaration->children[0]);
  if (!lowering->body->obstacle)
    g_hash_table_insert(lowering->tables, (void *)variable, node);
  return node;
}

static Node *lower_outer(Lowering *lowering, const Node *use) {
  Body *body = lowering->body;
  const Variable *variable = use->variable;
  const char *name = variable->name;
  const Type *type = lowered_type(lowering, use, variable->type);
  if (body->obstacle)
    return temporary(lowering, name, type, NULL);
  bool is_array = variable->type->kind == TYPE_ARRAY;
  bool is_plain = type_is_scalar(variable->type) && variable->storage < STORAGE_STATIC &&
                  !variable->is_address_taken && !variable->escapes;
  if (!is_plain && (variable->is_register || variable->may_be_alias))
    return refuse(lowering, use, "`%s` has no plain address", name);
  Node *node;
  if (is_plain) {
    node = new_argument(lowering, name, type, name);
    node_local(node)->outer = variable;
  } else {
    node = new_argument(lowering, name,
                        !is_array                    ? pointer_type(body, type)
                        : type->kind == TYPE_POINTER ? type
                                                     : pointer_type(body, type->element),
                        is_array ? name : arena_printf(body->arena, "&%s", name));
    node_local(node)->pointee = variable;
  }
  if (body->obstacle)
    return node;
  Lowered *binding =
      binding_new(lowering, variable, is_plain || is_array ? node : make_dereference(body, node));
  const char *row = name;
  for (const Type *rows = variable->type; has_varying_rows(rows); rows = rows->element) {
    row = arena_printf(body->arena, "%s[0]", row);
    g_ptr_array_add(binding->row_sizes,
                    new_argument(lowering, arena_printf(body->arena, "%s_row", name),
                                 integer_type(8, true),
                                 arena_printf(body->arena, "(long)(sizeof %s / %ld)", row,
                                              element_of_rows(rows)->bytes)));
  }
  return binding->node;
}

Node *lower_variable(Lowering *lowering, const Node *use) {
  const Variable *variable = use->variable;
  const Lowered *binding = g_hash_table_lookup(lowering->frame->bindings, variable);
  if (binding)
    return binding->node;
  if (variable->storage == STORAGE_THREAD)
    return refuse(lowering, use, "each thread has its own `%s`", variable->name);
  if (variable->may_be_absent)
    return refuse(lowering, use, "`%s` is weak, and may not exist", variable->name);
  lowering->globals += !variable->owner;
  if (!variable->owner)
    return source_has_global(lowering->body->source, variable->name)
               ? make_variable(lowering->body, variable)
               : refuse(lowering, use, "`%s` is declared only in a function", variable->name);
  const Node *value = constant_value(variable);
  if (value) {
    Node *constant = lower_value(lowering, value);
    return expression_is_product(constant)
               ? temporary(lowering, variable->name, constant->type, constant)
               : constant;
  }
  const Node *loop = lowering->body->origin;
  bool is_inside =
      variable->offset >= loop->children[LOOP_BODY]->start && variable->offset < loop->end;
  return lowering->frame->caller || is_inside ? copy_of_table(lowering, use)
                                              : lower_outer(lowering, use);
}

Node *row_size(Lowering *lowering, const Node *pointer) {
  if (!has_varying_rows(pointer->type))
    return NULL;
  const Node *base = pointer;
  guint depth = 0;
  while (base->kind == NODE_INDEX || base->kind == NODE_DEREFERENCE ||
         (base->kind == NODE_BINARY && base->op != OP_COMMA) ||
         (base->kind == NODE_CAST && base->is_implicit)) {
    depth += base->kind == NODE_INDEX || base->kind == NODE_DEREFERENCE;
    base = base->children[0];
  }
  if (base->kind == NODE_VARIABLE)
    lower_variable(lowering, base);
  const Lowered *binding = g_hash_table_lookup(lowering->frame->bindings, base->variable);
  return binding && depth < binding->row_sizes->len
             ? binding->row_sizes->pdata[depth]
             : refuse(lowering, pointer, "the length of its rows is hidden");
}

static void lower_varying_array(Lowering *lowering, const Variable *variable, Node *pointer) {
  Body *body = lowering->body;
  Lowered *binding = binding_new(lowering, variable, pointer);
  Node *count = measure(lowering, variable, variable->type, binding->row_sizes);
  if (body->obstacle)
    return;
  g_ptr_array_remove_index(binding->row_sizes, 0);
  Stmt *allocation = emit(lowering, STMT_ALLOCATE);
  allocation->target = pointer;
  allocation->size = make_binary(body, OP_MULTIPLY, count->type, count,
                                 make_integer(body, count->type, pointer->type->element->bytes));
}

void lower_declaration(Lowering *lowering, const Node *node) {
  const Variable *variable = node->variable;
  if (variable->storage != STORAGE_LOCAL)
    return;
  if (local_needs_attributes(variable) || variable->type->is_volatile) {
    body_obstruct(lowering->body, node, "`%s` is volatile or has an attribute", variable->name);
    return;
  }
  Node *local = temporary(lowering, variable->name, variable->type, NULL);
  if (lowering->body->obstacle)
    return;
  if (variable->type->kind == TYPE_ARRAY && local->type->kind == TYPE_POINTER) {
    lower_varying_array(lowering, variable, local);
    return;
  }
  bind_variable(lowering, variable, local);
  if (node->children[0])
    initialize(lowering, local, node->children[0]);
}

static bool names(const Node *node, const void *variable) { return node->variable == variable; }

/* The loop as written may run again after a bail-out, and read what we have not followed. */
void find_live_variables(Lowering *lowering) {
  const Node *loop = lowering->body->origin;
  for_each (Local, local, lowering->body->locals) {
    if (!local->outer)
      continue;
    local->is_live = variable_is_live_after(local->outer, loop);
    for_each (const Node, branch, lowering->bailed)
      local->is_live |= !branch || node_find(branch, names, local->outer);
  }
}
