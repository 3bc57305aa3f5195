/* Whether the value that a region leaves in a local variable can be read. */
#include "frontend/reader.h"

typedef enum { UNTOUCHED, READ, OVERWRITTEN } Fate;

typedef struct {
  const Variable *variable;
  bool may_have_jumped; /* so that a later assignment may be passed by */
} Search;

static bool jumps_out(const Node *node, const void *statement) {
  if (node->kind != NODE_BREAK && node->kind != NODE_CONTINUE)
    return false;
  while (node != statement && !node_is_loop(node))
    node = node->parent;
  return !node_is_loop(node);
}

static Fate fate_in(const Variable *variable, const Node *node);

static Fate fate_in_order(Search *search, const Node *parent, int first) {
  for (int i = first; i < parent->child_count; i++) {
    const Node *child = parent->children[i];
    Fate fate = fate_in(search->variable, child);
    if (fate == READ || (fate == OVERWRITTEN && !search->may_have_jumped))
      return fate;
    search->may_have_jumped |= node_find(child, jumps_out, child) != NULL;
  }
  return UNTOUCHED;
}

static Fate fate_in_any(const Variable *variable, const Node *node) {
  for (int i = 0; i < node->child_count; i++)
    if (fate_in(variable, node->children[i]) == READ)
      return READ;
  return UNTOUCHED;
}

static Fate own_fate(const Variable *variable, const Node *node) {
  if (node->kind == NODE_ASSIGN && node->op == OP_NONE &&
      node_is_variable(node->children[0], variable)) {
    if (fate_in(variable, node->children[1]) == READ)
      return READ;
    bool is_conditional =
        file_branch_at(node->file, node->start) != file_branch_at(node->file, variable->offset);
    return is_conditional ? UNTOUCHED : OVERWRITTEN;
  }
  if (node->kind == NODE_SWITCH)
    return node_find(node, node_is_variable, variable) ? READ : UNTOUCHED;
  if (node->kind == NODE_BLOCK || (node->kind == NODE_BINARY && node->op == OP_COMMA))
    return fate_in_order(&(Search){variable, false}, node, 0);
  if (node->kind == NODE_LOOP && fate_in(variable, node->children[LOOP_INIT]) == OVERWRITTEN)
    return OVERWRITTEN;
  return node_is_variable(node, variable) ? READ : fate_in_any(variable, node);
}

/* Under a directive, what is overwritten may be a private copy. */
static Fate fate_in(const Variable *variable, const Node *node) {
  Fate fate = node ? own_fate(variable, node) : UNTOUCHED;
  return fate == OVERWRITTEN && statement_has_directive(node) ? UNTOUCHED : fate;
}

bool variable_is_live_after(const Variable *variable, const Node *statement) {
  if (variable->storage >= STORAGE_STATIC || variable->is_address_taken || variable->escapes ||
      variable->has_hidden_use || variable->owner->has_labels)
    return true;
  Search search = {variable, false};
  for (const Node *node = statement; node->parent; node = node->parent) {
    const Node *parent = node->parent;
    if (parent->kind == NODE_BLOCK) {
      Fate fate = fate_in_order(&search, parent, node->position + 1);
      if (fate != UNTOUCHED)
        return fate == READ;
    } else if (parent->kind != NODE_IF && parent->kind != NODE_CASE &&
               parent->kind != NODE_SWITCH) {
      /* Round an enclosing loop. Its start is not run again, so only reads count. */
      for (int i = parent->kind == NODE_LOOP; i < parent->child_count; i++)
        if (fate_in(variable, parent->children[i]) == READ)
          return true;
    }
  }
  return false;
}
