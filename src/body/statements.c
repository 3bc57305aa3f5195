/* Questions about the statements of a Body, and the index that answers them. */
#include "body/body.h"

Stmt *stmt_new(Body *body, StmtKind kind, const Node *origin) {
  Stmt *stmt = arena_make(body->arena, Stmt);
  *stmt = (Stmt){.kind = kind,
                 .origin = origin,
                 .body = arena_list(body->arena),
                 .other = arena_list(body->arena)};
  return stmt;
}

Stmt *stmt_assignment(Body *body, Node *target, Node *value, const Node *origin) {
  Stmt *stmt = stmt_new(body, STMT_ASSIGN, origin);
  stmt->target = target;
  stmt->value = value;
  return stmt;
}

Local *stmt_defined(const Stmt *stmt) {
  return stmt->kind == STMT_ASSIGN || stmt->kind == STMT_ALLOCATE ? node_scalar(stmt->target)
                                                                  : NULL;
}

bool stmt_holds(const Stmt *outer, const Stmt *inner) {
  return outer->index <= inner->index && inner->index < outer->end;
}

bool body_is_nest(const Body *body) {
  for_each (Stmt, stmt, body->statements)
    if (stmt->kind == STMT_LOOP && stmt->parent)
      return true;
  return false;
}

bool stmt_reads(const Stmt *stmt, const Local *local) {
  return node_has_local(stmt->value, local) || node_has_local(stmt->size, local) ||
         (!stmt_defined(stmt) && node_has_local(stmt->target, local));
}

bool stmt_may_be_skipped(const Body *body, const Stmt *stmt) {
  int first = ((Stmt *)stmt->list->pdata[0])->index;
  for (int i = first; i < stmt->index; i++) {
    const Stmt *earlier = body->statements->pdata[i];
    if (earlier->kind == STMT_LEAVE && earlier->destination->index < first)
      return true;
  }
  return false;
}

bool stmt_reaches_all_uses(const Body *body, const Stmt *definition, const GPtrArray *list) {
  int end = ((Stmt *)list->pdata[list->len - 1])->end;
  for_each (Stmt, stmt, body->statements)
    if (stmt_reads(stmt, stmt_defined(definition)) &&
        (stmt->index <= definition->index || stmt->index >= end))
      return false;
  return true;
}

bool local_varies_in(const Local *local, const Stmt *stmt) {
  for_each (Stmt, definition, local->definitions)
    if (stmt_holds(stmt, definition))
      return true;
  return local->in_memory;
}

bool local_has_first_value(const Local *local) {
  return local->argument || local->home || local->is_hoisted;
}

Stmt *local_definition(const Local *local) {
  return local->definitions->len == 1 && !local_has_first_value(local) && !local->in_memory
             ? local->definitions->pdata[0]
             : NULL;
}

static bool note_address(const Node *node, const void *data G_GNUC_UNUSED) {
  Local *local = node->kind == NODE_ADDRESS ? node_local(node->children[0]) : NULL;
  if (local)
    local->in_memory = true;
  return false;
}

static void index_statement(Body *body, Stmt *stmt) {
  stmt->index = (int)body->statements->len;
  stmt->is_left = false;
  g_ptr_array_add(body->statements, stmt);
  if (stmt->kind == STMT_LEAVE)
    stmt->destination->is_left = true;
  if ((stmt->kind == STMT_COPY || stmt->kind == STMT_FILL) && node_local(stmt->target))
    node_local(stmt->target)->in_memory = true;
  if (stmt->kind == STMT_COPY && node_local(stmt->value))
    node_local(stmt->value)->in_memory = true;
  node_find(stmt->target, note_address, NULL);
  node_find(stmt->value, note_address, NULL);
  node_find(stmt->size, note_address, NULL);
  GPtrArray *lists[] = {stmt->body, stmt->other};
  for (int i = 0; i < 2; i++)
    for_each (Stmt, inner, lists[i]) {
      inner->parent = stmt;
      inner->list = lists[i];
      index_statement(body, inner);
    }
  stmt->end = (int)body->statements->len;
}

