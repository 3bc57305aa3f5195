/* Which memory each lane has to itself, and whether the accesses of different lanes can meet. */
#include "lanes/lanes.h"

enum { MOST_OWN_BYTES = 64 << 10, SMALL_BYTES = 128, FAR = 1 << 30 };

bool owner_is_small(const Local *owner) {
  return owner->in_memory && owner->variable.type->bytes <= SMALL_BYTES;
}

const Stmt *allocation_of(const Local *owner) {
  for_each (Stmt, definition, owner->definitions)
    if (definition->kind == STMT_ALLOCATE)
      return definition;
  return NULL;
}

static bool is_renewed(const Lanes *lanes, const Local *member) {
  const Stmt *place = member->in_memory ? member->scope : allocation_of(member);
  return !member->table && place && stmt_holds(lanes->loop, place);
}

const Local *cell_owner(const Lanes *lanes, const Node *cell) {
  const Object *object = cell_object(lanes->body, cell);
  const Local *first = object->members->len ? object->members->pdata[0] : NULL;
  return first && is_renewed(lanes, first) ? first : NULL;
}

/* The copies are interleaved cell by cell, so no byte may belong to cells of two sizes. */
static bool may_interleave(const Lanes *lanes, const Footprint *one) {
  const Reference *reference = &one->reference;
  if (reference->size)
    return reference->stmt->kind == STMT_FILL;
  for_each (Footprint, other, lanes->sharing->evaluation->footprints)
    if (other->object == one->object && !other->reference.size &&
        other->reference.cell->type->bytes != reference->cell->type->bytes &&
        !(node_root(reference->cell) && node_root(other->reference.cell)))
      return false;
  return type_has_lanes(reference->cell->type) && !node_find(reference->cell, node_is_union, NULL);
}

static void add_owned(Lanes *lanes, const Object *object, const Local *owner) {
  const Quantity *size =
      g_hash_table_lookup(lanes->sharing->evaluation->sizes, allocation_of(owner));
  bool is_sized = owner->in_memory
                      ? owner->variable.type->bytes > 0
                      : size && !size->plain->loops && !quantity_has(size->plain, QUANTITY_LOAD) &&
                            !quantity_has(size->plain, QUANTITY_UNKNOWN) &&
                            !quantity_has(size->plain, QUANTITY_EITHER);
  lanes->is_refused |= object->is_shared || object->members->len > 1 || !is_sized;
  if (!g_ptr_array_find(lanes->owned, owner, NULL))
    g_ptr_array_add(lanes->owned, (void *)owner);
}

static bool fills_all(const Stmt *fill, const Local *owner) {
  gint64 size;
  if (owner->in_memory)
    return node_integer(fill->size, &size) && size == owner->variable.type->bytes;
  return node_equal(fill->size, allocation_of(owner)->size) &&
         fill->list == allocation_of(owner)->list && fill->index == allocation_of(owner)->index + 1;
}

static bool loads_own_cell(const Lanes *lanes, const Quantity *quantity) {
  return quantity && ((quantity->kind == QUANTITY_LOAD && cell_owner(lanes, quantity->node)) ||
                      loads_own_cell(lanes, quantity->a) || loads_own_cell(lanes, quantity->b));
}

/* A claim's bounds would be read from the object, and not from the lanes' copies of it. */
static bool claims_by_own_cell(const Lanes *lanes, const Touch *touch) {
  if (!touch->claim || touch->claim == lanes->loop || !stmt_holds(lanes->loop, touch->claim))
    return false;
  for (guint i = 0; touch->terms && i < touch->terms->len; i++)
    if (loads_own_cell(lanes, ((LinearTerm *)touch->terms->pdata[i])->factor))
      return true;
  return loads_own_cell(lanes, touch->low) || loads_own_cell(lanes, touch->high) ||
         loads_own_cell(lanes, touch->runs);
}

/* A watched access needs a lane of its own, and all the copies are filled at once. */
void lanes_check_memory(Lanes *lanes) {
  for_each (Touch, touch, lanes->sharing->touches)
    lanes->is_refused |= claims_by_own_cell(lanes, touch);
  for_each (Group, group, lanes->watched)
    for_each (Touch, touch, group->touches)
      lanes->is_refused |= cell_shape(lanes, touch->footprint->reference.cell).form == FORM_UNIFORM;
  for_each_within (stmt, lanes->body, lanes->loop) {
    if (stmt->kind != STMT_FILL || !stmt_runs_in_lanes(lanes, stmt))
      continue;
    const Local *owner = cell_owner(lanes, stmt->target);
    lanes->is_refused |= !node_is_uniform(lanes, stmt->value) || !fills_all(stmt, owner) ||
                         (owner->in_memory && lanes_wait(lanes, stmt, owner->scope, NULL));
  }
}

void lanes_find_owned(Lanes *lanes) {
  for_each (Footprint, footprint, lanes->sharing->evaluation->footprints) {
    if (!stmt_holds(lanes->loop, footprint->reference.stmt))
      continue;
    const Local *owner = cell_owner(lanes, footprint->reference.cell);
    if (owner)
      add_owned(lanes, footprint->object, owner);
    lanes->is_refused |= owner && !may_interleave(lanes, footprint);
    for_each (Local, member, footprint->object->members)
      lanes->is_refused |= !owner && is_renewed(lanes, member);
  }
  long bytes = 0;
  for_each (Local, local, lanes->owned)
    bytes += local->in_memory ? local->variable.type->bytes : 0;
  lanes->is_refused |= bytes > MOST_OWN_BYTES;
}

