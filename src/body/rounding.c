/* gcc 12's vectorizer fuses a*b - c beside a*b + c, under any flags. It finds such a pair by going
   down from two results in step. */
#include "body/body.h"

enum { MAX_STEPS = 20000 };

typedef struct {
  int steps;
} Search;

static const Node *resolved(const Node *node) {
  for (int copies = 0; copies < 8; copies++) {
    const Local *local = node_scalar(node);
    const Stmt *definition = local ? local_definition(local) : NULL;
    if (definition && definition->value)
      node = definition->value;
    else if (node->kind == NODE_CAST && node->children[0]->type->kind == TYPE_FLOATING)
      node = node->children[0];
  }
  return node;
}

static bool is_product(const Node *node) {
  node = resolved(node);
  return node->op == OP_MULTIPLY ||
         (node->op == OP_DIVIDE && node->children[1]->kind == NODE_LITERAL);
}

static bool is_negative(const Node *node) {
  node = resolved(node);
  return node->op == OP_MINUS || (node->op == OP_MULTIPLY && (is_negative(node->children[0]) ||
                                                              is_negative(node->children[1])));
}

static bool subtracts_from_product(const Node *node) {
  Node *const *child = node->children;
  return node->op == OP_SUBTRACT ? is_product(child[0]) && !is_negative(child[1])
                                 : (is_product(child[0]) && is_negative(child[1])) ||
                                       (is_product(child[1]) && is_negative(child[0]));
}

static bool adds_to_product(const Node *node) {
  Node *const *child = node->children;
  return (node->op == OP_ADD ? !is_negative(child[0]) && !is_negative(child[1])
                             : is_negative(child[1])) &&
         (is_product(child[0]) || is_product(child[1]));
}

static bool is_sum(const Node *node) { return node->op == OP_ADD || node->op == OP_SUBTRACT; }

static bool are_pair(Search *search, const Node *a, const Node *b) {
  a = resolved(a);
  b = resolved(b);
  if (a == b || a->type->kind != TYPE_FLOATING || !type_equal(a->type, b->type) ||
      a->kind != b->kind || node_is_memory(a) || (a->op != b->op && !(is_sum(a) && is_sum(b))) ||
      a->child_count != b->child_count || (a->kind == NODE_CALL && !node_means(a, MEANS_ABSOLUTE)))
    return false;
  if (++search->steps > MAX_STEPS ||
      (is_sum(a) && ((subtracts_from_product(a) && adds_to_product(b)) ||
                     (subtracts_from_product(b) && adds_to_product(a)))))
    return true;
  for (int i = 0; i < a->child_count; i++)
    for (int j = 0; j < b->child_count; j++)
      if ((i == j || a->op == OP_MULTIPLY || is_sum(a)) &&
          are_pair(search, a->children[i], b->children[j]))
        return true;
  return false;
}

static bool is_complex_product(const Node *node, const void *data G_GNUC_UNUSED) {
  return (node->op == OP_MULTIPLY || node->op == OP_DIVIDE) &&
         node->children[1]->type->kind == TYPE_COMPLEX &&
         (node->op == OP_DIVIDE || node->children[0]->type->kind == TYPE_COMPLEX);
}

static bool is_result(const Stmt *stmt) {
  const Local *local = stmt_defined(stmt);
  return stmt->kind == STMT_ASSIGN && stmt->target->type->kind == TYPE_FLOATING &&
         (!local || !local_definition(local));
}

bool body_has_pairs(Body *body) {
  Search search = {0};
  for_each (Stmt, a, body->statements) {
    if (node_find(a->value, is_complex_product, NULL))
      return true;
    for_each (Stmt, b, a->list ? a->list : a->other)
      if (a->index < b->index && is_result(a) && is_result(b) &&
          (stmt_defined(a) || stmt_defined(b)
               ? stmt_defined(a) && stmt_defined(b) && stmt_defined(a) != stmt_defined(b)
               : cell_object(body, a->target) == cell_object(body, b->target)) &&
          are_pair(&search, a->value, b->value))
        return true;
  }
  return false;
}