static bool count_use(const Node *node, const void *data G_GNUC_UNUSED) {
  if (node_local(node))
    node_local(node)->uses++;
  return false;
}

static void count_uses(const Stmt *stmt) {
  node_find(stmt_defined(stmt) ? NULL : stmt->target, count_use, NULL);
  node_find(stmt->value, count_use, NULL);
  node_find(stmt->size, count_use, NULL);
}

void body_index(Body *body) {
  g_ptr_array_set_size(body->statements, 0);
  for_each (Local, local, body->locals) {
    g_ptr_array_set_size(local->definitions, 0);
    local->uses = 0;
    local->in_memory = !type_is_scalar(local->variable.type) || local->table;
  }
  index_statement(body, body->loop);
  for_each (Stmt, stmt, body->prologue)
    count_uses(stmt);
  for_each (Stmt, stmt, body->statements) {
    count_uses(stmt);
    if (stmt_defined(stmt))
      g_ptr_array_add(stmt_defined(stmt)->definitions, stmt);
  }
}

void stmt_rewrite(Body *body, Stmt *stmt, Rewrite *rewrite, void *data) {
  stmt->target = node_rewritten(body, stmt->target, rewrite, data);
  stmt->value = node_rewritten(body, stmt->value, rewrite, data);
  stmt->size = node_rewritten(body, stmt->size, rewrite, data);
}

void body_rewrite(Body *body, Rewrite *rewrite, void *data) {
  for_each (Stmt, stmt, body->statements)
    stmt_rewrite(body, stmt, rewrite, data);
  body_index(body);
}

typedef struct {
  Body *body;
  Stmt *stmt;
  GPtrArray *found;
} Collector;

static void add_reference(const Collector *collector, Reference reference) {
  Reference *kept = arena_make(collector->body->arena, Reference);
  *kept = reference;
  kept->stmt = collector->stmt;
  g_ptr_array_add(collector->found, kept);
}

static void collect(const Collector *collector, Node *node, bool is_read, bool is_guarded) {
  if (!node)
    return;
  bool guards = node_guards(node, NULL);
  for (int i = 0; i < node->child_count; i++)
    collect(collector, node->children[i], node->kind != NODE_ADDRESS && node->kind != NODE_MEMBER,
            is_guarded || (guards && i > 0));
  if (is_read && node_is_memory(node) && node->type->kind != TYPE_ARRAY)
    add_reference(collector, (Reference){.cell = node, .is_guarded = is_guarded});
}

GPtrArray *node_references(Body *body, Node *value) {
  Collector collector = {body, NULL, arena_list(body->arena)};
  collect(&collector, value, true, false);
  return collector.found;
}

GPtrArray *stmt_references(Body *body, Stmt *stmt) {
  Collector collector = {body, stmt, arena_list(body->arena)};
  collect(&collector, stmt->size, true, false);
  collect(&collector, stmt->value, stmt->kind != STMT_COPY, false);
  collect(&collector, stmt->target, false, false);
  if (stmt->kind == STMT_COPY)
    add_reference(&collector, (Reference){.cell = stmt->value, .size = stmt->size});
  if (stmt->target && node_is_memory(stmt->target))
    add_reference(&collector, (Reference){.cell = stmt->target,
                                          .size = stmt->kind == STMT_ALLOCATE ? NULL : stmt->size,
                                          .is_write = true});
  return collector.found;
}

static bool add_local(const Node *node, const void *found) {
  if (node_local(node) && !g_ptr_array_find((GPtrArray *)found, node_local(node), NULL))
    g_ptr_array_add((GPtrArray *)found, node_local(node));
  return false;
}

GPtrArray *stmt_locals(Body *body, const Stmt *stmt) {
  GPtrArray *found = arena_list(body->arena);
  node_find(stmt_defined(stmt) ? NULL : stmt->target, add_local, found);
  node_find(stmt->value, add_local, found);
  node_find(stmt->size, add_local, found);
  return found;
}
