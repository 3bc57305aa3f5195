/* Finds which Object each pointer leads into, by unification. Only private objects rely on it for
   their safety: all that is assumed of shared ones is tested at run time. */
#include "body/passes.h"
#include "frontend/print.h"

static Object *leader(Object *object) {
  while (object && object->merged_into)
    object = object->merged_into;
  return object;
}

static Object *object_new(Body *body, const char *label) {
  Object *object = arena_make(body->arena, Object);
  *object = (Object){.label = label, .members = arena_list(body->arena)};
  g_ptr_array_add(body->objects, object);
  return object;
}

static bool has_start(const Object *object) { return object->is_shared || object->is_private; }

static Object *unify(Body *body, Object *a, Object *b) {
  a = leader(a);
  b = leader(b);
  if (!a || !b || a == b)
    return a ? a : b;
  if (!has_start(a) && has_start(b))
    return unify(body, b, a);
  body->merges++;
  b->merged_into = a;
  if (has_start(b)) {
    a->is_merged = true;
    a->variable = a->pointer = NULL;
    a->is_shared |= b->is_shared;
    a->is_private |= b->is_private;
    a->is_loaded |= b->is_loaded;
    a->has_loaded_start |= b->has_loaded_start;
    a->is_literal &= b->is_literal;
    a->is_copy |= b->is_copy;
    g_ptr_array_extend(a->members, b->members, NULL, NULL);
  }
  return a;
}

static const char *label_of(Body *body, const Node *node) {
  while (node->kind != NODE_MEMBER && node->kind != NODE_VARIABLE && node->child_count)
    node = node->children[0];
  return node->kind == NODE_MEMBER
             ? node->text
             : arena_keep(body->arena, expression_text(node, NULL, NULL), g_free);
}

/* The object that is known by this key, and is a part of `holder` if that is not NULL. */
static Object *object_for(Body *body, Object *holder, const void *key, const Node *use) {
  Object *found = NULL;
  for_each (Object, object, body->objects)
    if (object->key == key && leader(object->holder) == leader(holder))
      found = unify(body, found, object);
  if (found)
    return found;
  found = object_new(body, label_of(body, use));
  found->key = key;
  found->holder = holder;
  return found;
}

static Object *shared(Object *object) {
  object->is_merged |= object->is_private;
  object->is_shared = true;
  return object;
}

/* It may have been joined with another before it was known to come from shared memory. */
static Object *loaded(Body *body, Object *object) {
  if (!object->has_loaded_start) {
    body->merges++;
    object->is_merged |= has_start(object);
    object->variable = object->pointer = NULL;
    object->is_literal = false;
  }
  object->is_loaded = object->has_loaded_start = true;
  return shared(object);
}

static Object *literal_object(Body *body, const Node *string) {
  Object *object = shared(object_for(body, NULL, string->text, string));
  object->is_literal |= !object->is_merged;
  object->is_copy |= string->function->is_imported;
  return object;
}

/* What the pointer in this cell leads into. */
static Object *content_of(Body *body, const Node *cell) {
  const Node *member = cell;
  while (member->kind == NODE_INDEX && member->children[0]->type->kind == TYPE_ARRAY)
    member = member->children[0];
  bool is_named = member->kind == NODE_MEMBER && !member->children[0]->type->is_union;
  Object *holder = cell_object(body, cell);
  /* A pointer to a member has no name, and for a private holder a guess is not enough. */
  Object *content =
      object_for(body, holder, is_named && !holder->is_private ? member->text : NULL, cell);
  return holder->is_shared ? loaded(body, content) : content;
}

static Object *private_object(Body *body, Local *local) {
  Object *object = object_new(body, local->variable.name);
  object->is_private = true;
  g_ptr_array_add(object->members, local);
  return object;
}

Object *cell_object(Body *body, const Node *cell) {
  Local *local = node_local(cell);
  if (local)
    return leader(local->self = local->self ? local->self : private_object(body, local));
  if (cell->kind == NODE_MEMBER)
    return cell_object(body, cell->children[0]);
  if (cell->kind == NODE_INDEX || cell->kind == NODE_DEREFERENCE) {
    Object *object = pointer_object(body, cell->children[0]);
    return object ? object : shared(object_for(body, NULL, body, cell));
  }
  if (cell->kind == NODE_LITERAL)
    return literal_object(body, cell);
  Object *object = shared(object_for(body, NULL, cell->variable, cell));
  object->variable = object->is_merged ? NULL : cell->variable;
  return object;
}

