/* Lists the tests before the loop that prove its iterations apart. */
#include "parallel/sharing.h"

enum { MAX_ACCESSES = 250, MAX_PAIRS = 6000 };

static void collect_loads(Quantity *quantity, GHashTable *seen) {
  if (!quantity || !g_hash_table_add(seen, quantity))
    return;
  collect_loads(quantity->plain, seen);
  collect_loads(quantity->a, seen);
  collect_loads(quantity->b, seen);
  collect_loads(quantity->trips, seen);
}

static int access_number(Sharing *sharing, Touch *touch) {
  for_each (Touch, other, sharing->accesses)
    if (other->footprint->address == touch->footprint->address &&
        other->footprint->size == touch->footprint->size)
      return touch->access = other->access;
  g_ptr_array_add(sharing->accesses, touch);
  return touch->access = (int)sharing->accesses->len - 1;
}

static void add_pair(Sharing *sharing, Touch *a, Touch *b, bool may_share) {
  int x = access_number(sharing, a), y = access_number(sharing, b);
  Pair pair = {MIN(x, y), MAX(x, y), may_share};
  for (guint i = 0; i < sharing->pairs->len; i++) {
    Pair *other = &g_array_index(sharing->pairs, Pair, i);
    if (other->first == pair.first && other->second == pair.second) {
      other->how &= may_share;
      return;
    }
  }
  g_array_append_val(sharing->pairs, pair);
}

static bool is_relied_on(const Touch *touch, GHashTable *relied_on) {
  const Quantity *loaded = touch->footprint->loaded;
  return loaded && loaded->kind == QUANTITY_LOAD && g_hash_table_contains(relied_on, loaded->plain);
}

/* Whether the access is made in the work, where the loop as written makes it, and no bound relies
   on what it loads. */
static bool is_in_place(const Sharing *sharing, const Touch *touch, GHashTable *relied_on) {
  Treatment treatment = touch->group->treatment;
  return (treatment == TREAT_READ || treatment == TREAT_OWNED) && !touch->is_in_tail &&
         !placement_of(sharing, touch->footprint->reference.stmt)->is_in_head &&
         !is_relied_on(touch, relied_on);
}

/* The tail and the end of the loop come after all that the work has done before. */
static bool may_replace_early(const Sharing *sharing, const Touch *store, const Touch *other) {
  return !store->is_in_tail && store->group->treatment != TREAT_FIXED &&
         other->group->treatment != TREAT_FIXED &&
         store_may_replace(sharing->body, &store->footprint->reference,
                           &other->footprint->reference);
}

static bool needs_test(const Sharing *sharing, const Touch *a, const Touch *b,
                       GHashTable *relied_on) {
  Treatment treatment = a->group->treatment;
  bool keeps_order =
      a->is_in_tail && b->is_in_tail && !is_relied_on(a, relied_on) && !is_relied_on(b, relied_on);
  if (treatment == TREAT_PRIVATE || b->group->treatment == TREAT_PRIVATE || keeps_order ||
      (a->group == b->group && treatment != TREAT_OWNED))
    return false;
  return touches_may_meet(sharing, a, b) || may_replace_early(sharing, a, b) ||
         may_replace_early(sharing, b, a);
}

/* Two loads of a cell are one Quantity, and may have cancelled in a step or a count. That is wrong
   if a store between them changes the cell. */
static bool is_loaded_again(const Sharing *sharing, const Touch *first) {
  const Quantity *loaded = first->footprint->loaded;
  int start = first->footprint->reference.stmt->index, end = start;
  if (!loaded || loaded->kind != QUANTITY_LOAD)
    return false;
  for_each (Touch, again, sharing->touches) {
    const Stmt *stmt = again->footprint->reference.stmt;
    if (stmt->index <= start || !again->footprint->loaded ||
        again->footprint->loaded->plain != loaded->plain)
      continue;
    end = MAX(end, stmt->index);
    for (; stmt->parent; stmt = stmt->parent)
      end = stmt->kind == STMT_LOOP && stmt->index > start ? MAX(end, stmt->end) : end;
  }
  for_each (Touch, store, sharing->touches) {
    const Reference *reference = &store->footprint->reference;
    if (reference->is_write && store->group->treatment != TREAT_PRIVATE &&
        reference->stmt->index >= start && reference->stmt->index < end)
      return true;
  }
  return false;
}

static bool find_pairs(Sharing *sharing) {
  g_autoptr(GHashTable) relied_on = g_hash_table_new(NULL, NULL);
  for_each (Touch, touch, sharing->touches) {
    collect_loads(touch->footprint->address, relied_on);
    collect_loads(touch->footprint->real_address, relied_on);
    collect_loads(touch->footprint->size, relied_on);
    if (is_loaded_again(sharing, touch))
      collect_loads(touch->footprint->loaded, relied_on);
  }
  for_each (Stmt, stmt, sharing->body->statements) {
    const LoopFacts *facts = evaluation_loop(sharing->evaluation, stmt);
    collect_loads(facts && sharing->events->len ? facts->iteration : NULL, relied_on);
    collect_loads(g_hash_table_lookup(sharing->evaluation->sizes, stmt), relied_on);
  }
  for_each (Touch, a, sharing->touches)
    for (guint i = a_index; i < sharing->touches->len; i++) {
      Touch *b = sharing->touches->pdata[i];
      if (!needs_test(sharing, a, b, relied_on))
        continue;
      bool may_share =
          (a->group->object == b->group->object || !sharing->body->needs_objects_apart) &&
          is_in_place(sharing, a, relied_on) && is_in_place(sharing, b, relied_on) &&
          !(sharing->starts_over && a->group->treatment != b->group->treatment);
      bool is_testable = !sample_may_meet(sharing, a->footprint, b->footprint, may_share);
      if (sharing->is_asserted && (may_share || !is_testable) && !a->is_in_tail && !b->is_in_tail)
        continue;
      if (!is_testable || sharing->accesses->len > MAX_ACCESSES || sharing->pairs->len > MAX_PAIRS)
        return false;
      add_pair(sharing, a, b, may_share);
    }
  return true;
}

static bool has_bounded_log(Sharing *sharing) {
  for_each (Event, event, sharing->events)
    for (const Stmt *stmt = ((Stmt *)event->statements->pdata[0])->parent; stmt->parent;
         stmt = stmt->parent) {
      const LoopFacts *facts = evaluation_loop(sharing->evaluation, stmt);
      if (stmt->kind == STMT_LOOP && !(facts && sample_is_bounded(sharing, facts->iteration)))
        return false;
    }
  return true;
}

bool sharing_find_tests(Sharing *sharing) {
  for_each (Group, group, sharing->groups) {
    if (group->treatment == TREAT_BINS ||
        ((group->treatment == TREAT_OWNED || group->treatment == TREAT_SCRATCH) &&
         !group->is_proved))
      return false;
    if (group->treatment != TREAT_SCRATCH)
      continue;
    group->number = (int)sharing->noted->len;
    g_ptr_array_add(sharing->noted, group);
    for_each (Touch, touch, group->touches)
      access_number(sharing, touch);
  }
  for_each (Stmt, stmt, sharing->body->statements) {
    Quantity *size = g_hash_table_lookup(sharing->evaluation->sizes, stmt);
    if (stmt->kind == STMT_ALLOCATE &&
        (stmt->piles_up || !size || !sample_is_bounded(sharing, size)))
      return false;
  }
  return has_bounded_log(sharing) && find_pairs(sharing) && sharing->accesses->len <= MAX_ACCESSES;
}
