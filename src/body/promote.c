/* Keeps in a Local, throughout an inner loop, a cell that the loop updates and that stays in one
   place, such as `force[i].x`. Lanes then need not gather and scatter it at each step.

   No other object may be that cell, which is left to the tests. They do not compare two accesses
   of the tail, so such a Body is sound only if none in its `promoting` loops is there. */
#include "body/passes.h"

typedef struct {
  Body *body;
  Stmt *loop;
  Node *cell, *local;
} Promotion;

static bool varies_in(const Node *node, const void *loop) {
  return node->kind == NODE_CALL || node->is_bit_field ||
         (node_local(node) && local_varies_in(node_local(node), loop));
}

static bool is_left_early(const Body *body, const Stmt *loop) {
  for_each_within (stmt, body, loop)
    if (stmt->destination && stmt->destination->index < loop->index)
      return true;
  return false;
}

static bool are_other_parts(const Node *a, const Node *b) {
  const Node *whole, *other_whole;
  long offset, other_offset;
  cell_offset(a, &whole, &offset);
  cell_offset(b, &other_whole, &other_offset);
  return node_equal(whole, other_whole) && b->type->bytes > 0 &&
         (offset + a->type->bytes <= other_offset || other_offset + b->type->bytes <= offset);
}

static bool may_be_same(Body *body, const Reference *a, const Reference *b) {
  return cell_object(body, a->cell) == cell_object(body, b->cell) &&
         (references_may_meet(body, a, b) || store_may_replace(body, b, a)) &&
         (b->size || !are_other_parts(a->cell, b->cell));
}

/* Whether the loop reaches the cell by that name alone, and leaves its address as it is. */
static bool is_alone(Body *body, const Stmt *loop, const Reference *store) {
  const GPtrArray *loads = node_references(body, make_address(body, store->cell));
  for (int i = loop->index; i < loop->end; i++) {
    Stmt *stmt = body->statements->pdata[i];
    if (stmt_takes_address(stmt, store->cell))
      return false;
    const GPtrArray *references = stmt_references(body, stmt);
    for_each (Reference, other, references) {
      if ((other->size || !node_equal(other->cell, store->cell)) && may_be_same(body, store, other))
        return false;
      for_each (Reference, load, loads)
        if (other->is_write && may_be_same(body, load, other))
          return false;
    }
  }
  return true;
}

/* Whether the cell has surely been stored on the way to the loop, and so may be loaded and stored
   though the loop never touches it. */
static bool is_stored_before(Body *body, const Stmt *loop, Node *cell) {
  if (node_references(body, make_address(body, cell))->len)
    return false;
  const Stmt *inside = loop;
  for (int i = loop->index - 1; i > 0; i--) {
    const Stmt *stmt = body->statements->pdata[i];
    if (stmt == inside->parent && stmt->kind == STMT_LOOP)
      return false;
    if (stmt == inside->parent)
      inside = stmt;
    else if (stmt_defined(stmt) && node_has_local(cell, stmt_defined(stmt)))
      return false;
    else if (stmt->list == inside->list && stmt->kind == STMT_ASSIGN &&
             node_equal(stmt->target, cell))
      return true;
  }
  return false;
}

static bool is_updated_by(const Stmt *stmt, const Node *cell) {
  return stmt->kind == STMT_ASSIGN && node_equal(stmt->target, cell);
}

/* Whether each statement that names the cell also stores it. */
static bool is_only_updated(Body *body, const Stmt *loop, const Node *cell) {
  for (int i = loop->index; i < loop->end; i++) {
    Stmt *stmt = body->statements->pdata[i];
    const GPtrArray *references = stmt_references(body, stmt);
    for_each (Reference, reference, references)
      if (node_equal(reference->cell, cell) && !is_updated_by(stmt, cell))
        return false;
  }
  return true;
}

static Node *new_local(const Promotion *promotion, const char *name, const Type *type) {
  Local *local = local_new(promotion->body, name, type);
  for (local->scope = promotion->loop->parent; local->scope->kind != STMT_LOOP;)
    local->scope = local->scope->parent;
  return make_variable(promotion->body, &local->variable);
}

static void insert_beside(const Stmt *neighbour, Stmt *stmt, bool is_after) {
  guint position;
  g_ptr_array_find(neighbour->list, neighbour, &position);
  g_ptr_array_insert(neighbour->list, (int)position + is_after, stmt);
}

