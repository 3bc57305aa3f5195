/* C leaves the order of operands open, and we have chosen one. This checks that the choice does not
   show, or is that of the compiler. */
#include "body/passes.h"

/* The Locals and Objects that an operand touches. */
typedef struct {
  GHashTable *written, *touched, *read_last;
} Touched;

static void note_reads(Body *body, Stmt *stmt, GHashTable *touched, GHashTable *written) {
  GPtrArray *references = stmt_references(body, stmt), *locals = stmt_locals(body, stmt);
  for_each (Reference, reference, references) {
    g_hash_table_add(touched, cell_object(body, reference->cell));
    if (reference->is_write)
      g_hash_table_add(written, cell_object(body, reference->cell));
  }
  for_each (Local, local, locals)
    g_hash_table_add(touched, local);
}

static void note_effects(Body *body, Stmt *stmt, const Touched *found) {
  note_reads(body, stmt, found->touched, found->written);
  void *changed = stmt->kind == STMT_OUTPUT ? (void *)body : stmt_defined(stmt);
  if (changed) {
    g_hash_table_add(found->written, changed);
    g_hash_table_add(found->touched, changed);
  }
}

static bool is_reached_by_callee(Body *body, const Recursion *recursion, Object *object) {
  bool is_reached = object->is_shared || object_is_held(body, object);
  for_each (Local, member, object->members)
    is_reached |= !recursion_owns(recursion, member);
  for_each (Node, parameter, recursion->parameters)
    is_reached |=
        parameter->type->kind == TYPE_POINTER && pointer_object(body, parameter) == object;
  return is_reached;
}

/* A recursive call does all that the function does, but to variables of its own. */
static void note_call(Body *body, const Recursion *recursion, const Touched *found) {
  Touched all = {arena_table(body->arena), arena_table(body->arena), NULL};
  for (int i = recursion->loop->index; i < recursion->loop->end; i++)
    note_effects(body, body->statements->pdata[i], &all);
  for_each (Object, object, body->objects) {
    if (!g_hash_table_contains(all.touched, object) ||
        !is_reached_by_callee(body, recursion, object))
      continue;
    g_hash_table_add(found->touched, object);
    if (g_hash_table_contains(all.written, object))
      g_hash_table_add(found->written, object);
  }
  for_each (Local, local, body->locals)
    if (local->returns_to && g_hash_table_contains(all.written, local)) {
      g_hash_table_add(found->touched, local);
      g_hash_table_add(found->written, local);
    }
  if (g_hash_table_contains(all.written, body))
    note_effects(body, &(Stmt){.kind = STMT_OUTPUT}, found);
}

static Touched touched_by(Body *body, const GPtrArray *effects, Node *value) {
  Touched found = {arena_table(body->arena), arena_table(body->arena), arena_table(body->arena)};
  for_each (Stmt, outer, effects)
    for (int i = outer->index; i < outer->end;) {
      Stmt *stmt = body->statements->pdata[i];
      bool is_call = stmt->recursion && stmt->recursion->loop->index < outer->index;
      if (is_call)
        note_call(body, stmt->recursion, &found);
      else
        note_effects(body, stmt, &found);
      i = is_call ? stmt->end : i + 1;
    }
  note_reads(body, &(Stmt){.kind = STMT_IF, .value = value}, found.read_last, NULL);
  return found;
}

static gboolean is_in(void *key, void *value G_GNUC_UNUSED, void *table) {
  return g_hash_table_contains(table, key);
}

static bool has_shared_object(const Body *body, GHashTable *table) {
  for_each (Object, object, body->objects)
    if (object->is_shared && g_hash_table_contains(table, object))
      return true;
  return false;
}

static bool is_outside_calls(const Node *node) {
  bool found = node->kind == NODE_ASSIGN || node->kind == NODE_INCREMENT;
  for (int i = 0; i < node->child_count; i++)
    found |= node->children[i] && is_outside_calls(node->children[i]);
  return found;
}

static bool may_call(const Node *node, const void *data G_GNUC_UNUSED) {
  return node->kind == NODE_OPAQUE || (node->kind == NODE_CALL && !node->function->pure);
}

static gboolean is_object(void *key, void *value G_GNUC_UNUSED, void *body) {
  return g_ptr_array_find(((Body *)body)->objects, key, NULL);
}

/* Only a call is ordered against the other operands. Without one, as in `s->cells[s->count++]`, C
   forbids them to touch a cell that one of them writes. */
static void check(Body *body, const Operands *operands) {
  guint count = operands->values->len;
  g_autofree Touched *touched = g_new(Touched, count);
  for (guint i = 0; i < count; i++)
    touched[i] = touched_by(body, operands->effects->pdata[i], operands->values->pdata[i]);
  if (!node_find(operands->origin, may_call, NULL))
    for (guint i = 0; i < count; i++)
      g_hash_table_foreach_remove(touched[i].written, is_object, body);
  for (guint i = 0; i < count; i++)
    for (guint j = 0; j < count; j++) {
      bool effects_meet =
          i != j && g_hash_table_find(touched[i].written, is_in, touched[j].touched);
      body->orders_arguments |= effects_meet && operands->order == ORDER_OF_ARGUMENTS;
      body->needs_objects_apart |= i != j && has_shared_object(body, touched[i].written) &&
                                   (has_shared_object(body, touched[j].touched) ||
                                    has_shared_object(body, touched[j].read_last));
      if ((effects_meet &&
           (operands->order == ORDER_UNKNOWN || is_outside_calls(operands->origin))) ||
          (i != j && g_hash_table_find(touched[i].written, is_in, touched[j].read_last)))
        body_obstruct(body, operands->origin,
                      "its result depends on the order in which operands are evaluated");
    }
}

void body_check_order(Body *body, const GPtrArray *all) {
  if (all->len)
    body_unify_objects(body);
  for_each (Operands, operands, all)
    check(body, operands);
}