Object *pointer_object(Body *body, const Node *pointer) {
  Local *local = node_scalar(pointer);
  gint64 value;
  if (local)
    return leader(local->target =
                      local->target ? local->target : object_new(body, local->variable.name));
  if (pointer->type->kind == TYPE_ARRAY)
    return cell_object(body, pointer);
  if (node_is_memory(pointer))
    return content_of(body, pointer);
  if (pointer->kind == NODE_ADDRESS)
    return cell_object(body, pointer->children[0]);
  if (pointer->kind == NODE_CONDITIONAL)
    return unify(body, pointer_object(body, pointer->children[1]),
                 pointer_object(body, pointer->children[2]));
  if (pointer->child_count && type_is_indexable(pointer->children[0]->type))
    return pointer_object(body, pointer->children[0]);
  return pointer->child_count && node_integer(pointer->children[0], &value) && !value
             ? NULL
             : shared(object_for(body, NULL, body, pointer));
}

static bool may_be_pointers_bytes(const Body *body, const Node *cell) {
  return cell->type->kind != TYPE_POINTER &&
         (node_find(cell, node_is_union, NULL) ||
          (!node_root(cell) && (cell->type->bytes == 1 || !body->source->dialect.strict_aliasing)));
}

/* Whether it may change a pointer without being a store of one. */
static bool stores_bytes(const Body *body, const Stmt *stmt) {
  return stmt->kind == STMT_ASSIGN
             ? !node_scalar(stmt->target) && may_be_pointers_bytes(body, stmt->target)
             : stmt->kind == STMT_COPY;
}

static void follow(Body *body, const Stmt *stmt) {
  if (stores_bytes(body, stmt) && cell_object(body, stmt->target)->is_private)
    for (guint i = 0, count = body->objects->len; i < count; i++) {
      Object *content = body->objects->pdata[i];
      if (leader(content->holder) == cell_object(body, stmt->target))
        loaded(body, leader(content));
    }
  if (stmt->kind != STMT_ASSIGN || stmt->target->type->kind != TYPE_POINTER)
    return;
  Object *value = pointer_object(body, stmt->value);
  if (node_scalar(stmt->target) || cell_object(body, stmt->target)->is_private)
    unify(body, pointer_object(body, stmt->target), value);
}

static void start_objects(Body *body) {
  g_ptr_array_set_size(body->objects, 0);
  for_each (Local, local, body->locals) {
    local->self = local->target = NULL;
    if (!local->argument || local->variable.type->kind != TYPE_POINTER)
      continue;
    local->target = shared(object_new(body, local->variable.name));
    local->target->variable = local->pointee;
    local->target->pointer = local->outer;
  }
  for_each (Stmt, stmt, body->statements)
    if (stmt->kind == STMT_ALLOCATE)
      unify(body, pointer_object(body, stmt->target),
            private_object(body, node_local(stmt->target)));
}

void body_unify_objects(Body *body) {
  start_objects(body);
  for (guint known = G_MAXUINT; known != body->merges + body->objects->len;) {
    known = body->merges + body->objects->len;
    for_each (Stmt, stmt, body->prologue)
      follow(body, stmt);
    for_each (Stmt, stmt, body->statements) {
      follow(body, stmt);
      GPtrArray *references = stmt_references(body, stmt);
      for_each (Reference, reference, references)
        cell_object(body, reference->cell);
    }
  }
  for_each (Stmt, stmt, body->prologue)
    if (stmt->target->type->kind == TYPE_POINTER && !pointer_object(body, stmt->target)->is_merged)
      pointer_object(body, stmt->target)->is_loaded = false;
}

/* The loop as written has it at another address. */
static bool is_displaced(const Object *object) {
  return object && (object->is_private || object->is_copy);
}

static bool is_displaced_pointer(Body *body, const Node *node) {
  return type_is_indexable(node->type) && is_displaced(pointer_object(body, node));
}

/* The pointer that it is compared with may lead to the helper's own table or string, and not to our
 * copy. */
