/* Gives a Local to each shared cell at a fixed address. The prologue loads it; if the loop assigns
   it, it is stored again afterwards. That nothing else reaches the cell is tested at run time. */
#include "body/passes.h"

static bool is_unsteady(const Node *node, const void *data G_GNUC_UNUSED) {
  const Local *local = node_local(node);
  gint64 divisor;
  if (node->op == OP_DIVIDE || node->op == OP_REMAINDER)
    return !node_integer(node->children[1], &divisor) || divisor <= 0;
  return node->kind == NODE_CALL || (node->type->kind == TYPE_FLOATING && !node_is_memory(node)) ||
         (local && (local->in_memory || local->definitions->len || !local_has_first_value(local)));
}

bool value_is_steady(Body *body, Node *value) {
  return !node_find(value, is_unsteady, NULL) && !node_references(body, value)->len;
}

static bool is_fixed_cell(Body *body, const Reference *reference) {
  const Type *type = reference->cell->type;
  return !reference->size && type_is_scalar(type) && type->spelling && !type->is_volatile &&
         value_is_steady(body, make_address(body, reference->cell));
}

static bool is_always_made(const Body *body, const Reference *reference) {
  const Stmt *stmt = reference->stmt;
  if (reference->is_guarded || (stmt->parent && stmt->parent != body->loop))
    return false;
  for (int i = 0; i < stmt->index; i++)
    if (((Stmt *)body->statements->pdata[i])->kind == STMT_BAIL)
      return false;
  return true;
}

static bool is_declared(const Node *cell) {
  const Node *whole;
  long offset;
  return cell_offset(cell, &whole, &offset) &&
         (whole->kind == NODE_VARIABLE ||
          (whole->kind == NODE_DEREFERENCE && node_local(whole->children[0]) &&
           node_local(whole->children[0])->pointee));
}

typedef struct {
  Node *cell, *local;
} Promotion;

static Node *promote(Body *body G_GNUC_UNUSED, Node *node, void *data) {
  for_each (Promotion, promotion, (GPtrArray *)data)
    if (node_equal(node, promotion->cell))
      return promotion->local;
  return node;
}

const char *cell_name(const Node *cell) {
  while (cell->kind != NODE_MEMBER && cell->child_count)
    cell = cell->children[0];
  return cell->kind == NODE_VARIABLE ? cell->variable->name
         : cell->kind == NODE_MEMBER ? cell->text
                                     : "cell";
}

static bool is_addressed(const Node *node, const void *cell) {
  return node->kind == NODE_ADDRESS && node_equal(node->children[0], cell);
}

bool stmt_takes_address(const Stmt *stmt, const Node *cell) {
  return node_find(stmt->value, is_addressed, cell) ||
         node_find(stmt->target, is_addressed, cell) || node_find(stmt->size, is_addressed, cell);
}

/* Whether the cell's address may be another by the time that the loop as written loads it. */
static bool may_move(Body *body, const GPtrArray *references, const Node *cell) {
  for_each (Stmt, load, body->prologue) {
    if (!node_has_local(cell, node_local(load->target)))
      continue;
    if (g_hash_table_contains(body->unsure, load) || may_move(body, references, load->value))
      return true;
    for_each (Reference, store, references)
      if (store->is_write && node_is_memory(load->value) &&
          references_may_meet(body, store, &(Reference){.stmt = load, .cell = load->value}))
        return true;
  }
  return false;
}

/* Returns NULL if the cell is better left in memory. */
static Promotion *consider(Body *body, const GPtrArray *references, const Reference *first) {
  Node *cell = first->cell;
  const Object *object = cell_object(body, cell);
  bool is_written = false, is_sure = is_declared(cell), meets_read = false;
  for_each (Reference, other, references) {
    if (node_equal(other->cell, cell) && !other->size) {
      is_written |= other->is_write;
      is_sure |= is_always_made(body, other);
    } else if (cell_object(body, other->cell) == object && !is_fixed_cell(body, other) &&
               references_may_meet(body, first, other)) {
      meets_read = true;
      if (other->is_write || other->size)
        return NULL;
    }
  }
  for_each (Stmt, stmt, body->statements)
    if (stmt_takes_address(stmt, cell))
      return NULL;
  /* The compiler may know a global's value, and then fold it as it does in the loop as written. */
  const Node *root = node_root(cell);
  bool may_be_known = root && (cell->type->is_const || cell->type->kind == TYPE_FLOATING);
  bool has_padding = cell->type->bytes > (cell->type->kind == TYPE_COMPLEX ? 16 : 8);
  if (is_written ? meets_read || has_padding : may_be_known)
    return NULL;
  const Type *type = type_without_enum(cell->type);
  Local *local = local_new(body, cell_name(cell), type);
  local->home = is_written ? cell : NULL;
  local->is_live = is_written;
  local->is_hoisted = true;
  Promotion *promotion = arena_make(body->arena, Promotion);
  *promotion = (Promotion){cell, make_variable(body, &local->variable)};
  Stmt *load = stmt_assignment(body, promotion->local, cell, first->stmt->origin);
  g_ptr_array_add(body->prologue, load);
  if (!is_sure || may_move(body, references, cell))
    g_hash_table_add(body->unsure, load);
  return promotion;
}

/* As in `source = is_odd ? b : a`. */
static bool hoist_pointers(Body *body) {
  bool has_changed = false;
  for_each (Local, local, body->locals) {
    Stmt *definition = local_definition(local);
    if (!definition || definition->kind != STMT_ASSIGN ||
        local->variable.type->kind != TYPE_POINTER || !value_is_steady(body, definition->value) ||
        local->uses == 0)
      continue;
    g_ptr_array_remove(definition->list, definition);
    g_ptr_array_set_size(local->definitions, 0);
    g_ptr_array_add(body->prologue, definition);
    has_changed = local->is_hoisted = true;
  }
  body_index(body);
  return has_changed;
}

bool body_hoist(Body *body) {
  bool has_changed = hoist_pointers(body);
  GPtrArray *references = arena_list(body->arena), *promotions = arena_list(body->arena);
  for_each (Stmt, stmt, body->statements)
    g_ptr_array_extend(references, stmt_references(body, stmt), NULL, NULL);
  g_autoptr(GPtrArray) tried = g_ptr_array_new();
  for_each (Reference, reference, references) {
    if (!is_fixed_cell(body, reference) ||
        g_ptr_array_find_with_equal_func(tried, reference->cell, nodes_are_equal, NULL))
      continue;
    g_ptr_array_add(tried, reference->cell);
    Promotion *promotion = consider(body, references, reference);
    if (promotion)
      g_ptr_array_add(promotions, promotion);
  }
  if (promotions->len)
    body_rewrite(body, promote, promotions);
  return has_changed || promotions->len;
}

void body_hoist_guesses(Body *body) {
  for_each (Stmt, bail, body->statements) {
    Stmt *test = bail->parent;
    if (!bail->is_for_guess || test->kind != STMT_IF || test->other->len || test->body->len != 1 ||
        !value_is_steady(body, test->value))
      continue;
    Local *local = local_new(body, "is_elsewhere", test->value->type);
    Node *surprise = make_variable(body, &local->variable);
    local->is_hoisted = true;
    g_ptr_array_add(body->prologue, stmt_assignment(body, surprise, test->value, test->origin));
    g_ptr_array_add(body->surprises, surprise);
    g_ptr_array_remove(test->list, test);
  }
  body_index(body);
}
