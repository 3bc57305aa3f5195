/* Sorts the accesses into groups, and guesses how the iterations use each. */
#include "parallel/sharing.h"

Group *touch_group_new(Sharing *sharing, Object *object, Treatment treatment) {
  Group *group = arena_make(sharing->arena, Group);
  *group = (Group){object, treatment, arena_list(sharing->arena), .number = -1};
  g_ptr_array_add(sharing->groups, group);
  return group;
}

void touch_group_add(Group *group, Touch *touch) {
  if (touch->group)
    g_ptr_array_remove(touch->group->touches, touch);
  touch->group = group;
  group->is_written |= touch->footprint->reference.is_write;
  g_ptr_array_add(group->touches, touch);
}

static void group_absorb(Group *group, Group *other) {
  while (other != group && other->touches->len)
    touch_group_add(group, other->touches->pdata[0]);
}

bool group_is_copied(const Group *group) {
  return group->treatment == TREAT_OWNED || group->treatment == TREAT_SCRATCH ||
         group->treatment == TREAT_BINS;
}

bool group_is_shifted(const Sharing *sharing, const Group *group) {
  return sharing->mode == MODE_SPECULATIVE ? group_is_copied(group)
                                           : group->treatment == TREAT_SCRATCH;
}

bool group_is_scattered(const Group *group) {
  return group->object->is_loaded && !group->is_late && group->treatment != TREAT_FIXED;
}

Touch *touch_of(const Sharing *sharing, const Stmt *stmt, const Node *cell, bool is_write) {
  const GPtrArray *touches = placement_of(sharing, stmt)->touches;
  for_each (Touch, touch, touches)
    if (touch->footprint->reference.cell == cell &&
        touch->footprint->reference.is_write == is_write)
      return touch;
  return NULL;
}

bool touches_may_meet(const Sharing *sharing, const Touch *a, const Touch *b) {
  const Reference *x = &a->footprint->reference, *y = &b->footprint->reference;
  return (x->is_write || y->is_write) && references_may_meet(sharing->body, x, y);
}

bool is_made_throughout(const Sharing *sharing, const Reference *reference, const Stmt *loop) {
  for (const Stmt *stmt = reference->stmt; stmt != loop; stmt = stmt->parent)
    if (stmt->parent->kind == STMT_IF || stmt->parent->is_left ||
        stmt_may_be_skipped(sharing->body, stmt))
      return false;
  return !reference->is_guarded;
}

static Touch *touch_new(Sharing *sharing, Footprint *footprint, Treatment treatment) {
  Touch *touch = arena_make(sharing->arena, Touch);
  *touch = (Touch){footprint, .access = -1};
  touch_group_add(touch_group_new(sharing, footprint->object, treatment), touch);
  g_ptr_array_add(sharing->touches, touch);
  return touch;
}

static bool holds_for_pairs(Sharing *sharing, const Group *group,
                            bool (*test)(Sharing *, const Footprint *, const Footprint *)) {
  for_each (Touch, a, group->touches)
    for_each (Touch, b, group->touches)
      if (a->footprint->reference.is_write && !test(sharing, a->footprint, b->footprint))
        return false;
  return true;
}

static bool seem_apart(Sharing *sharing, const Footprint *a, const Footprint *b) {
  return !sample_may_meet(sharing, a, b, true);
}

static bool seem_rows(Sharing *sharing, const Footprint *a, const Footprint *b) {
  return sample_is_row(sharing, a, b) || !sample_is_near(sharing, a, b);
}

/* The widest cells of which the group's stores change all or nothing. */
long group_store_width(const Group *group) {
  long sizes = 8;
  for_each (Touch, touch, group->touches) {
    const Reference *reference = &touch->footprint->reference;
    const Type *type = reference->cell->type;
    sizes |= reference->size ? 1 : type->bytes / (type->kind == TYPE_COMPLEX ? 2 : 1);
    for (const Node *part = reference->cell; node_is_memory(part) && part->child_count;
         part = part->children[0])
      if (part->kind == NODE_MEMBER)
        sizes |= part->value | MAX(part->children[0]->type->bytes, 0);
  }
  return sizes & -sizes;
}

