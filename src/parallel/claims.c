/* For speculation: finds which groups could conflict, and the outermost place at which each access
   can be noted. */
#include "parallel/sharing.h"

enum { WITHIN = 1, ACROSS = 2, MAX_NOTED = 250 };

static Evaluation *evaluation_at(Sharing *sharing, const Stmt *loop) {
  if (loop == sharing->body->loop)
    return sharing->evaluation;
  if (!g_hash_table_contains(sharing->inner, loop))
    g_hash_table_insert(sharing->inner, (void *)loop, evaluation_new(sharing->body, loop));
  return g_hash_table_lookup(sharing->inner, loop);
}

/* Whether the work has filled this private memory before an inner loop, which only reads it. */
static bool is_filled_before(const Sharing *sharing, const Touch *read, const Stmt *loop) {
  bool is_filled = false;
  for_each (Touch, touch, read->group->touches) {
    const Reference *reference = &touch->footprint->reference;
    if (reference->is_write && stmt_holds(loop, reference->stmt))
      return false;
    is_filled |= reference->is_write && reference->stmt->index < loop->index;
  }
  return is_filled && placement_of(sharing, read->footprint->reference.stmt)->is_in_work;
}

/* A store to a copy is safe only within its claim, so that must not rest on what could change. No
   store to one private object strays into another. */
static bool may_be_loaded_early(const Sharing *sharing, const Quantity *load, const Stmt *loop,
                                const Touch *user) {
  bool is_strict = !user || user->group->treatment == TREAT_PRIVATE || group_is_copied(user->group);
  for_each (Touch, touch, sharing->touches) {
    const Group *group = touch->group;
    if (touch->footprint->reference.cell != load->node)
      continue;
    if (group->treatment == TREAT_PRIVATE
            ? !is_filled_before(sharing, touch, loop)
            : group->treatment != TREAT_READ || group->is_late || (is_strict && group->number >= 0))
      return false;
  }
  return true;
}

/* Whether the work can compute it just before the loop. */
static bool is_at_hand(const Sharing *sharing, const Quantity *quantity, const Stmt *loop,
                       const Touch *user) {
  if (!quantity)
    return true;
  quantity = quantity->plain;
  const Local *local = quantity->kind == QUANTITY_INPUT ? node_scalar(quantity->node) : NULL;
  if (local) {
    const Role *role = role_of(sharing, local);
    return role->use == USE_STEADY ||
           (role->is_in_work && role->use != USE_TAIL && role->use != USE_SUM &&
            role->use != USE_PARTIAL && (loop->parent || role->use == USE_COUNTER));
  }
  return !quantity->loops && quantity->kind != QUANTITY_ITERATION &&
         quantity->kind != QUANTITY_UNKNOWN && quantity->kind != QUANTITY_EITHER &&
         (quantity->kind != QUANTITY_LOAD || may_be_loaded_early(sharing, quantity, loop, user)) &&
         is_at_hand(sharing, quantity->a, loop, user) &&
         is_at_hand(sharing, quantity->b, loop, user);
}

static Quantity *extent(Algebra *algebra, QuantityKind side, Quantity *factor, Quantity *trips) {
  Quantity *span =
      quantity_of(algebra, QUANTITY_PRODUCT, factor, quantity_plus(algebra, trips, -1));
  if (factor->kind != QUANTITY_CONSTANT)
    return quantity_of(algebra, side, span, quantity_constant(algebra, 0));
  return (factor->number < 0) == (side == QUANTITY_LESSER) ? span : quantity_constant(algebra, 0);
}

