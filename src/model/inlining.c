/* New loops keep a function from being inlined, or from being moved out of a loop. This finds the
   functions for which that could change what the compiler fuses in their callers. */
#include "model/rounding.h"

static bool is_in_arithmetic(const Node *node) {
  while (node->parent && !node_is_statement(node->parent) && node->parent->kind != NODE_CALL) {
    node = node->parent;
    if (is_floating_operation(node))
      return true;
  }
  return false;
}

static bool computes_with(const Node *node, const void *variable) {
  return node->kind == NODE_VARIABLE && node->variable == variable && is_in_arithmetic(node);
}

/* Once a call is inlined, the compiler may keep the cells of such an object in registers. */
static bool lends_small_local(const Node *node, const void *data G_GNUC_UNUSED) {
  enum { LARGEST = 256 };
  const Variable *variable = node->kind == NODE_VARIABLE ? node->variable : NULL;
  return variable && variable->storage == STORAGE_LOCAL && variable->type->bytes > 0 &&
         variable->type->bytes <= LARGEST &&
         (variable->type->kind == TYPE_ARRAY || node->parent->kind == NODE_ADDRESS) &&
         node_find(variable->owner->body, computes_with, variable);
}

static bool returns_product(const Node *node, const void *data G_GNUC_UNUSED) {
  return node->kind == NODE_RETURN && node->children[0] && expression_is_product(node->children[0]);
}

typedef struct {
  const Source *source;
  const Function *callee;
  GHashTable *seen;
} Calls;

static bool sways(const Source *source, const Function *function, GHashTable *seen);

static bool is_swaying_call(const Node *node, const void *data) {
  const Calls *calls = data;
  if (node->kind != NODE_CALL || node->function != calls->callee)
    return false;
  const Node *user = node->parent;
  while (user->kind == NODE_CAST)
    user = user->parent;
  const Variable *holder = node_defined_variable(user);
  bool is_in_loop = false;
  for (const Node *above = node; above; above = above->parent)
    is_in_loop |= node_is_loop(above);
  bool is_computed_with = is_in_arithmetic(node) ||
                          (holder && node_find(node_function(node)->body, computes_with, holder));
  bool meets_arithmetic =
      node_find(node, lends_small_local, NULL) ||
      (is_computed_with && (is_in_loop || node_find(calls->callee->body, returns_product, NULL)));
  return (meets_arithmetic && node_rounding(node_function(node)->body).may_fuse) ||
         (user->kind == NODE_RETURN && sways(calls->source, node_function(node), calls->seen));
}

static bool sways(const Source *source, const Function *function, GHashTable *seen) {
  if (!g_hash_table_add(seen, (void *)function))
    return false;
  for_each (Function, caller, source->functions)
    if (node_find(caller->body, is_swaying_call, &(Calls){source, function, seen}))
      return true;
  return false;
}

bool function_sways_fusing(const Source *source, const Function *function) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  return sways(source, function, seen);
}

static bool calls_fusing_helper(const Node *node, const void *seen) {
  const Function *callee = node->kind == NODE_CALL ? node->function : NULL;
  return callee && callee->body && !callee->is_imported &&
         g_hash_table_add((GHashTable *)seen, (void *)callee) &&
         node_rounding(callee->body).may_fuse;
}

bool source_has_fusing_helper(const Source *source) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  for_each (Function, caller, source->functions)
    if (!caller->is_imported && (!source->is_preprocessed || source_may_run(source, caller)) &&
        node_find(caller->body, calls_fusing_helper, seen))
      return true;
  return false;
}
