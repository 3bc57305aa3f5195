/* Splits the local structs and arrays whose parts are only ever named by constants. */
#include "body/passes.h"

typedef struct {
  long offset;
  Node *scalar;
} Leaf;

static bool passes_union(const Node *cell) {
  for (; cell->child_count; cell = cell->children[0])
    if (cell->children[0]->type->is_union)
      return true;
  return false;
}

static Local *whole_of(const Node *cell, long *offset) {
  const Node *whole;
  return type_is_scalar(cell->type) && cell->type->spelling && cell->kind != NODE_VARIABLE &&
                 node_is_memory(cell) && cell_offset(cell, &whole, offset) && !passes_union(cell)
             ? node_local(whole)
             : NULL;
}

static const char *name_of(Body *body, const Node *cell) {
  if (cell->kind == NODE_VARIABLE)
    return cell->variable->name;
  const char *whole = name_of(body, cell->children[0]);
  return cell->kind == NODE_MEMBER
             ? arena_printf(body->arena, "%s_%s", whole, cell->text)
             : arena_printf(body->arena, "%s%ld", whole, cell->children[1]->value);
}

static Node *as_scalar(Body *body, Node *node, void *split) {
  long offset = 0;
  GPtrArray *leaves = g_hash_table_lookup(split, whole_of(node, &offset));
  if (!leaves)
    return node;
  for_each (Leaf, leaf, leaves)
    if (leaf->offset == offset)
      return leaf->scalar;
  const Type *type = type_without_enum(node->type);
  Leaf *leaf = arena_make(body->arena, Leaf);
  *leaf =
      (Leaf){offset, make_variable(body, &local_new(body, name_of(body, node), type)->variable)};
  node_local(leaf->scalar)->scope = whole_of(node, &offset)->scope;
  g_ptr_array_add(leaves, leaf);
  return leaf->scalar;
}

bool body_split_aggregates(Body *body) {
  g_autofree int *plain_uses = g_new0(int, body->locals->len + 1);
  for_each (Stmt, stmt, body->statements) {
    GPtrArray *references = stmt_references(body, stmt);
    for_each (Reference, reference, references) {
      long offset;
      const Local *whole = reference->size ? NULL : whole_of(reference->cell, &offset);
      if (whole)
        plain_uses[whole->index]++;
    }
  }
  g_autoptr(GHashTable) split = g_hash_table_new(NULL, NULL);
  for_each (Local, local, body->locals)
    if (local->uses && local->uses == plain_uses[local->index] && !local->table)
      g_hash_table_insert(split, local, arena_list(body->arena));
  if (g_hash_table_size(split))
    body_rewrite(body, as_scalar, split);
  return g_hash_table_size(split);
}
