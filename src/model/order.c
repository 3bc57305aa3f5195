/* C leaves open the order of operands and arguments, and in new loops a compiler may choose
   another. That shows only if a call in one of them meets another's memory, and one of the two
   writes it. */
#include "model/builder.h"

static const Node *full_expression(const Node *node) {
  while (node->parent && !node_is_statement(node->parent))
    node = node->parent;
  return node;
}

static bool is_store(const Touch *touch, const Node *assignment) {
  return touch->is_write && assignment->kind == NODE_ASSIGN &&
         assignment->children[0] == touch->node;
}

/* The expression that may evaluate the two in either order; or NULL. */
static const Node *unordered_in(const Touch *a, const Touch *b) {
  const Node *shared = a->node;
  while (!node_is_within(b->node, shared))
    shared = shared->parent;
  return shared == a->node || shared == b->node || node_guards(shared, NULL) ||
                 shared->op == OP_COMMA || is_store(a, shared) || is_store(b, shared)
             ? NULL
             : shared;
}

void note_touch(Builder *builder, Touch touch) {
  const Node *whole = full_expression(touch.node);
  for (guint i = builder->touches->len; i-- > builder->first_touch;) {
    const Touch *other = builder->touches->pdata[i];
    if (other->whole != whole)
      break;
    if (other->storage != touch.storage)
      continue;
    if (other->node == touch.node && other->is_write == touch.is_write)
      return;
    bool has_call = other->node->kind == NODE_CALL || touch.node->kind == NODE_CALL;
    const Node *shared =
        has_call && (other->is_write || touch.is_write) ? unordered_in(other, &touch) : NULL;
    if (shared)
      obstruct(builder, shared, "its result depends on the order in which operands are evaluated");
  }
  Touch *kept = arena_make(builder->arena, Touch);
  *kept = touch;
  kept->whole = whole;
  g_ptr_array_add(builder->touches, kept);
}

void touches_return(Builder *builder, const Node *call, guint callers_first) {
  g_autoptr(GPtrArray) inside = g_ptr_array_new();
  for (guint i = builder->first_touch; i < builder->touches->len; i++)
    g_ptr_array_add(inside, builder->touches->pdata[i]);
  g_ptr_array_set_size(builder->touches, (int)builder->first_touch);
  builder->first_touch = callers_first;
  for_each (Touch, touch, inside)
    if (touch->owner != call->function)
      note_touch(builder, (Touch){call, touch->storage, touch->owner, touch->is_write, NULL});
}
