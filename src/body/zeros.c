/* Of +0 and -0, fmin and fmax return the operand that the compiler has put in a certain place, and
   a copy of the call may get another order. So the loop as written must decide each such tie. */
#include "body/passes.h"

#include <math.h>

enum { MAY_TIE = 1 }; /* the `value` of a call */

typedef struct {
  GHashTable *met[2]; /* Local: those that are taken to have no -0, and to have no sign at all */
  GPtrArray *tested;  /* Local: those whose first value must not be -0 */
} Proof;

static bool is_extreme(const Node *node) {
  return node_means(node, MEANS_MINIMUM) || node_means(node, MEANS_MAXIMUM);
}

bool call_may_tie(const Node *node, const void *data G_GNUC_UNUSED) {
  return is_extreme(node) && node->value == MAY_TIE;
}

static bool may_keep_first_value(const Local *local) {
  return local_has_first_value(local) && (local->is_exposed || !local->definitions->len);
}

static bool is_never_zero(const Node *node) {
  const Stmt *definition = node_scalar(node) ? local_definition(node_scalar(node)) : NULL;
  double value;
  if (definition && definition->kind == STMT_ASSIGN && node_number(definition->value, &value))
    node = definition->value;
  return node_number(node, &value) && (float)value != 0;
}

static bool lacks_sign(Proof *proof, const Node *node, bool is_always);

static bool local_lacks_sign(Proof *proof, Local *local, bool is_always) {
  if (!g_hash_table_add(proof->met[is_always], local))
    return true;
  if (may_keep_first_value(local) && is_always)
    return false;
  if (may_keep_first_value(local))
    g_ptr_array_add(proof->tested, local);
  for_each (Stmt, definition, local->definitions)
    if (!lacks_sign(proof, definition->value, is_always))
      return false;
  return true;
}

static bool operation_lacks_sign(Proof *proof, const Node *node, bool is_always) {
  Node *const *child = node->children;
  if (node->op == OP_MULTIPLY && node_equal(child[0], child[1]))
    return true;
  if (!is_always && (node->op == OP_ADD || node->op == OP_SUBTRACT))
    return is_never_zero(child[0]) || is_never_zero(child[1]) || lacks_sign(proof, child[0], false);
  return node->op != OP_SUBTRACT && lacks_sign(proof, child[0], true) &&
         lacks_sign(proof, child[1], true);
}

/* Whether it is never -0; with `is_always`, never negative either. No part of a proof may fail. */
static bool lacks_sign(Proof *proof, const Node *node, bool is_always) {
  Node *const *child = node->children;
  double value;
  if (node_number(node, &value))
    return !signbit(value) || (!is_always && is_never_zero(node));
  if (node->type->kind != TYPE_FLOATING)
    return node->type->kind <= TYPE_BOOL && !(is_always && node->type->is_signed);
  if (node_scalar(node))
    return local_lacks_sign(proof, node_scalar(node), is_always);
  if (node->kind == NODE_CAST) /* a small number may be rounded to zero */
    return lacks_sign(proof, child[0],
                      is_always || (child[0]->type->kind == TYPE_FLOATING &&
                                    child[0]->type->bytes > node->type->bytes));
  if (node->kind == NODE_BINARY)
    return operation_lacks_sign(proof, node, is_always);
  if (node->kind == NODE_CONDITIONAL || is_extreme(node))
    return lacks_sign(proof, child[node->child_count - 2], is_always) &&
           lacks_sign(proof, child[node->child_count - 1], is_always);
  return node_means(node, MEANS_ABSOLUTE) ||
         (node_means(node, MEANS_SQUARE_ROOT) && lacks_sign(proof, child[0], is_always));
}

static void test_first_value(Body *body, Local *local) {
  Node *value = make_variable(body, &local->variable);
  Node *call = make_plain_call(body, "LW_IS_MINUS_ZERO", integer_type(4, true), 1, &value);
  if (!g_ptr_array_find_with_equal_func(body->surprises, call, nodes_are_equal, NULL))
    g_ptr_array_add(body->surprises, call);
}

/* Compilers put a literal in the place that wins. */
static bool is_settled(Body *body, const Node *call) {
  double value;
  for (int i = 0; i < 2; i++)
    if (node_number(call->children[i], &value) || is_never_zero(call->children[i]))
      return true;
  g_autoptr(GHashTable) zeroless = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) signless = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) tested = g_ptr_array_new();
  if (!lacks_sign(&(Proof){{zeroless, signless}, tested}, call, false))
    return false;
  for_each (Local, local, tested)
    test_first_value(body, local);
  return true;
}

static void mark_ties(Body *body, Node *node, bool may_show) {
  if (!node)
    return;
  if (may_show && is_extreme(node) && !is_settled(body, node)) {
    node->value = MAY_TIE;
    body->may_tie = true;
  }
  bool hides_sign = operator_compares(node->op) || node_means(node, MEANS_ABSOLUTE) ||
                    (node->kind == NODE_CAST && node->type->kind <= TYPE_BOOL);
  for (int i = 0; i < node->child_count; i++)
    mark_ties(body, node->children[i], !hides_sign && (may_show || !is_extreme(node)));
}

void body_mark_ties(Body *body) {
  for_each (Stmt, stmt, body->statements) {
    mark_ties(body, stmt->target, true);
    mark_ties(body, stmt->value, true);
    mark_ties(body, stmt->size, true);
  }
}