static bool are_bins(const Group *group) {
  long bytes = 0;
  for_each (Touch, touch, group->touches) {
    const Reference *reference = &touch->footprint->reference;
    const Stmt *stmt = reference->stmt;
    Operator op = OP_ADD;
    if (!stmt->target || !node_equal(stmt->target, reference->cell) ||
        !update_operand(stmt, stmt->target, &op) || node_equal(stmt->target, stmt->value) ||
        (bytes && bytes != reference->cell->type->bytes))
      return false;
    bytes = reference->cell->type->bytes;
  }
  return !group->object->is_loaded && group_store_width(group) == bytes;
}

bool footprint_stays_put(const Sharing *sharing, const Footprint *footprint) {
  Linear linear = linear_address(sharing, footprint->address);
  return quantity_is(linear_factor(sharing->evaluation->algebra, &linear, sharing->body->loop), 0);
}

/* Whether the group is written before it is read, and is read; and stays in one place, unless its
   first store clears a whole stretch. */
static bool seems_scratch(Sharing *sharing, const Group *group) {
  const Footprint *first = NULL;
  bool is_read = false, moves = false;
  for_each (Touch, touch, sharing->touches) {
    if (touch->group != group)
      continue;
    first = first ? first : touch->footprint;
    is_read |= !touch->footprint->reference.is_write;
    moves |= !footprint_stays_put(sharing, touch->footprint);
  }
  if (!first)
    return false;
  bool clears = !(first->address->loops & sharing->facts->bit) &&
                (first->address->loops || first->reference.size);
  return is_read && first->reference.is_write && (clears || !moves) &&
         !(first->address->loops & sharing->facts->bit &&
           quantity_has(first->address, QUANTITY_LOAD));
}

typedef struct {
  const Node *loop;
  const Variable *variable;
} Naming;

static bool is_named_outside(const Node *node, const void *data) {
  const Naming *naming = data;
  return node->kind != NODE_DECLARATION && node->variable == naming->variable &&
         !node_is_within(node, naming->loop->children[LOOP_BODY]);
}

typedef struct {
  Body *body;
  const Object *object;
} Pointee;

static bool is_address_as_number(const Node *node, const void *data) {
  const Pointee *pointee = data;
  return node_makes_address_a_number(node, NULL) &&
         pointer_object(pointee->body, node->children[0]) == pointee->object;
}

static bool is_address_kept(Body *body, const Object *object) {
  for_each (Stmt, stmt, body->statements)
    if (node_find(stmt->value, is_address_as_number, &(Pointee){body, object}) ||
        (stmt->kind == STMT_ASSIGN && stmt->target->type->kind == TYPE_POINTER &&
         pointer_object(body, stmt->value) == object &&
         (!stmt_defined(stmt) || stmt_defined(stmt)->is_live)))
      return true;
  return false;
}

static bool is_live_after(const Sharing *sharing, const Object *object) {
  const Variable *variable = object->variable;
  return !variable || variable->storage != STORAGE_LOCAL || variable->has_hidden_use ||
         is_address_kept(sharing->body, object) ||
         node_find(variable->owner->body, is_named_outside,
                   &(Naming){sharing->body->origin, variable});
}

static GPtrArray *covers_of(Sharing *sharing, const Group *group) {
  GPtrArray *covers =
      evaluation_covers(sharing->evaluation, group->object, is_live_after(sharing, group->object));
  for (guint i = 0; covers && i < covers->len; i++)
    if (!sample_covers(sharing, covers->pdata[i]))
      return NULL;
  for_each (Touch, touch, group->touches)
    if (touch->footprint->real_address || !sample_is_bounded(sharing, touch->footprint->address) ||
        !sample_is_bounded(sharing, touch->footprint->size))
      return NULL;
  return covers;
}

/* A copy is reached by a cast, which a union's members would not survive. */
static bool may_be_copied(const Group *group) {
  for_each (Touch, touch, group->touches)
    if (node_find(touch->footprint->reference.cell, node_is_union, NULL))
      return false;
  return !group->object->is_merged;
}

