/* Questions about types and nodes. */
#include "frontend/tree.h"

const char *operator_spelling(Operator op) {
  static const char *const spellings[] = {"",  "*",  "/",  "%",  "+",  "-",  "<<", ">>",
                                          "<", ">",  "<=", ">=", "==", "!=", "&",  "^",
                                          "|", "&&", "||", ",",  "+",  "-",  "~",  "!"};
  return spellings[op];
}

bool operator_compares(Operator op) { return op >= OP_LESS && op <= OP_NOT_EQUAL; }

bool type_is_arithmetic(const Type *type) { return type->kind <= TYPE_COMPLEX; }

bool type_is_indexable(const Type *type) {
  return type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY;
}

const Type *type_without_arrays(const Type *type) {
  return type->kind == TYPE_ARRAY ? type_without_arrays(type->element) : type;
}

bool type_equal(const Type *a, const Type *b) {
  if (a == b)
    return true;
  if (a->kind != b->kind)
    return false;
  if (type_is_indexable(a))
    return a->length == b->length && a->length >= 0 && type_equal(a->element, b->element);
  return a->spelling && g_strcmp0(a->spelling, b->spelling) == 0;
}

bool have_same_varying_rows(const Type *a, const Type *b) {
  return type_is_indexable(a) && type_is_indexable(b) && a->element->varying &&
         a->element->varying == b->element->varying;
}

bool node_is_loop(const Node *node) { return node->kind == NODE_LOOP || node->kind == NODE_DO; }

bool node_repeats(const Node *node) {
  if (node->kind != NODE_DO)
    return node->kind == NODE_LOOP;
  const Node *condition = node->children[1];
  return condition->kind != NODE_LITERAL || condition->type->kind != TYPE_INTEGER ||
         condition->value;
}

bool node_is_statement(const Node *node) { return node->kind >= NODE_BLOCK; }

const Node *node_without_implicit_casts(const Node *node) {
  while (node->kind == NODE_CAST && node->is_implicit)
    node = node->children[0];
  return node;
}

const Node *node_find(const Node *node, NodeTest *matches, const void *data) {
  if (!node || matches(node, data))
    return node;
  for (int i = 0; i < node->child_count; i++) {
    const Node *found = node_find(node->children[i], matches, data);
    if (found)
      return found;
  }
  return NULL;
}

static bool is_loop(const Node *node, const void *data G_GNUC_UNUSED) { return node_is_loop(node); }

bool node_declares(const Node *node, const void *variable) {
  return node->kind == NODE_DECLARATION && node->variable == variable;
}

bool node_defines(const Node *node, const void *variable) {
  return node_defined_variable(node) == variable;
}

bool node_is_union(const Node *node, const void *unused G_GNUC_UNUSED) {
  return node->type->is_union;
}

typedef struct {
  NodeTest *test;
  const void *data;
  GHashTable *seen; /* functions */
} Reach;

static bool passes_or_leads_to(const Node *node, const void *data) {
  const Reach *reach = data;
  return reach->test(node, reach->data) ||
         (node->kind == NODE_CALL && g_hash_table_add(reach->seen, (void *)node->function) &&
          node_find(node->function->body, passes_or_leads_to, reach));
}

bool node_reaches(const Node *node, NodeTest *test, const void *data) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  return node_find(node, passes_or_leads_to, &(Reach){test, data, seen});
}

bool node_makes_address_a_number(const Node *node, const void *unused G_GNUC_UNUSED) {
  return node->kind == NODE_CAST && node->type->kind == TYPE_INTEGER &&
         type_is_indexable(node->children[0]->type);
}

bool local_needs_attributes(const Variable *variable) {
  return variable->may_be_alias ||
         (variable->is_aligned && variable->escapes &&
          node_reaches(variable->owner->body, node_makes_address_a_number, NULL));
}

bool node_guards(const Node *node, const void *data G_GNUC_UNUSED) {
  return node->kind == NODE_CONDITIONAL || node->op == OP_AND || node->op == OP_OR;
}

bool call_may_be_rounded(const Node *node) {
  return node_sets_errno(node, NULL) && !node->function->pure->is_exact;
}

bool node_is_rounded_call(const Node *node, const void *unused G_GNUC_UNUSED) {
  return call_may_be_rounded(node);
}

bool node_is_exit(const Node *node, const void *unused G_GNUC_UNUSED) {
  return node->kind == NODE_BREAK || node->kind == NODE_RETURN || node->kind == NODE_GOTO;
}

bool node_sets_errno(const Node *node, const void *unused G_GNUC_UNUSED) {
  return node->kind == NODE_CALL && node->function->pure && node->function->pure->errors;
}

static bool note_errors(const Node *node, const void *errors) {
  *(unsigned *)errors |= node_sets_errno(node, NULL) ? node->function->pure->errors : 0;
  return false;
}

unsigned node_errors(const Node *node) {
  unsigned errors = 0;
  node_reaches(node, note_errors, &errors);
  return errors;
}

const Node *node_without_casts(const Node *node) {
  while (node && node->kind == NODE_CAST)
    node = node->children[0];
  return node;
}

bool node_is_variable(const Node *node, const void *variable) {
  return node->kind == NODE_VARIABLE && node->variable == variable;
}

bool node_contains_loop(const Node *node) { return node_find(node, is_loop, NULL); }

static bool is_side_effect(const Node *node, const void *data G_GNUC_UNUSED) {
  return node->kind == NODE_ASSIGN || node->kind == NODE_INCREMENT || node->kind == NODE_OPAQUE ||
         (node->kind == NODE_CALL && !node->function->is_library);
}

bool node_has_side_effects(const Node *node) { return node_find(node, is_side_effect, NULL); }

bool node_is_within(const Node *node, const Node *ancestor) {
  while (node && node != ancestor)
    node = node->parent;
  return node;
}

Variable *node_defined_variable(const Node *node) {
  if (node->kind == NODE_DECLARATION)
    return node->variable;
  bool assigns = node->kind == NODE_ASSIGN || node->kind == NODE_INCREMENT;
  return assigns && node->children[0]->kind == NODE_VARIABLE ? node->children[0]->variable : NULL;
}

bool node_equal(const Node *a, const Node *b) {
  if (a->kind != b->kind || a->op != b->op || a->child_count != b->child_count ||
      a->variable != b->variable || a->function != b->function || a->kind == NODE_OPAQUE ||
      g_strcmp0(a->text, b->text) != 0 || a->is_postfix != b->is_postfix ||
      (a->kind == NODE_CAST && !type_equal(a->type, b->type)))
    return false;
  for (int i = 0; i < a->child_count; i++)
    if (!node_equal(a->children[i], b->children[i]))
      return false;
  return true;
}

const Function *node_function(const Node *node) {
  while (node->parent)
    node = node->parent;
  return node->function;
}

bool node_means(const Node *node, Meaning meaning) {
  return node->kind == NODE_CALL && node->function->pure &&
         node->function->pure->meaning == meaning;
}

bool node_is_square_root(const Node *node) {
  return node_means(node, MEANS_SQUARE_ROOT) && node->type->bytes <= 8;
}

bool node_is_like(const Node *node, const void *other) { return node_equal(node, other); }