/* An access lies from `start + low` up to `start + high`, and moves by `stride`. */
typedef struct {
  Quantity *start;
  long stride, low, high;
} Row;

static bool is_modest(const Quantity *quantity) {
  return quantity && quantity->plain->kind == QUANTITY_CONSTANT &&
         ABS(quantity->plain->number) < FAR;
}

static bool find_row(const Lanes *lanes, const Footprint *footprint, Row *row) {
  const Evaluation *evaluation = lanes->sharing->evaluation;
  guint64 loops = evaluation_loop(evaluation, lanes->loop)->bit;
  for_each_within (stmt, lanes->body, lanes->loop)
    loops |= evaluation_loop(evaluation, stmt) ? evaluation_loop(evaluation, stmt)->bit : 0;
  Linear linear = quantity_linear(evaluation->algebra, footprint->address, loops, 8, false);
  if (!is_modest(footprint->size))
    return false;
  *row = (Row){linear.start, .high = footprint->size->plain->number};
  for_each (LinearTerm, term, linear.terms) {
    const Quantity *part = term->part->plain;
    Quantity *factor = quantity_simplified(evaluation->algebra, term->factor, 8);
    if (part->kind != QUANTITY_ITERATION || !is_modest(factor) ||
        (part->loop != lanes->loop && !is_modest(part->trips)))
      return false;
    if (part->loop == lanes->loop)
      row->stride = factor->number;
    else /* a condition is evaluated once more than its body */
      *(factor->number < 0 ? &row->low : &row->high) +=
          factor->number * (part->trips->plain->number - (part->loop != footprint->reference.stmt));
  }
  return true;
}

static bool are_rows_apart(const Lanes *lanes, const Touch *a, const Touch *b, bool may_share) {
  Algebra *algebra = lanes->sharing->evaluation->algebra;
  Row x, y;
  if (!find_row(lanes, a->footprint, &x) || !find_row(lanes, b->footprint, &y) ||
      x.stride != y.stride)
    return false;
  const Quantity *gap =
      quantity_simplified(algebra, quantity_difference(algebra, y.start, x.start), 8);
  if (!is_modest(gap))
    return false;
  for (long lane = 1 - MOST_LANES; lane < MOST_LANES; lane++) {
    long shift = gap->number + lane * x.stride;
    if ((lane || !may_share) && x.low < y.high + shift && y.low + shift < x.high)
      return false;
  }
  return true;
}

/* Whether the work learns, lane by lane, which bytes each access of the group touches. */
static bool may_watch(const Lanes *lanes, const Group *group) {
  for_each (Touch, touch, group->touches)
    if (!touch->is_noted || touch->claim == lanes->loop || touch->is_in_tail)
      return false;
  return !lanes->loop->parent && group->treatment == TREAT_OWNED;
}

Apartness touches_apart(const Lanes *lanes, const Touch *a, const Touch *b, bool may_share) {
  Sharing *sharing = lanes->sharing;
  bool speculates = sharing->mode == MODE_SPECULATIVE;
  bool is_in_place = a->group->treatment <= TREAT_OWNED && b->group->treatment <= TREAT_OWNED;
  bool is_private = a->group->treatment == TREAT_PRIVATE || b->group->treatment == TREAT_PRIVATE;
  if (cell_owner(lanes, a->footprint->reference.cell))
    return may_share ? APART_SURELY : APART_UNKNOWN;
  if (a->group != b->group && !is_private && (speculates || !(is_in_place || sharing->is_asserted)))
    return APART_SURELY;
  if ((!speculates && is_in_place && may_share && !lanes->loop->parent) ||
      are_rows_apart(lanes, a, b, may_share))
    return APART_SURELY;
  if (speculates)
    return may_share && may_watch(lanes, a->group) ? APART_IF_WATCHED : APART_UNKNOWN;
  return !is_private && a->access >= 0 && b->access >= 0 &&
                 !sample_lanes_may_meet(sharing, lanes->loop, a->footprint, b->footprint, may_share)
             ? APART_IF_TESTED
             : APART_UNKNOWN;
}

bool cell_suits_vectors(const Lanes *lanes, const Node *cell) {
  return cell->type->bytes >= 4 && cell->type->bytes <= lanes->lane_bytes;
}

/* A whole vector would wait for the stores between its cells. */
int cell_short_stride(const Lanes *lanes, const Stmt *stmt, const Node *cell) {
  enum { LONGEST = 4 };
  Shape shape = cell_shape(lanes, cell);
  long bytes = cell->type->bytes, stride = shape.step / bytes;
  const Touch *touch = touch_of(lanes->sharing, stmt, cell, false);
  if (shape.form != FORM_LINEAR || !shape.has_step || shape.step % bytes || stride < 2 ||
      stride > LONGEST || !cell_suits_vectors(lanes, cell) || !touch)
    return 0;
  for_each (Group, group, lanes->sharing->groups)
    if (group->object == touch->group->object && group->is_written)
      return 0;
  return (int)stride;
}