static bool compares_table(Body *body, const Node *comparison, int side) {
  const Node *own = comparison->children[side], *other = comparison->children[!side];
  if (!is_displaced_pointer(body, own) || !type_is_indexable(other->type))
    return false;
  const Object *object = pointer_object(body, other);
  if (object && pointer_object(body, own)->is_copy && !object->is_literal)
    return true;
  for_each (Local, member, pointer_object(body, own)->members)
    if (member->table && object && object->is_shared)
      return true;
  return false;
}

static bool reveals_address(const Node *node, const void *body) {
  if (node->kind == NODE_BINARY && (operator_compares(node->op) || node->op == OP_SUBTRACT))
    return compares_table((Body *)body, node, 0) || compares_table((Body *)body, node, 1);
  return (node->kind == NODE_CAST && node->type->kind == TYPE_INTEGER) || node->kind == NODE_CALL
             ? node->child_count && is_displaced_pointer((Body *)body, node->children[0])
             : false;
}

static bool holds_displaced_pointers(Body *body, const Object *holder) {
  for_each (Object, content, body->objects)
    if (leader(content->holder) == holder && is_displaced(leader(content)))
      return true;
  return false;
}

static bool lets_escape(Body *body, const Stmt *stmt) {
  const Local *local = stmt_defined(stmt);
  if (stmt->kind == STMT_COPY)
    return holds_displaced_pointers(body, cell_object(body, stmt->value));
  GPtrArray *references = stmt_references(body, (Stmt *)stmt);
  for_each (Reference, read, references)
    if (!read->is_write && may_be_pointers_bytes(body, read->cell) &&
        holds_displaced_pointers(body, cell_object(body, read->cell)))
      return true;
  return node_find(stmt->value, reveals_address, body) ||
         node_find(stmt->target, reveals_address, body) ||
         (stmt->kind == STMT_ASSIGN && is_displaced_pointer(body, stmt->value) &&
          (local ? local->is_live || local->is_exposed
                 : cell_object(body, stmt->target)->is_shared));
}

/* Whether its last block is gone when it runs again, so that one buffer serves. */
static bool is_released_in_time(Body *body, const Stmt *allocation) {
  const Stmt *loop = allocation->parent;
  while (loop->kind != STMT_LOOP)
    loop = loop->parent;
  const Object *object = pointer_object(body, allocation->target);
  for_each (Stmt, stmt, body->statements) {
    const Local *local = stmt_defined(stmt);
    bool holds_it = stmt->kind == STMT_ASSIGN && stmt->target->type->kind == TYPE_POINTER &&
                    pointer_object(body, stmt->target) == object;
    if (loop != body->loop && holds_it &&
        !(local && local_definition(local) && stmt_holds(loop, stmt) &&
          stmt_reaches_all_uses(body, stmt, stmt->list)))
      return false;
  }
  return true;
}

static void check_statement(Body *body, Stmt *stmt) {
  stmt->piles_up = stmt->kind == STMT_ALLOCATE && !is_released_in_time(body, stmt);
  if (lets_escape(body, stmt))
    body_obstruct(body, stmt->origin,
                  "it keeps memory that it allocates, or the address of one of its own variables "
                  "or of another file's string");
  const Object *freed = stmt->kind == STMT_FREE ? pointer_object(body, stmt->value) : NULL;
  if (freed && freed->is_shared)
    body_obstruct(body, stmt->origin, "it frees memory that it has not allocated");
  GPtrArray *references = stmt_references(body, stmt);
  for_each (Reference, reference, references) {
    const Object *object = cell_object(body, reference->cell);
    if (!has_start(object) || (reference->is_write && object->is_shared && object->is_private))
      body_obstruct(body, stmt->origin, "`%s` may or may not lead to one of its temporaries",
                    object->label);
  }
}

bool object_is_held(const Body *body, const Object *object) {
  for_each (Object, content, body->objects)
    if (content->holder && leader(content) == object)
      return true;
  return false;
}

void body_find_objects(Body *body) {
  body_unify_objects(body);
  for_each (Stmt, stmt, body->statements)
    check_statement(body, stmt);
}

void body_drop_frees(Body *body) {
  for_each (Stmt, stmt, body->statements)
    if (stmt->kind == STMT_FREE)
      g_ptr_array_remove(stmt->list, stmt);
  body_index(body);
  body_prune(body);
}
