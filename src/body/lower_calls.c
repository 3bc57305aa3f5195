/* Inlines the user's functions, and turns the library's housekeeping into statements. */
#include "body/lowering.h"
#include "model/rounding.h"

enum { MAX_CALL_DEPTH = 12 };

static bool returns(const Node *node, const void *data G_GNUC_UNUSED) {
  return node->kind == NODE_RETURN;
}

static bool ends_program(const Node *node, int depth) {
  if (node->kind == NODE_BLOCK)
    return node->child_count && ends_program(node->children[node->child_count - 1], depth);
  if (node->kind != NODE_CALL || depth == MAX_CALL_DEPTH)
    return false;
  const Function *function = node->function;
  if (function->is_library)
    return library_role(function->name) == LIBRARY_ENDS;
  return function->body && !node_find(function->body, returns, NULL) &&
         ends_program(function->body, depth + 1);
}

bool never_returns(const Node *node) { return ends_program(node, 0); }

static Node *call_of(Lowering *lowering, const Node *node, Node **arguments) {
  Node *call = make_node(lowering->body, NODE_CALL, node->type, node->child_count, arguments);
  call->function = node->function;
  call->parent = (Node *)node;
  return call;
}

static bool is_constant(const Node *node) {
  gint64 value;
  return node_integer(node, &value) || (node_local(node) && node_local(node)->is_number);
}

static Node *lower_allocation(Lowering *lowering, const Node *node, Node **arguments) {
  Body *body = lowering->body;
  const Type *bytes = integer_type(8, false);
  Node *size = make_cast(body, bytes, arguments[0]), *count = size;
  if (node->child_count == 2) {
    size = make_binary(body, OP_MULTIPLY, bytes, count, make_cast(body, bytes, arguments[1]));
    if (!is_constant(arguments[1]) && !is_constant(count))
      return refuse(lowering, node, "the size that it allocates may overflow");
  }
  Node *block = temporary(lowering, "block", node->type, NULL);
  Stmt *allocation = emit(lowering, STMT_ALLOCATE);
  allocation->target = block;
  allocation->size = size;
  if (node->child_count == 2) {
    Stmt *fill = emit(lowering, STMT_FILL);
    fill->target = bytes_at(body, block);
    fill->value = make_integer(body, integer_type(4, true), 0);
    fill->size = size;
  }
  return block;
}

/* A small object that is cleared or copied whole can still be split. */
static GPtrArray *leaves_of_whole(Body *body, Node *pointer, const Node *size) {
  while (pointer->kind == NODE_CAST)
    pointer = pointer->children[0];
  Node *whole = pointer->kind == NODE_ADDRESS ? pointer->children[0] : pointer;
  gint64 bytes;
  GPtrArray *leaves = node_local(whole) && (whole != pointer || whole->type->kind == TYPE_ARRAY) &&
                              node_integer(size, &bytes) && bytes == whole->type->bytes
                          ? cell_leaves(body, whole)
                          : NULL;
  for (guint i = 0; leaves && i < leaves->len; i++)
    bytes -= ((Node *)leaves->pdata[i])->type->bytes;
  return leaves && !bytes ? leaves : NULL;
}

static void lower_bytes(Lowering *lowering, StmtKind kind, Node **arguments) {
  Body *body = lowering->body;
  gint64 value;
  GPtrArray *leaves = kind == STMT_FILL && node_integer(arguments[1], &value) && !value
                          ? leaves_of_whole(body, arguments[0], arguments[2])
                          : NULL;
  if (leaves) {
    for_each (Node, leaf, leaves)
      store(lowering, leaf, arguments[1]);
    return;
  }
  Stmt *stmt = emit(lowering, kind);
  stmt->target = bytes_at(body, arguments[0]);
  stmt->value = kind == STMT_COPY ? bytes_at(body, arguments[1]) : arguments[1];
  stmt->size = arguments[2];
}

/* A number, a literal or a stream. */
static bool is_printable(const Node *argument) {
  const Type *type = argument->type;
  while (argument->kind == NODE_CAST)
    argument = argument->children[0];
  return type_is_arithmetic(type) || argument->kind == NODE_LITERAL ||
         (type->kind == TYPE_POINTER && type->element->kind == TYPE_RECORD);
}

static bool lower_output(Lowering *lowering, const Node *node, Node **arguments) {
  for (int i = 0; i < node->child_count; i++)
    if (!is_printable(arguments[i]))
      return false;
  emit(lowering, STMT_OUTPUT)->value = call_of(lowering, node, arguments);
  return true;
}

