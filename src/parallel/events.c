/* Finds what the work must leave in the log: the largest parts of the tail's expressions that need
   nothing of the tail. */
#include "model/rounding.h"
#include "parallel/judgement.h"

typedef struct {
  const Sharing *sharing;
  const Stmt *stmt;
} Site;

static bool is_of_tail(const Node *node, const void *data) {
  const Site *site = data;
  if (node_scalar(node))
    return role_of(site->sharing, node_local(node))->use == USE_TAIL;
  for_each (Touch, touch, placement_of(site->sharing, site->stmt)->touches)
    if (touch->footprint->reference.cell == node && touch->group->treatment == TREAT_ORDERED)
      return true;
  return node->kind == NODE_CALL && !node->function->pure;
}

bool node_needs_tail(const Sharing *sharing, const Stmt *stmt, const Node *node) {
  return node_find(node, is_of_tail, &(Site){sharing, stmt});
}

bool stmt_starts_tail(const Sharing *sharing, const Stmt *stmt) {
  return placement_of(sharing, stmt)->is_in_tail &&
         !(stmt->parent && placement_of(sharing, stmt->parent)->is_in_tail);
}

typedef struct {
  Sharing *sharing;
  Event *event;
  GPtrArray *current; /* the event's fields that still hold */
  const Stmt *outermost;
} Recorder;

static void add_field(Recorder *recorder, Node *value) {
  Sharing *sharing = recorder->sharing;
  Field *field = NULL;
  for_each (Field, other, recorder->current)
    field = node_equal(other->value, value) && !node_errors(value) ? other : field;
  if (!field) {
    field = arena_make(sharing->arena, Field);
    *field = (Field){value, recorder->outermost, NULL};
    g_ptr_array_add(recorder->event->fields, field);
    g_ptr_array_add(recorder->current, field);
  }
  g_hash_table_insert(placement_of(sharing, recorder->outermost)->captured, value, field);
  const Object *object =
      value->type->kind == TYPE_POINTER ? pointer_object(sharing->body, value) : NULL;
  if ((object && object->is_private) || !value->type->spelling)
    body_obstruct(sharing->body, recorder->outermost->origin,
                  "its ordered updates need its scratch");
}

bool sum_may_fuse(const Sharing *sharing, const Node *sum, const Node *operand) {
  const Source *source = sharing->body->source;
  return (sum->op == OP_ADD || sum->op == OP_SUBTRACT || sum->op == OP_MINUS) &&
         (operand->op == OP_MULTIPLY || operand->op == OP_MINUS) &&
         expression_is_product(operand) &&
         (!source->is_preprocessed || source->dialect.fusing != FUSES_NOWHERE);
}

/* Where the tail may not evaluate a node, the work only copies the variables in it. */
static void capture(Recorder *recorder, const Stmt *stmt, Node *node, bool is_value, bool is_sure) {
  Sharing *sharing = recorder->sharing;
  if (!node || node_is_steady(sharing, node))
    return;
  if (is_value && type_is_scalar(node->type) && (is_sure || node_scalar(node)) &&
      !node_needs_tail(sharing, stmt, node)) {
    add_field(recorder, node);
    return;
  }
  if (node_local(node) && !node_scalar(node))
    body_obstruct(sharing->body, stmt->origin, "its ordered updates need its scratch");
  if (node->kind == NODE_CALL && node->function->pure && node->function->pure->errors)
    sharing_obstruct_by_order(sharing, stmt->origin);
  bool guards = node_guards(node, NULL);
  for (int i = 0; i < node->child_count; i++)
    capture(recorder, stmt, node->children[i],
            node->kind != NODE_ADDRESS && !sum_may_fuse(sharing, node, node->children[i]),
            is_sure && !(guards && i));
}

static bool is_field_cell(const Node *node, const void *cell) { return node == cell; }

static gboolean holds_cell(void *value, void *field G_GNUC_UNUSED, void *cell) {
  return node_find(value, is_field_cell, cell) != NULL;
}

static void record(Recorder *recorder, const Stmt *outermost) {
  Sharing *sharing = recorder->sharing;
  Placement *placement = placement_of(sharing, outermost);
  recorder->outermost = outermost;
  placement->event = recorder->event;
  placement->captured = arena_table(sharing->arena);
  g_ptr_array_add(recorder->event->statements, (void *)outermost);
  for (int i = outermost->index; i < outermost->end; i++) {
    const Stmt *stmt = sharing->body->statements->pdata[i];
    bool is_sure = stmt == outermost && stmt->kind != STMT_LOOP;
    capture(recorder, stmt, stmt->value, stmt->kind != STMT_COPY, is_sure);
    capture(recorder, stmt, stmt->size, true, is_sure);
    capture(recorder, stmt, stmt->target, false, is_sure);
    for_each (Touch, touch, placement_of(sharing, stmt)->touches) {
      const Reference *reference = &touch->footprint->reference;
      touch->is_in_tail = !is_sure || reference->is_write || reference->size ||
                          !g_hash_table_find(placement->captured, holds_cell, reference->cell);
    }
  }
}

static bool interrupts(const Sharing *sharing, const Stmt *stmt) {
  for (int i = stmt->index; i < stmt->end; i++) {
    const Stmt *inner = sharing->body->statements->pdata[i];
    if (placement_of(sharing, inner)->is_in_tail ||
        (inner->destination && inner->destination->index < stmt->index))
      return true;
  }
  return false;
}

static void forget_changed(Recorder *recorder, const Stmt *stmt) {
  for (guint i = recorder->current->len; i--;) {
    Node *value = ((Field *)recorder->current->pdata[i])->value;
    GPtrArray *locals =
        stmt_locals(recorder->sharing->body, &(Stmt){.kind = STMT_IF, .value = value});
    bool changes = !stmt_defined(stmt) && node_references(recorder->sharing->body, value)->len;
    for_each (Local, local, locals)
      changes |= local_varies_in(local, stmt);
    if (changes)
      g_ptr_array_remove_index(recorder->current, i);
  }
}

static void record_list(Sharing *sharing, const GPtrArray *list) {
  Recorder recorder = {sharing, NULL, arena_list(sharing->arena), NULL};
  for_each (Stmt, stmt, list) {
    if (!placement_of(sharing, stmt)->is_in_tail) {
      if (interrupts(sharing, stmt))
        recorder.event = NULL;
      forget_changed(&recorder, stmt);
      record_list(sharing, stmt->body);
      record_list(sharing, stmt->other);
      continue;
    }
    if (!recorder.event) {
      recorder.event = arena_make(sharing->arena, Event);
      *recorder.event = (Event){(int)sharing->events->len, arena_list(sharing->arena),
                                arena_list(sharing->arena), NULL};
      g_ptr_array_add(sharing->events, recorder.event);
      g_ptr_array_set_size(recorder.current, 0);
    }
    record(&recorder, stmt);
  }
}

void sharing_find_events(Sharing *sharing) {
  record_list(sharing, sharing->body->loop->body);
  record_list(sharing, sharing->body->loop->other);
}
