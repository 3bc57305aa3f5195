/* A call of qsort is a copy of its bytes onto themselves, if the comparison looks at nothing else.
 */
#include "body/lowering.h"

enum { DEEPEST = 4 };

typedef struct {
  const Source *source;
  long width; /* of an element */
  int depth;
} Comparing;

static bool only_compares(const Function *function, Comparing comparing);

static bool leaves_element(const Node *node, long width) {
  gint64 index;
  if (node->kind == NODE_INDEX && node->children[0]->type->kind != TYPE_ARRAY)
    return !node_integer_value(node->children[1], &index) || index < 0 ||
           index >= width / MAX(node->type->bytes, 1);
  const Type *operand = node->child_count && node->children[0] ? node->children[0]->type : NULL;
  if (node->kind == NODE_CAST)
    return type_is_indexable(node->type) != type_is_indexable(operand);
  if (node->kind == NODE_MEMBER || node->kind == NODE_INDEX || node->kind == NODE_DEREFERENCE)
    return node->type->kind == TYPE_POINTER;
  bool computes = node->kind == NODE_BINARY || node->kind == NODE_INCREMENT ||
                  (node->kind == NODE_ASSIGN && node->op != OP_NONE);
  return computes && (type_is_indexable(operand) || type_is_indexable(node->type));
}

static bool does_more(const Node *node, const void *data) {
  const Comparing *comparing = data;
  if (node->kind == NODE_CALL)
    return !only_compares(node->function, *comparing);
  if (node->kind == NODE_ASSIGN || node->kind == NODE_INCREMENT)
    if (node->children[0]->kind != NODE_VARIABLE)
      return true;
  return node->kind == NODE_OPAQUE || node->kind == NODE_GOTO || node_is_loop(node) ||
         (node->variable && (node->variable->storage >= STORAGE_STATIC ||
                             node->variable->may_be_alias || node->variable->type->is_volatile)) ||
         (!node_is_statement(node) && leaves_element(node, comparing->width));
}

static bool only_compares(const Function *function, Comparing comparing) {
  if (function_doubt(comparing.source, function) || comparing.depth++ == DEEPEST)
    return false;
  return function->is_library
             ? function->pure && !function->pure->errors
             : !function->guard && !node_find(function->body, does_more, &comparing);
}

void lower_sort(Lowering *lowering, const Node *node) {
  Body *body = lowering->body;
  const Type *bytes = integer_type(8, false);
  const Node *name = node_without_implicit_casts(node->children[3]);
  const Function *comparison = name->construct == CONSTRUCT_FUNCTION_NAME ? name->function : NULL;
  Node *data = arena_make(body->arena, Node);
  *data = *node;
  data->child_count--;
  Node **arguments = lower_operands(lowering, data, ORDER_OF_ARGUMENTS);
  gint64 width;
  if (body->obstacle)
    return;
  if (!comparison || comparison->is_library || !node_integer(arguments[2], &width) || width <= 0 ||
      !only_compares(comparison, (Comparing){body->source, width, 0})) {
    body_obstruct(body, node,
                  "it calls `qsort`, and the comparison may look past its two elements");
    return;
  }
  Stmt *stmt = emit(lowering, STMT_COPY);
  stmt->target = bytes_at(body, arguments[0]);
  stmt->value = bytes_at(body, arguments[0]);
  stmt->size = make_binary(body, OP_MULTIPLY, bytes, make_cast(body, bytes, arguments[1]),
                           make_integer(body, bytes, width));
  stmt->sorts_by = comparison;
  stmt->sorted_width = width;
}