static Node *lower_library_call(Lowering *lowering, const Node *node, bool is_used) {
  const Function *function = node->function;
  LibraryRole role = library_role(function->name);
  if (role == LIBRARY_SORTS && node->child_count == 4) {
    lower_sort(lowering, node);
    return NULL;
  }
  Node **arguments = lower_operands(lowering, node, ORDER_OF_ARGUMENTS);
  if (lowering->body->obstacle)
    return NULL;
  if (function->pure && g_str_equal(function->name, "__builtin_expect"))
    return arguments[0];
  if (function->pure) {
    Node *call = call_of(lowering, node, arguments);
    return is_used ? call : temporary(lowering, "unused", call->type, call);
  }
  if (role == LIBRARY_ALLOCATES)
    return lower_allocation(lowering, node, arguments);
  bool is_lent = node->child_count == 1 && type_is_indexable(arguments[0]->type);
  if (role == LIBRARY_DRAWS && !node->child_count)
    return lower_random_call(lowering, node);
  if (role == LIBRARY_DRAWS_48 && !node->child_count)
    return lower_congruential_call(lowering, node, NULL);
  if (role == LIBRARY_DRAWS && is_lent)
    return lower_seeded_call(lowering, node, arguments[0]);
  if (role == LIBRARY_DRAWS_48 && is_lent)
    return lower_congruential_call(lowering, node, arguments[0]);
  if (role == LIBRARY_MEASURES && !lowering->is_in_condition)
    return lower_length(lowering, node, arguments[0]);
  if ((role == LIBRARY_COMPARES_STRINGS || role == LIBRARY_COMPARES_BYTES) &&
      only_sign_is_used(node))
    return lower_comparison(lowering, node, arguments, role == LIBRARY_COMPARES_STRINGS);
  if (role == LIBRARY_COPIES_STRING && !is_used) {
    lower_string_copy(lowering, node, arguments);
    return NULL;
  }
  if (role == LIBRARY_FREES)
    emit(lowering, STMT_FREE)->value = arguments[0];
  else if ((role == LIBRARY_COPIES || role == LIBRARY_FILLS) && !is_used)
    lower_bytes(lowering, role == LIBRARY_COPIES ? STMT_COPY : STMT_FILL, arguments);
  else if (role != LIBRARY_PRINTS || is_used || !lower_output(lowering, node, arguments))
    return refuse(lowering, node, "it calls `%s`, whose effects keep their order", function->name);
  return NULL;
}

static const Node *sole_result(const Function *function) {
  const Node *block = function->body;
  return block->child_count == 1 && block->children[0]->kind == NODE_RETURN
             ? block->children[0]->children[0]
             : NULL;
}

static bool is_call_or_floating(const Node *node, const void *data G_GNUC_UNUSED) {
  return node->kind == NODE_CALL || node->type->kind == TYPE_FLOATING ||
         node->type->kind == TYPE_COMPLEX;
}

/* An accessor such as `return v->length` leaves no statement, and so can bound a loop. */
static bool is_accessor(const Function *function) {
  const Node *result = sole_result(function);
  for_each (Variable, parameter, function->parameters)
    if (parameter->is_assigned || !type_is_scalar(parameter->type) || parameter->lengths ||
        !node_find(result, node_is_variable, parameter))
      return false;
  return result && !node_has_side_effects(result) && !node_find(result, is_call_or_floating, NULL);
}

static const Frame *frame_of(const Lowering *lowering, const Function *function) {
  const Frame *frame = lowering->frame;
  while (frame && frame->function != function)
    frame = frame->caller;
  return frame;
}

static bool may_inline(Lowering *lowering, const Node *node) {
  const Function *function = node->function;
  int depth = 0;
  for (const Frame *frame = lowering->frame; frame; frame = frame->caller, depth++)
    if (frame->function == function && !frame->returns_to)
      body_obstruct(lowering->body, node, "`%s` is recursive", function->name);
  if (depth > MAX_CALL_DEPTH)
    body_obstruct(lowering->body, node, "its calls are too deep to follow");
  if ((int)function->parameters->len != node->child_count)
    body_obstruct(lowering->body, node, "`%s` takes a varying number of arguments", function->name);
  for_each (Variable, parameter, function->parameters)
    if (parameter->type->is_volatile)
      body_obstruct(lowering->body, node, "it uses volatile or atomic memory");
  return !lowering->body->obstacle;
}