static bool claim_before(Sharing *sharing, Touch *touch, const Stmt *loop) {
  Evaluation *evaluation = evaluation_at(sharing, loop);
  Algebra *algebra = evaluation->algebra;
  const Footprint *footprint = evaluation_find(evaluation, &touch->footprint->reference);
  if (!footprint)
    return false;
  Linear linear = quantity_linear(algebra, footprint->address, G_MAXUINT64, 8, false);
  Quantity *low = linear.start,
           *high = quantity_of(algebra, QUANTITY_SUM, low, footprint->size->plain);
  Quantity *runs = quantity_constant(algebra, 1);
  for_each (LinearTerm, term, linear.terms) {
    const Quantity *iteration = term->part->plain;
    if (iteration->kind != QUANTITY_ITERATION || !iteration->trips)
      return false;
    Quantity *trips = iteration->loop->parent
                          ? iteration->trips->plain
                          : quantity_plus(algebra, sharing->length, iteration->number);
    low = quantity_of(algebra, QUANTITY_SUM, low,
                      extent(algebra, QUANTITY_LESSER, term->factor, trips));
    high = quantity_of(algebra, QUANTITY_SUM, high,
                       extent(algebra, QUANTITY_GREATER, term->factor, trips));
    if (iteration->loop->parent && (trips->kind != QUANTITY_CONSTANT || !trips->number))
      runs = quantity_is(runs, 1) ? trips : quantity_of(algebra, QUANTITY_LESSER, runs, trips);
    if (!evaluation_loop(evaluation, iteration->loop)->is_counted ||
        !is_at_hand(sharing, term->factor, loop, touch))
      return false;
  }
  if (!is_at_hand(sharing, low, loop, touch) || !is_at_hand(sharing, high, loop, touch) ||
      !is_at_hand(sharing, runs, loop, touch))
    return false;
  touch->claim = loop;
  touch->low = quantity_simplified(algebra, low, 8);
  touch->high = quantity_simplified(algebra, high, 8);
  touch->runs = runs;
  touch->terms = linear.terms;
  return true;
}

static bool is_floating(const Node *node, const void *data G_GNUC_UNUSED) {
  return node->type->kind == TYPE_FLOATING;
}

/* Whether an integer condition on the way may keep the access from the ends of its range. */
static bool is_trimmed(const Sharing *sharing, const Touch *touch) {
  const Reference *reference = &touch->footprint->reference;
  Linear linear = quantity_linear(sharing->evaluation->algebra, touch->footprint->address,
                                  G_MAXUINT64, 8, false);
  for (const Stmt *stmt = reference->stmt; stmt->parent; stmt = stmt->parent)
    if (stmt_may_be_skipped(sharing->body, stmt) ||
        (stmt->parent->kind == STMT_IF && !node_find(stmt->parent->value, is_floating, NULL)))
      return linear.terms->len;
  return reference->is_guarded;
}

/* Whether it stays in one place throughout an inner loop, in an object that surely exists. */
static bool rests_in(const Sharing *sharing, const Touch *touch, const Stmt *loop) {
  const LoopFacts *facts = evaluation_loop(sharing->evaluation, loop);
  if (!loop->parent || !facts || touch->footprint->address->loops & ~sharing->facts->bit)
    return false;
  for_each (Touch, other, touch->group->touches)
    if (other->footprint->address->plain == touch->footprint->address->plain &&
        is_made_throughout(sharing, &other->footprint->reference, sharing->body->loop))
      return true;
  return false;
}

/* Tries the loops round the access from the outside in. A claim for cells that a condition leaves
   out could reach past the object, or into the next. */
static bool claim_from(Sharing *sharing, Touch *touch, const Stmt *stmt) {
  const Reference *reference = &touch->footprint->reference;
  if (stmt->parent && claim_from(sharing, touch, stmt->parent))
    return true;
  const Placement *placement = placement_of(sharing, stmt);
  return stmt->kind == STMT_LOOP && (!placement->is_in_tail || stmt_starts_tail(sharing, stmt)) &&
         (is_made_throughout(sharing, reference, stmt) ||
          (touch->group->treatment != TREAT_PRIVATE &&
           (!touch->is_trimmed || rests_in(sharing, touch, stmt)))) &&
         claim_before(sharing, touch, stmt);
}

static Node *first_cell(Body *body, const Variable *array) {
  for_each (Local, local, body->locals)
    if (local->pointee == array)
      return make_dereference(body, make_variable(body, &local->variable));
  return make_variable(body, array);
}

/* A declared array that the loop only reads is claimed whole, however it is subscripted. A chunk
   reads outside it only after it has read something too early. */
static void claim_whole(Sharing *sharing, Touch *touch) {
  Body *body = sharing->body;
  const Variable *array = touch->group->object->variable;
  if (!array || array->type->kind != TYPE_ARRAY || array->type->length <= 1 ||
      array->type->bytes <= 0 || array->may_be_alias)
    return;
  for_each (Group, group, sharing->groups)
    if (group->object == touch->group->object && group->is_written)
      return;
  Algebra *algebra = sharing->evaluation->algebra;
  Reference start = {.stmt = body->loop, .cell = first_cell(body, array)};
  touch->claim = body->loop;
  touch->low = evaluation_of_fixed(sharing->evaluation, start)->address->plain;
  touch->high = quantity_plus(algebra, touch->low, array->type->bytes);
  touch->runs = quantity_constant(algebra, 1);
  touch->terms = arena_list(sharing->arena);
}

