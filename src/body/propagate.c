/* Removes the copies that inlining leaves, and the tests of pointers whose outcome is known. */
#include "body/passes.h"

typedef struct {
  const Local *local;
  Node *value;
  int count;
} Replacement;

static Node *replace(Body *body G_GNUC_UNUSED, Node *node, void *data) {
  Replacement *replacement = data;
  if (node_local(node) != replacement->local)
    return node;
  replacement->count++;
  return replacement->value;
}

static bool varies(const Node *node, const void *data G_GNUC_UNUSED) {
  const Local *local = node_scalar(node);
  return node->kind == NODE_CALL ||
         (local && (local->definitions->len || !local_has_first_value(local)));
}

static bool is_null(const Node *node) {
  gint64 value;
  return node->kind == NODE_CAST ? is_null(node->children[0])
                                 : node_integer(node, &value) && !value;
}

static bool is_worth_copying(Body *body, Node *value) {
  gint64 number;
  return node_scalar(value) || node_integer(value, &number) ||
         (value->type->kind == TYPE_POINTER && is_null(value)) ||
         ((value->kind == NODE_ADDRESS ||
           (value->type->kind == TYPE_ARRAY && node_is_memory(value))) &&
          !node_find(value, varies, NULL) && !node_references(body, value)->len);
}

/* Up to the end of the copy's list, or to where either side may change. */
static bool propagate_copy(Body *body, const Stmt *copy) {
  const Local *local = stmt_defined(copy), *source = node_scalar(copy->value);
  Replacement replacement = {local, copy->value, 0};
  int end = ((Stmt *)copy->list->pdata[copy->list->len - 1])->end;
  for (int i = copy->end; i < end && replacement.count < local->uses; i++) {
    Stmt *stmt = body->statements->pdata[i];
    bool changes = local_varies_in(local, stmt) || (source && local_varies_in(source, stmt));
    if (changes && stmt->kind == STMT_LOOP)
      break;
    if (stmt_reads(stmt, local)) {
      stmt->value = node_rewritten(body, stmt->value, replace, &replacement);
      stmt->size = node_rewritten(body, stmt->size, replace, &replacement);
      if (!stmt_defined(stmt))
        stmt->target = node_rewritten(body, stmt->target, replace, &replacement);
    }
    if (changes && stmt_defined(stmt))
      break;
  }
  return replacement.count;
}

/* Whether each path through the statement ends by assigning the local; counts those ends. */
static bool ends_with(const Stmt *stmt, const Local *local, guint *count) {
  if (stmt->kind == STMT_IF)
    return stmt->body->len && stmt->other->len &&
           ends_with(stmt->body->pdata[stmt->body->len - 1], local, count) &&
           ends_with(stmt->other->pdata[stmt->other->len - 1], local, count);
  ++*count;
  return stmt->kind == STMT_ASSIGN && stmt_defined(stmt) == local;
}

/* `t = ...; x = t` becomes `x = ...`, so that an update through a helper looks like any other. */
static bool coalesce(Stmt *copy) {
  const Local *result = node_scalar(copy->value);
  guint position, count = 0;
  if (!result || result->uses != 1 || local_has_first_value(result) ||
      !g_ptr_array_find(copy->list, copy, &position) || !position ||
      !ends_with(copy->list->pdata[position - 1], result, &count) ||
      count != result->definitions->len)
    return false;
  for_each (Stmt, definition, result->definitions)
    definition->target = copy->target;
  copy->value = copy->target;
  return true;
}

/* That the Local is the address of, if that cannot be null. */
static const Function *own_function(const Node *node) {
  const Function *function = node_scalar(node) ? node_scalar(node)->function : NULL;
  return function && function->body && function->linkage != LINKAGE_REPLACEABLE ? function : NULL;
}

static bool is_never_null(const Node *node, int depth) {
  enum { MAX_COPIES = 8 };
  if (!type_is_indexable(node->type) || depth == MAX_COPIES)
    return false;
  if (node->kind == NODE_CAST)
    return is_never_null(node->children[0], depth);
  if (own_function(node))
    return true;
  const Stmt *definition = node_scalar(node) ? local_definition(node_scalar(node)) : NULL;
  if (definition)
    return definition->kind == STMT_ALLOCATE || is_never_null(definition->value, depth + 1);
  return node->kind == NODE_ADDRESS ? node_local(node_root(node->children[0])) != NULL
                                    : node->type->kind == TYPE_ARRAY && node_local(node);
}

static Node *as_truth(Body *body, Node *node) {
  return is_never_null(node, 0) ? make_integer(body, integer_type(4, true), 1)
         : node->type->kind == TYPE_POINTER && is_null(node)
             ? make_integer(body, integer_type(4, true), 0)
             : node;
}

static bool compares_pointers(const Node *node) {
  if (node->op == OP_OR || node->op == OP_EQUAL)
    return compares_pointers(node->children[0]) && compares_pointers(node->children[1]);
  return node_scalar(node) && node->type->kind == TYPE_POINTER;
}

static Node *fold_pointer_test(Body *body, Node *node, void *data G_GNUC_UNUSED) {
  Node *const *child = node->children;
  if ((node->op == OP_EQUAL || node->op == OP_NOT_EQUAL) &&
      ((is_never_null(child[0], 0) && is_null(child[1])) ||
       (is_never_null(child[1], 0) && is_null(child[0]))))
    return make_integer(body, node->type, node->op == OP_NOT_EQUAL);
  gint64 second;
  if (node->op == OP_EQUAL && node_scalar(child[0]) && node_scalar(child[0])->function &&
      node_scalar(child[0]) == node_scalar(child[1]))
    return make_integer(body, node->type, 1);
  if ((node->op == OP_AND || node->op == OP_OR) && compares_pointers(child[0]) &&
      node_integer(child[1], &second) && (second != 0) == (node->op == OP_OR))
    return make_integer(body, node->type, second != 0);
  if (node->op == OP_NOT || node->op == OP_AND || node->op == OP_OR)
    return node_with_children(
        body, node,
        (Node *[]){as_truth(body, child[0]), node->op == OP_NOT ? NULL : as_truth(body, child[1])});
  return node;
}

static bool is_copy(const Stmt *stmt) {
  return stmt->kind == STMT_ASSIGN && stmt_defined(stmt) &&
         stmt_defined(stmt) != node_local(stmt->value);
}

bool body_propagate(Body *body) {
  bool has_changed = false;
  for_each (Stmt, stmt, body->statements)
    if (is_copy(stmt))
      has_changed |= coalesce(stmt);
  body_index(body);
  for_each (Stmt, stmt, body->statements) {
    if (is_copy(stmt) && is_worth_copying(body, stmt->value))
      has_changed |= propagate_copy(body, stmt);
    if (stmt->kind == STMT_IF)
      stmt->value = as_truth(body, node_rewritten(body, stmt->value, fold_pointer_test, NULL));
  }
  body_index(body);
  return has_changed;
}
