/* What C and the declarations say about which cells can be the same memory. */
#include "body/body.h"

static bool is_untyped(const Reference *reference) {
  const Type *type = reference->cell->type;
  for (const Node *part = reference->cell; node_is_memory(part) && part->child_count;
       part = part->children[0])
    if (part->children[0]->type->is_union)
      return true;
  return reference->size || !type_is_scalar(type) || type_may_alias(type) ||
         (type->kind == TYPE_INTEGER && type->bytes == 1);
}

static const Node *innermost_member(const Node *cell) {
  while (cell->kind == NODE_INDEX && cell->children[0]->type->kind == TYPE_ARRAY)
    cell = cell->children[0];
  return cell->kind == NODE_MEMBER ? cell : NULL;
}

/* Two structs of one type are the same or apart, and so are their members. */
static bool are_different_members(const Node *a, const Node *b) {
  for (const Node *x = innermost_member(a); x; x = innermost_member(x->children[0]))
    for (const Node *y = innermost_member(b); y; y = innermost_member(y->children[0]))
      if (type_equal(x->children[0]->type, y->children[0]->type) && x->value != y->value)
        return true;
  return false;
}

static long width_of_parts(const Type *type) {
  return type->kind == TYPE_COMPLEX    ? -type->bytes / 2
         : type->kind == TYPE_FLOATING ? -type->bytes
         : type->kind == TYPE_POINTER  ? 0
                                       : type->bytes;
}

static bool types_are_apart(const Reference *a, const Reference *b) {
  return !is_untyped(a) && !is_untyped(b) &&
         (width_of_parts(a->cell->type) != width_of_parts(b->cell->type) ||
          are_different_members(a->cell, b->cell));
}

static bool is_constant(const Object *object) {
  return object->is_literal || (object->variable && type_is_constant(object->variable->type));
}

/* A pointer that is declared with a new block, and keeps it. */
static bool is_fresh(const Source *source, const Variable *pointer) {
  if (!pointer || pointer->storage != STORAGE_LOCAL || pointer->is_assigned ||
      pointer->has_hidden_use || !source->is_preprocessed)
    return false;
  const Node *declaration = node_find(pointer->owner->body, node_declares, pointer);
  const Node *call = declaration ? node_without_casts(declaration->children[0]) : NULL;
  return call && call->kind == NODE_CALL && call->function->is_library &&
         !function_doubt(source, call->function) &&
         library_role(call->function->name) == LIBRARY_ALLOCATES;
}

static bool is_given(const Variable *pointer) {
  return pointer && pointer->storage == STORAGE_PARAMETER && !pointer->is_assigned &&
         !pointer->has_hidden_use;
}

static bool is_known_whole(const Source *source, const Object *object) {
  return (object->variable && !object->variable->may_be_alias) || is_fresh(source, object->pointer);
}

static bool excludes(const Source *source, const Object *a, const Object *b) {
  if (a->variable && a->variable->storage == STORAGE_LOCAL && is_given(b->pointer))
    return true;
  if (is_given(a->pointer) && (a->pointer->is_restrict ? is_given(b->pointer) || b->variable
                                                       : is_fresh(source, b->pointer)))
    return true;
  return is_known_whole(source, a) && is_known_whole(source, b);
}

static bool objects_are_apart(const Source *source, const Object *x, const Object *y) {
  return x != y && (!x->is_shared || !y->is_shared || is_constant(x) || is_constant(y) ||
                    excludes(source, x, y) || excludes(source, y, x));
}

bool references_may_meet(Body *body, const Reference *a, const Reference *b) {
  if (objects_are_apart(body->source, cell_object(body, a->cell), cell_object(body, b->cell)))
    return false;
  if (!body->source->dialect.strict_aliasing || !types_are_apart(a, b))
    return true;
  body->relies_on_types = true;
  return false;
}

bool store_may_replace(Body *body, const Reference *store, const Reference *earlier) {
  const Object *x = cell_object(body, store->cell), *y = cell_object(body, earlier->cell);
  return store->is_write && !x->variable && !y->variable &&
         !objects_are_apart(body->source, x, y) &&
         !are_different_members(store->cell, earlier->cell);
}
