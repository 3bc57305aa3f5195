/* gcc 12's vectorizer fuses a*b - c beside a*b + c, under any flags. It finds such a pair by going
   down from two results in step. */
#include "model/rounding.h"
#include "body/body.h"

enum { MAX_COMPARISONS = 20000 };

typedef struct {
  int steps;
  GHashTable *values; /* of the user's text: the use of a variable -> what it was last given */
} Search;

static const Node *value_of(const Search *search, const Node *node) {
  if (search->values)
    return g_hash_table_lookup(search->values, node);
  const Local *local = node_scalar(node);
  const Stmt *definition = local ? local_definition(local) : NULL;
  return definition ? definition->value : NULL;
}

static const Node *resolved(const Search *search, const Node *node) {
  for (int copies = 0; copies < 8; copies++) {
    if (value_of(search, node))
      node = value_of(search, node);
    else if (node->kind == NODE_CAST && node->children[0]->type->kind == TYPE_FLOATING)
      node = node->children[0];
  }
  return node;
}

static bool is_product(const Search *search, const Node *node) {
  node = resolved(search, node);
  return node->op == OP_MULTIPLY ||
         (node->op == OP_DIVIDE && node->children[1]->kind == NODE_LITERAL);
}

static bool is_negative(const Search *search, const Node *node) {
  node = resolved(search, node);
  return node->op == OP_MINUS ||
         (node->op == OP_MULTIPLY &&
          (is_negative(search, node->children[0]) || is_negative(search, node->children[1])));
}

static bool subtracts_from_product(const Search *search, const Node *node) {
  Node *const *child = node->children;
  return node->op == OP_SUBTRACT
             ? is_product(search, child[0]) && !is_negative(search, child[1])
             : (is_product(search, child[0]) && is_negative(search, child[1])) ||
                   (is_product(search, child[1]) && is_negative(search, child[0]));
}

static bool adds_to_product(const Search *search, const Node *node) {
  Node *const *child = node->children;
  return (node->op == OP_ADD ? !is_negative(search, child[0]) && !is_negative(search, child[1])
                             : is_negative(search, child[1])) &&
         (is_product(search, child[0]) || is_product(search, child[1]));
}

static bool is_sum(const Node *node) { return node->op == OP_ADD || node->op == OP_SUBTRACT; }

static bool is_leaf(const Node *node) {
  return node->kind == NODE_VARIABLE || node_is_memory(node);
}

static bool are_pair(Search *search, const Node *a, const Node *b) {
  a = resolved(search, a);
  b = resolved(search, b);
  if (a == b || a->type->kind != TYPE_FLOATING || !type_equal(a->type, b->type) ||
      a->kind != b->kind || is_leaf(a) || (a->op != b->op && !(is_sum(a) && is_sum(b))) ||
      a->child_count != b->child_count || (a->kind == NODE_CALL && !node_means(a, MEANS_ABSOLUTE)))
    return false;
  if (++search->steps > MAX_COMPARISONS ||
      (is_sum(a) && ((subtracts_from_product(search, a) && adds_to_product(search, b)) ||
                     (subtracts_from_product(search, b) && adds_to_product(search, a)))))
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

typedef struct {
  Search search;
  GHashTable *latest; /* Variable -> its value */
  GPtrArray *stores;
} Reading;

static bool pairs_with_earlier_store(Reading *reading, const Node *store) {
  for_each (const Node, earlier, reading->stores) {
    reading->search.steps = 0;
    if (earlier->parent == store->parent &&
        stored_object(earlier->children[0]) == stored_object(store->children[0]) &&
        !node_equal(earlier->children[0], store->children[0]) &&
        are_pair(&reading->search, earlier->children[1], store->children[1]))
      return true;
  }
  g_ptr_array_add(reading->stores, (void *)store);
  return false;
}

static const Node *element_of(const Node *list, int index) {
  const Node *node = list->children[index];
  return node && node->construct == CONSTRUCT_DESIGNATED && node->child_count
             ? node->children[node->child_count - 1]
             : node;
}

/* As in an initializer, or the arguments of CMPLX. */
static bool lists_pair(Search *search, const Node *list) {
  for (int i = 1; i < list->child_count; i++) {
    const Node *a = element_of(list, i - 1), *b = element_of(list, i);
    search->steps = 0;
    if (a && b && a->type && b->type && are_pair(search, a, b))
      return true;
  }
  return false;
}

static bool finds_pair(Reading *reading, const Node *node) {
  if (!node)
    return false;
  for (int i = 0; i < node->child_count; i++)
    if (finds_pair(reading, node->children[i]))
      return true;
  if (node->kind == NODE_VARIABLE)
    g_hash_table_insert(reading->search.values, (void *)node,
                        g_hash_table_lookup(reading->latest, node->variable));
  Variable *defined = node_defined_variable(node);
  if (defined)
    g_hash_table_insert(
        reading->latest, defined,
        node->op == OP_NONE && node->child_count ? node->children[node->child_count - 1] : NULL);
  else if (node->kind == NODE_ASSIGN && node->children[0]->type->kind == TYPE_FLOATING)
    return pairs_with_earlier_store(reading, node);
  bool is_list = node->kind == NODE_LIST || node->kind == NODE_CALL || node->kind == NODE_OPAQUE;
  return is_list ? lists_pair(&reading->search, node) : is_complex_product(node, NULL);
}

bool text_has_pairs(const Node *statement) {
  g_autoptr(Arena) arena = arena_new();
  Reading reading = {{.values = arena_table(arena)}, arena_table(arena), arena_list(arena)};
  return finds_pair(&reading, statement);
}
