/* The library's functions on strings, as loops over their bytes. */
#include "body/lowering.h"

static Node *plus_one(Body *body, Node *count) {
  return make_binary(body, OP_ADD, count->type, count, make_integer(body, count->type, 1));
}

static void count_while(Lowering *lowering, const Node *call, Node *count, Node *condition) {
  Stmt *loop = emit(lowering, STMT_LOOP);
  loop->value = condition;
  g_ptr_array_add(loop->other,
                  stmt_assignment(lowering->body, count, plus_one(lowering->body, count), call));
}

static Node *new_count(Lowering *lowering, const char *name) {
  const Type *size = integer_type(8, false);
  return temporary(lowering, name, size, make_integer(lowering->body, size, 0));
}

Node *lower_length(Lowering *lowering, const Node *call, Node *string) {
  Node *text = temporary(lowering, "text", string->type, string);
  Node *length = new_count(lowering, "length");
  count_while(lowering, call, length, make_index(lowering->body, text, length));
  return length;
}

void lower_string_copy(Lowering *lowering, const Node *call, Node **arguments) {
  Body *body = lowering->body;
  Node *source = temporary(lowering, "source", arguments[1]->type, arguments[1]);
  Node *size = plus_one(body, lower_length(lowering, call, source));
  Stmt *copy = emit(lowering, STMT_COPY);
  copy->target = bytes_at(body, arguments[0]);
  copy->value = bytes_at(body, source);
  copy->size = size;
}

bool only_sign_is_used(const Node *call) {
  const Node *user = call->parent;
  gint64 other;
  switch (user->kind) {
  case NODE_BINARY:
    return user->op == OP_AND || user->op == OP_OR ||
           (operator_compares(user->op) &&
            node_integer_value(user->children[!call->position], &other) && !other);
  case NODE_UNARY:
    return user->op == OP_NOT;
  case NODE_IF:
  case NODE_CONDITIONAL:
    return call->position == 0;
  default:
    return user->kind == NODE_LOOP && call->position == LOOP_CONDITION;
  }
}

Node *lower_comparison(Lowering *lowering, const Node *call, Node **arguments, bool ends_at_zero) {
  Body *body = lowering->body;
  const Type *type = call->type;
  Node *at = new_count(lowering, "at"), *bytes[2];
  for (int i = 0; i < 2; i++) {
    Node *start = make_address(body, bytes_at(body, arguments[i]));
    bytes[i] = make_cast(body, type,
                         make_index(body, temporary(lowering, "text", start->type, start), at));
  }
  Node *goes_on = make_binary(body, OP_EQUAL, type, bytes[0], bytes[1]);
  Node *difference = make_binary(body, OP_SUBTRACT, type, bytes[0], bytes[1]);
  if (ends_at_zero)
    goes_on = make_binary(body, OP_AND, type, goes_on, bytes[0]);
  if (call->child_count == 3) {
    Node *is_within =
        make_binary(body, OP_LESS, type, at, temporary(lowering, "most", at->type, arguments[2]));
    goes_on = make_binary(body, OP_AND, type, is_within, goes_on);
    difference = make_choice(body, type, is_within, difference, make_integer(body, type, 0));
  }
  count_while(lowering, call, at, goes_on);
  return temporary(lowering, "order", type, difference);
}