/* The first update loads the cell, and it is stored only if there was one. */
static Stmt *load_lazily(const Promotion *promotion, Stmt *store) {
  Body *body = promotion->body;
  const Stmt *loop = promotion->loop;
  const Type *truth = integer_type(4, true);
  Node *is_held = new_local(promotion, "is_held", truth), *no = make_integer(body, truth, 0);
  insert_beside(loop, stmt_assignment(body, is_held, no, loop->origin), false);
  for_each_within (stmt, body, loop) {
    if (!is_updated_by(stmt, promotion->cell))
      continue;
    Stmt *first = stmt_new(body, STMT_IF, stmt->origin);
    first->value = make_not(body, is_held);
    first->is_rare = true;
    g_ptr_array_add(first->body,
                    stmt_assignment(body, promotion->local, promotion->cell, stmt->origin));
    g_ptr_array_add(first->body,
                    stmt_assignment(body, is_held, make_integer(body, truth, 1), stmt->origin));
    insert_beside(stmt, first, false);
  }
  Stmt *test = stmt_new(body, STMT_IF, loop->origin);
  test->value = is_held;
  g_ptr_array_add(test->body, store);
  return test;
}

static Node *as_local(Body *body G_GNUC_UNUSED, Node *node, void *data) {
  const Promotion *promotion = data;
  return node_equal(node, promotion->cell) ? promotion->local : node;
}

static void promote(Body *body, Stmt *loop, Node *cell, bool is_sure) {
  Promotion promotion = {body, loop, cell, NULL};
  const Type *type = type_without_enum(cell->type);
  promotion.local = new_local(&promotion, cell_name(cell), type);
  Node *first =
      is_sure ? cell : make_cast(body, type, make_integer(body, integer_type(4, true), 0));
  Stmt *store = stmt_assignment(body, cell, promotion.local, loop->origin);
  insert_beside(loop, stmt_assignment(body, promotion.local, first, loop->origin), false);
  insert_beside(loop, is_sure ? store : load_lazily(&promotion, store), true);
  for (int i = loop->index; i < loop->end; i++)
    stmt_rewrite(body, body->statements->pdata[i], as_local, &promotion);
  body_index(body);
  if (!g_ptr_array_find(body->promoting, loop, NULL))
    g_ptr_array_add(body->promoting, loop);
  body->needs_objects_apart = true;
}

static bool is_candidate(Body *body, const Stmt *loop, const Stmt *stmt) {
  const Node *cell = stmt->target;
  return stmt->kind == STMT_ASSIGN && node_is_memory(cell) && cell->type->kind <= TYPE_FLOATING &&
         cell->type->bytes <= 8 && !node_find(cell, node_is_union, NULL) &&
         !node_find(cell, varies_in, loop) && node_find(cell, varies_in, body->loop) &&
         cell_object(body, cell)->is_shared;
}

static bool promote_one(Body *body, Stmt *loop, GPtrArray *tried) {
  for_each_within (stmt, body, loop) {
    if (!is_candidate(body, loop, stmt) ||
        g_ptr_array_find_with_equal_func(tried, stmt->target, nodes_are_equal, NULL))
      continue;
    Node *cell = stmt->target;
    g_ptr_array_add(tried, cell);
    bool is_sure = is_stored_before(body, loop, cell);
    if ((is_sure || is_only_updated(body, loop, cell)) &&
        is_alone(body, loop, &(Reference){.stmt = stmt, .cell = cell, .is_write = true})) {
      promote(body, loop, cell, is_sure);
      return true;
    }
  }
  return false;
}

void body_promote_cells(Body *body) {
  enum { MOST_STATEMENTS = 600 };
  g_autoptr(GPtrArray) loops = g_ptr_array_new();
  for_each (Stmt, stmt, body->statements)
    if (stmt->kind == STMT_LOOP && stmt->parent && !stmt->recursion &&
        stmt->end - stmt->index <= MOST_STATEMENTS && !is_left_early(body, stmt))
      g_ptr_array_add(loops, stmt);
  for_each (Stmt, loop, loops) {
    g_autoptr(GPtrArray) tried = g_ptr_array_new();
    while (promote_one(body, loop, tried))
      continue;
  }
}