/* Whether the work can note an access of the tail. */
static bool is_foreseen(Sharing *sharing, Touch *touch) {
  const Reference *reference = &touch->footprint->reference;
  const Stmt *stmt = reference->stmt;
  bool is_plain = stmt_starts_tail(sharing, stmt) && stmt->kind != STMT_LOOP &&
                  !reference->is_guarded && !reference->size;
  for (int i = 0; i < reference->cell->child_count; i++)
    is_plain &= !node_needs_tail(sharing, stmt, reference->cell->children[i]);
  return claim_from(sharing, touch, stmt) || is_plain;
}

static int conflicts(const Sharing *sharing, const Group *written, const Group *other) {
  bool is_ordered = other->treatment == TREAT_ORDERED || other->is_late;
  if (!written->is_written || written->treatment == TREAT_PRIVATE ||
      other->treatment == TREAT_PRIVATE || (written->treatment == TREAT_ORDERED && is_ordered))
    return 0;
  if (written == other)
    return written->treatment == TREAT_OWNED ? ACROSS : 0;
  bool may_meet = false;
  for_each (Touch, a, written->touches)
    for_each (Touch, b, other->touches)
      may_meet =
          may_meet || (a->footprint->reference.is_write && touches_may_meet(sharing, a, b)) ||
          (other->is_written &&
           store_may_replace(sharing->body, &a->footprint->reference, &b->footprint->reference));
  return !may_meet ? 0
         : is_ordered || written->treatment == TREAT_FIXED || other->treatment == TREAT_FIXED
             ? WITHIN
             : WITHIN | ACROSS;
}

static int number_of(Sharing *sharing, Group *group) {
  if (group->number < 0) {
    group->number = (int)sharing->noted->len;
    g_ptr_array_add(sharing->noted, group);
  }
  return group->number;
}

static void set_apart_late(Sharing *sharing) {
  g_autoptr(GHashTable) late = g_hash_table_new(NULL, NULL);
  for_each (Touch, touch, sharing->touches) {
    if (!touch->is_in_tail || is_foreseen(sharing, touch))
      continue;
    Group *group = g_hash_table_lookup(late, touch->group);
    if (!group) {
      group = touch_group_new(sharing, touch->group->object, touch->group->treatment);
      group->is_late = true;
      g_hash_table_insert(late, touch->group, group);
    }
    touch_group_add(group, touch);
  }
}

static bool is_short(const Quantity *quantity) {
  return quantity && quantity->kind == QUANTITY_CONSTANT && ABS(quantity->number) < 1L << 24;
}

/* A chunk that is not sound may compute any index and pass any test, but its inner loops keep to
   their constant bounds. */
static bool may_stray(const Sharing *sharing, const Touch *touch) {
  const Footprint *footprint = touch->footprint;
  const Node *level;
  long offset;
  if (!footprint->reference.is_write)
    return false;
  if (!cell_offset(footprint->reference.cell, &level, &offset) && node_local(level->children[0]) &&
      node_local(level->children[0])->is_stack && !footprint->reference.size)
    return false;
  Linear linear =
      quantity_linear(sharing->evaluation->algebra, footprint->address, G_MAXUINT64, 8, false);
  const Node *root = node_root(footprint->reference.cell);
  const Quantity *start = linear.start->plain, *size = footprint->size->plain;
  bool is_shifted = start->kind == QUANTITY_SUM && start->b->kind == QUANTITY_CONSTANT;
  if (!root || (is_shifted ? start->a : start)->kind != QUANTITY_INPUT || !is_short(size))
    return true;
  long low = is_shifted ? start->b->number : 0, high = low + size->number;
  for_each (LinearTerm, term, linear.terms) {
    const Quantity *part = term->part->plain, *factor = term->factor->plain;
    if (part->kind != QUANTITY_ITERATION || !part->loop || !part->loop->parent ||
        !is_short(part->trips) || !is_short(factor))
      return true;
    *(factor->number < 0 ? &low : &high) += factor->number * (part->trips->number - 1);
  }
  return low < 0 || high > root->type->bytes;
}