static Treatment treatment_of(Sharing *sharing, Group *group) {
  bool speculates = sharing->mode == MODE_SPECULATIVE;
  group->is_proved = !speculates && holds_for_pairs(sharing, group, seem_apart);
  if (group->is_proved)
    return TREAT_OWNED;
  if (may_be_copied(group) && seems_scratch(sharing, group))
    return TREAT_SCRATCH;
  group->is_proved = sharing->is_asserted && !speculates;
  if (group->is_proved || (may_be_copied(group) && holds_for_pairs(sharing, group, seem_rows)))
    return TREAT_OWNED;
  return may_be_copied(group) && are_bins(group) ? TREAT_BINS : TREAT_ORDERED;
}

/* Each copy serves accesses that lie together. */
static void regroup_owned(Sharing *sharing) {
  g_autoptr(GPtrArray) owned = g_ptr_array_new();
  for_each (Touch, touch, sharing->touches)
    if (touch->group->treatment == TREAT_OWNED)
      g_ptr_array_add(owned, touch);
  for_each (Touch, touch, owned) {
    touch_group_add(touch_group_new(sharing, touch->group->object, TREAT_OWNED), touch);
    for (guint i = 0; i < touch_index; i++) {
      Touch *other = owned->pdata[i];
      if (other->group->object == touch->group->object && other->group != touch->group &&
          sample_is_near(sharing, other->footprint, touch->footprint) &&
          sample_is_row(sharing, other->footprint, touch->footprint))
        group_absorb(other->group, touch->group);
    }
  }
  for_each (Touch, touch, owned)
    touch->group->treatment = touch->group->is_written ? TREAT_OWNED : TREAT_READ;
}

/* What is only read of an object goes together, and so does all of one that is scratch. */
static void join_alike(Sharing *sharing) {
  for_each (Group, group, sharing->groups)
    for_each (Group, other, sharing->groups)
      if (group->touches->len && other->touches->len && other->object == group->object &&
          other->treatment != TREAT_FIXED &&
          (group->treatment == TREAT_SCRATCH
               ? other->treatment == TREAT_SCRATCH
               : other->treatment == group->treatment &&
                     (group->treatment == TREAT_READ || group->treatment == TREAT_PRIVATE)))
        group_absorb(group, other);
  for (guint i = sharing->groups->len; i--;)
    if (!((Group *)sharing->groups->pdata[i])->touches->len)
      g_ptr_array_remove_index(sharing->groups, i);
}

static void add_touches(Sharing *sharing) {
  Body *body = sharing->body;
  for_each (Footprint, footprint, sharing->evaluation->footprints) {
    Touch *touch =
        touch_new(sharing, footprint, footprint->object->is_shared ? TREAT_READ : TREAT_PRIVATE);
    g_ptr_array_add(placement_of(sharing, footprint->reference.stmt)->touches, touch);
    for_each (Touch, other, sharing->touches)
      if (other->group != touch->group && other->group->object == footprint->object &&
          touches_may_meet(sharing, touch, other))
        group_absorb(other->group, touch->group);
  }
  for_each (Stmt, load, body->prologue)
    if (node_is_memory(load->value) && load->value->type->kind != TYPE_ARRAY &&
        (node_local(load->target)->uses || node_local(load->target)->home))
      touch_new(sharing,
                evaluation_of_fixed(
                    sharing->evaluation,
                    (Reference){load, load->value, .is_write = node_local(load->target)->home}),
                TREAT_FIXED);
}

void sharing_find_groups(Sharing *sharing) {
  add_touches(sharing);
  for_each (Group, group, sharing->groups)
    if (group->treatment == TREAT_READ && group->is_written && group->touches->len)
      group->treatment = treatment_of(sharing, group);
  if (sharing->mode == MODE_SPECULATIVE)
    regroup_owned(sharing);
  join_alike(sharing);
  for_each (Group, group, sharing->groups)
    if (group->treatment == TREAT_SCRATCH)
      group->is_proved = (group->covers = covers_of(sharing, group)) != NULL;
}