static Node *lower_inlined(Lowering *lowering, const Node *node, Node **arguments) {
  Body *body = lowering->body;
  const Function *function = node->function;
  Frame *frame = lowering->frame;
  bool is_short = is_accessor(function);
  if (!is_short && function->result->kind != TYPE_OTHER)
    frame->result = temporary(lowering, function->name, function->result, NULL);
  guint start = lowering->list->len, first_local = body->locals->len;
  int outer_calls = lowering->recursive_calls;
  for_each (Variable, parameter, function->parameters) {
    Node *value = arguments[parameter_index];
    if (is_short && !node_find(value, is_call_or_floating, NULL)) {
      value = make_cast(body, lowered_type(lowering, node, parameter->type), value);
    } else {
      bool is_number =
          is_constant(value) && !parameter->is_assigned && !parameter->is_address_taken;
      value = temporary(lowering, parameter->name, parameter->type, value);
      node_local(value)->is_number = is_number;
      node_local(value)->is_parameter = true;
      node_local(value)->is_foreign =
          function->is_imported && !frame->caller->function->is_imported;
    }
    bind_variable(lowering, parameter, value);
    g_ptr_array_add(frame->parameters, value);
  }
  if (is_short)
    return lower_value(lowering, sole_result(function));
  GPtrArray *outer = lowering->list;
  frame->returns_to = emit(lowering, STMT_BLOCK);
  lowering->list = frame->returns_to->body;
  bool was_in_condition = lowering->is_in_condition;
  lower_statement(lowering, function->body);
  lowering->is_in_condition = was_in_condition;
  lowering->list = outer;
  lowering->recursive_calls -= (int)frame->call_sites->len;
  if (frame->call_sites->len && lowering->recursive_calls > outer_calls)
    body_obstruct(body, node, "`%s` is recursive in two ways", function->name);
  if (frame->call_sites->len && !body->obstacle)
    lower_recursion(lowering, start, (int)first_local);
  for (guint i = first_local; i < body->locals->len && lowering->recursive_calls == outer_calls;
       i++)
    ((Local *)body->locals->pdata[i])->is_transient = true;
  return frame->result;
}

static Node *lower_users_call(Lowering *lowering, const Node *node, Node **arguments) {
  Body *body = lowering->body;
  const Function *function = node->function;
  if (!may_inline(lowering, node))
    return NULL;
  if (frame_of(lowering, function))
    return lower_recursive_call(lowering, frame_of(lowering, function), arguments);
  if (!g_ptr_array_find(body->callees, function, NULL))
    g_ptr_array_add(body->callees, (void *)function);
  if (function->guard && !g_ptr_array_find(body->guards, function->guard, NULL))
    g_ptr_array_add(body->guards, (char *)function->guard);
  Frame *caller = lowering->frame;
  lowering->frame = &(Frame){.caller = caller,
                             .function = function,
                             .bindings = arena_table(body->arena),
                             .parameters = arena_list(body->arena),
                             .call_sites = arena_list(body->arena)};
  Node *result = lower_inlined(lowering, node, arguments);
  lowering->frame = caller;
  return result;
}

static bool is_trusted(Lowering *lowering, const Node *node) {
  const char *doubt = function_doubt(lowering->body->source, node->function);
  if (doubt)
    body_obstruct(lowering->body, node, "it calls `%s`, %s", node->function->name, doubt);
  return !doubt;
}

Node *lower_call(Lowering *lowering, const Node *node, bool is_used) {
  if (!is_trusted(lowering, node))
    return NULL;
  if (node->function->is_library)
    return lower_library_call(lowering, node, is_used);
  return lower_users_call(lowering, node, lower_operands(lowering, node, ORDER_OF_ARGUMENTS));
}

/* As parameters, the arguments of the library's function are known not to fold for certain. */
Node *lower_known_call(Lowering *lowering, const Node *node, Node **arguments) {
  if (!is_trusted(lowering, node))
    return NULL;
  if (!node->function->is_library)
    return lower_users_call(lowering, node, arguments);
  if (!node->function->pure)
    return refuse(lowering, node, "it calls `%s`", node->function->name);
  Node **passed = g_newa(Node *, node->child_count + 1);
  for (int i = 0; i < node->child_count; i++) {
    passed[i] = temporary(lowering, "argument", arguments[i]->type, arguments[i]);
    node_local(passed[i])->is_parameter = true;
  }
  return temporary(lowering, "value", node->type, call_of(lowering, node, passed));
}