/* Whether its statement surely reads the same cell elsewhere, which is noted for both. */
static bool repeats_read(const Sharing *sharing, const Touch *touch) {
  const Reference *own = &touch->footprint->reference;
  const GPtrArray *touches = placement_of(sharing, own->stmt)->touches;
  if (!own->is_guarded || touch->is_in_tail || touch->group->treatment != TREAT_READ)
    return false;
  for_each (Touch, other, touches)
    if (other->group == touch->group && !other->footprint->reference.is_guarded &&
        !other->is_in_tail && !other->footprint->reference.size &&
        node_equal(other->footprint->reference.cell, own->cell) &&
        touch_of(sharing, own->stmt, other->footprint->reference.cell, false) == other)
      return true;
  return false;
}

static void count_beforehand(Sharing *sharing, const Stmt *loop) {
  const LoopFacts *facts = evaluation_loop(evaluation_at(sharing, loop), loop);
  Quantity *trips = facts->is_counted ? facts->iteration->trips : NULL;
  if (trips && facts->is_exact && is_at_hand(sharing, trips, loop, NULL))
    placement_of(sharing, loop)->trips = trips;
}

static bool may_tie_late(const Sharing *sharing, const Stmt *stmt, const Node *node) {
  const Stmt *first = stmt;
  while (!stmt_starts_tail(sharing, first))
    first = first->parent;
  if (!node || g_hash_table_contains(placement_of(sharing, first)->captured, node))
    return false;
  bool may_tie = call_may_tie(node, NULL);
  for (int i = 0; i < node->child_count; i++)
    may_tie |= may_tie_late(sharing, stmt, node->children[i]);
  return may_tie;
}

static void check_undoing(Sharing *sharing) {
  for_each (Group, group, sharing->noted)
    sharing->undoes |= group->is_late;
  for_each (Stmt, stmt, sharing->body->statements)
    sharing->undoes |=
        placement_of(sharing, stmt)->is_in_tail &&
        (stmt->kind == STMT_BAIL || may_tie_late(sharing, stmt, stmt->value) ||
         may_tie_late(sharing, stmt, stmt->target) || may_tie_late(sharing, stmt, stmt->size));
  for_each (Stmt, stmt, sharing->body->statements)
    if (sharing->undoes && placement_of(sharing, stmt)->is_in_tail &&
        (stmt->kind == STMT_OUTPUT || stmt->size ||
         (stmt->target && stmt->target->type->bytes > 16)))
      body_obstruct(sharing->body, stmt->origin,
                    "it prints, or stores a large value, which could not be taken back if a later "
                    "check failed");
}

void sharing_find_claims(Sharing *sharing) {
  Body *body = sharing->body;
  sharing->length =
      quantity_new(sharing->evaluation->algebra,
                   (Quantity){QUANTITY_INPUT, .identity = sharing, .type = integer_type(8, true),
                              .node = make_integer(body, integer_type(8, true), 0)});
  for_each (Touch, touch, sharing->touches)
    touch->is_trimmed = touch->group->treatment != TREAT_FIXED && is_trimmed(sharing, touch);
  set_apart_late(sharing);
  for_each (Group, written, sharing->groups)
    for_each (Group, other, sharing->groups) {
      Pair pair = {.how = written->touches->len && other->touches->len
                              ? conflicts(sharing, written, other)
                              : 0};
      if (pair.how || (written == other && group_is_copied(written)))
        pair = (Pair){number_of(sharing, written), number_of(sharing, other), pair.how};
      if (pair.how)
        g_array_append_val(sharing->pairs, pair);
    }
  for_each (Touch, touch, sharing->touches) {
    const Group *group = touch->group;
    touch->is_noted = group->treatment == TREAT_PRIVATE
                          ? may_stray(sharing, touch)
                          : group->number >= 0 && !repeats_read(sharing, touch);
    const Stmt *stmt = touch->footprint->reference.stmt;
    bool is_in_work = !touch->is_in_tail && group->treatment != TREAT_FIXED &&
                      placement_of(sharing, stmt)->is_in_work &&
                      !placement_of(sharing, stmt)->is_queued;
    if (!touch->is_noted)
      touch->claim = NULL;
    else if (is_in_work && !claim_from(sharing, touch, stmt) && group->treatment == TREAT_READ)
      claim_whole(sharing, touch);
  }
  for_each (Stmt, stmt, body->statements)
    if (stmt->kind == STMT_LOOP && stmt->parent && !placement_of(sharing, stmt)->is_in_tail)
      count_beforehand(sharing, stmt);
  check_undoing(sharing);
  if (sharing->noted->len > MAX_NOTED)
    body_obstruct(body, body->origin, "it touches too many objects");
}
