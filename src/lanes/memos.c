/* Finds the gathers that an inner loop repeats. What they fetch is kept, as a packed copy. */
#include "lanes/lanes.h"

enum { SLOTS = 1024, SLOTS_FOR_BYTES = 256 };

const Memo *memo_of(const Lanes *lanes, const Stmt *stmt, const Node *cell) {
  for_each (Memo, memo, lanes->memos)
    if (memo->stmt == stmt && node_equal(memo->cell, cell))
      return memo;
  return NULL;
}

/* Whether nothing in the loop stores to the cell or to those in its address, given `tests`. */
static bool is_unwritten(const Lanes *lanes, const Touch *load, const Stmt *loop, GArray *tests) {
  const Reference *own = &load->footprint->reference;
  GPtrArray *references = node_references(lanes->body, own->cell);
  for_each (Reference, reference, references) {
    const Touch *read = touch_of(lanes->sharing, own->stmt, reference->cell, false);
    for_each (Touch, store, lanes->sharing->touches) {
      if (!stmt_holds(loop, store->footprint->reference.stmt) || store->is_in_tail ||
          !touches_may_meet(lanes->sharing, read, store))
        continue;
      Apartness apartness = touches_apart(lanes, read, store, false);
      if (apartness > APART_IF_TESTED)
        return false;
      if (apartness == APART_IF_TESTED)
        g_array_append_val(tests, ((LanePair){read, store, false}));
    }
  }
  return true;
}

static bool is_vague(const Quantity *quantity) {
  return quantity &&
         (quantity->plain->kind == QUANTITY_UNKNOWN || quantity->plain->kind == QUANTITY_EITHER ||
          is_vague(quantity->plain->a) || is_vague(quantity->plain->b));
}

static guint64 bit_of(const Lanes *lanes, const Stmt *stmt) {
  const LoopFacts *facts = evaluation_loop(lanes->sharing->evaluation, stmt);
  return facts ? facts->bit : 0;
}

/* Equal cells of a statement share a memo, which no load under a narrower mask may be first to
 * fill. */
static bool fills_under_guard(const Node *node, const Node *cell) {
  if (!node)
    return false;
  bool guards = node_guards(node, NULL);
  if (guards && !node_find(node->children[0], node_is_like, cell))
    return node_find(node, node_is_like, cell);
  for (int i = 0; i < (guards ? 1 : node->child_count); i++)
    if (fills_under_guard(node->children[i], cell))
      return true;
  return false;
}

/* The slots that it takes if the lanes' addresses move together and come back; or 0. */
static int slots_for(const Lanes *lanes, const Footprint *footprint, const Stmt *loop) {
  guint64 inner = 0;
  for (const Stmt *around = footprint->reference.stmt; around != loop->parent;
       around = around->parent) {
    if (around->kind == STMT_LOOP && !bit_of(lanes, around))
      return 0;
    inner |= bit_of(lanes, around);
  }
  const Reference *load = &footprint->reference;
  if (is_vague(footprint->address) || load->is_guarded ||
      fills_under_guard(load->stmt->value, load->cell) ||
      fills_under_guard(load->stmt->target, load->cell) ||
      !mask_stays_the_same(lanes, load->stmt, loop))
    return 0;
  Linear linear = quantity_linear(lanes->sharing->evaluation->algebra, footprint->address,
                                  G_MAXUINT64, 8, false);
  guint64 moving = 0;
  bool has_byte = false;
  for_each (LinearTerm, term, linear.terms) {
    const Quantity *part = term->part->plain;
    if (part->loops & bit_of(lanes, lanes->loop) && part->loops & inner)
      return 0;
    bool is_byte = part->kind == QUANTITY_LOAD && part->type && part->type->bytes == 1;
    has_byte |= is_byte && part->loops & inner;
    moving |= is_byte ? 0 : part->loops & inner;
  }
  return moving & bit_of(lanes, loop) ? 0 : has_byte && !moving ? SLOTS_FOR_BYTES : SLOTS;
}

/* Tries the loops round the load from the outside in. */
static bool find_memo(Lanes *lanes, const Touch *load, const Stmt *loop) {
  const Reference *reference = &load->footprint->reference;
  if (loop == lanes->loop)
    return false;
  if (find_memo(lanes, load, loop->parent))
    return true;
  int slots = loop->kind != STMT_LOOP ? 0
              : !node_find(reference->cell, node_varies_in, loop)
                  ? 1
                  : slots_for(lanes, load->footprint, loop);
  g_autoptr(GArray) tests = g_array_new(FALSE, FALSE, sizeof(LanePair));
  if (!slots || !is_unwritten(lanes, load, loop, tests))
    return false;
  g_array_append_vals(lanes->tested, tests->data, tests->len);
  Memo *memo = arena_make(lanes->body->arena, Memo);
  *memo = (Memo){reference->stmt, loop, reference->cell, slots, .number = (int)lanes->memos->len};
  g_ptr_array_add(lanes->memos, memo);
  return true;
}

void lanes_find_memos(Lanes *lanes) {
  for_each_within (stmt, lanes->body, lanes->loop)
    for_each (Touch, touch, placement_of(lanes->sharing, stmt)->touches) {
      const Reference *reference = &touch->footprint->reference;
      const Node *cell = reference->cell;
      if (stmt_runs_in_lanes(lanes, stmt) && !placement_of(lanes->sharing, stmt)->is_queued &&
          !reference->is_write && !cell_owner(lanes, cell) && !node_is_uniform(lanes, cell) &&
          !cell_is_contiguous(lanes, cell) && !node_errors(cell) && !memo_of(lanes, stmt, cell))
        find_memo(lanes, touch, stmt);
    }
}
