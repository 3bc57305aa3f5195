/* Puts each statement in the head, the work or the tail. All that depends on an ordered value goes
   to the tail; where that is too much, all that the value depends on goes to the head instead. */
#include "parallel/judgement.h"

static bool is_outside_tail(const Role *role) {
  return role->use == USE_COUNTER || role->use == USE_HEAD;
}

/* Whether a load runs in the tail, as the work cannot tell whether it is needed. */
static bool must_wait(const Sharing *sharing, const Touch *touch) {
  const Reference *reference = &touch->footprint->reference;
  return reference->is_write || reference->size || !stmt_starts_tail(sharing, reference->stmt) ||
         reference->stmt->kind == STMT_LOOP ||
         node_needs_tail(sharing, reference->stmt, reference->cell) || reference->is_guarded;
}

static bool belongs_to_tail(const Sharing *sharing, const Stmt *stmt) {
  const Local *defined = stmt_defined(stmt);
  return stmt->kind == STMT_OUTPUT ||
         (stmt->parent && placement_of(sharing, stmt->parent)->is_in_tail) ||
         (defined && role_of(sharing, defined)->use == USE_TAIL) ||
         node_needs_tail(sharing, stmt, stmt->value) ||
         node_needs_tail(sharing, stmt, stmt->size) ||
         (!defined && node_needs_tail(sharing, stmt, stmt->target));
}

/* Draws into the tail what a statement there changes. Returns whether that is anything new. */
static bool draw_in(Sharing *sharing, const Stmt *stmt) {
  const Local *defined = stmt_defined(stmt);
  bool has_changed = false;
  if (defined && role_of(sharing, defined)->use != USE_TAIL) {
    role_of(sharing, defined)->use = USE_TAIL;
    has_changed = true;
  }
  if (stmt->destination && !placement_of(sharing, stmt->destination)->is_in_tail)
    has_changed = placement_of(sharing, stmt->destination)->is_in_tail = true;
  for_each (Touch, touch, placement_of(sharing, stmt)->touches) {
    touch->is_in_tail = must_wait(sharing, touch);
    if (touch->is_in_tail && touch->group->is_written && touch->group->treatment != TREAT_ORDERED) {
      touch->group->treatment = TREAT_ORDERED;
      has_changed = true;
    }
  }
  return has_changed;
}

static void spread_tail(Sharing *sharing) {
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for_each (Stmt, stmt, sharing->body->statements) {
      Placement *placement = placement_of(sharing, stmt);
      if (!placement->is_in_tail && belongs_to_tail(sharing, stmt))
        has_changed = placement->is_in_tail = true;
      if (placement->is_in_tail)
        has_changed |= draw_in(sharing, stmt);
    }
    for_each (Local, local, sharing->body->locals) {
      Role *role = role_of(sharing, local);
      Role *leader = role->leader ? role_of(sharing, role->leader) : role;
      if ((role->use == USE_TAIL) != (leader->use == USE_TAIL)) {
        role->use = leader->use = USE_TAIL;
        has_changed = true;
      }
    }
  }
}

/* A loop that only updates is one event, not one for each update. */
static bool only_updates(const Sharing *sharing, const Stmt *loop) {
  const LoopFacts *facts = evaluation_loop(sharing->evaluation, loop);
  bool has_update = false;
  for (int i = loop->index; i < loop->end && facts; i++) {
    const Stmt *stmt = sharing->body->statements->pdata[i];
    const Placement *placement = placement_of(sharing, stmt);
    const Local *defined = stmt_defined(stmt);
    has_update |= placement->is_in_tail;
    if (stmt != loop &&
        !(placement->is_in_tail ? stmt_cost(stmt) <= 8
                                : stmt->list == loop->other && defined &&
                                      role_of(sharing, defined)->use == USE_PRIVATE))
      return false;
    for_each (Touch, touch, placement->touches)
      if (touch->group->treatment != TREAT_READ && touch->group->treatment != TREAT_ORDERED)
        return false;
  }
  return has_update && facts->is_counted;
}

/* The statements that a Local's value flows into, by data alone. */
static void follow_uses(const Sharing *sharing, const Local *local, bool *reached) {
  for_each (Stmt, stmt, sharing->body->statements)
    if (!reached[stmt->index] && stmt_reads(stmt, local)) {
      reached[stmt->index] = true;
      if (stmt_defined(stmt))
        follow_uses(sharing, stmt_defined(stmt), reached);
    }
}

/* Whether so much depends on the Local that it cannot wait for the tail. */
static bool feeds_work(const Sharing *sharing, const Local *local) {
  const GPtrArray *statements = sharing->body->statements;
  g_autofree bool *reached = g_new0(bool, statements->len);
  follow_uses(sharing, local, reached);
  double fed = 0, all = 0, own = 0;
  for_each (Stmt, stmt, statements) {
    const Placement *placement = placement_of(sharing, stmt);
    reached[stmt->index] |= stmt->parent && reached[stmt->parent->index];
    double cost = placement->weight * stmt_cost(stmt);
    all += cost;
    fed += reached[stmt->index] ? cost : 0;
    own += stmt_defined(stmt) == local ? cost : 0;
    for_each (Touch, touch, placement->touches)
      if (reached[stmt->index] && touch->footprint->reference.is_write &&
          touch->group->treatment == TREAT_PRIVATE)
        return true;
  }
  return fed - own > all / 3;
}

typedef enum { SLICE_HEAD, SLICE_WORK } Slice;

static void include(Sharing *sharing, const Stmt *stmt, Slice slice);

static bool may_jump_over(const Stmt *jump, const Stmt *stmt) {
  if (jump->kind != STMT_LEAVE || !stmt_holds(jump->destination, stmt))
    return false;
  for (const Stmt *around = jump->parent; around != jump->destination->parent;
       around = around->parent)
    if (around->kind == STMT_LOOP && stmt_holds(around, stmt))
      return true;
  return jump->index < stmt->index;
}

static void include_sources(Sharing *sharing, const Stmt *stmt, Slice slice) {
  GPtrArray *locals = stmt_locals(sharing->body, stmt);
  for_each (Local, local, locals) {
    Role *role = role_of(sharing, local);
    if (slice == SLICE_HEAD && local->is_exposed && local->definitions->len &&
        role->use != USE_COUNTER)
      role->use = USE_HEAD;
    if (role->use == USE_TAIL || (slice == SLICE_WORK && role->is_in_work))
      continue;
    role->is_in_work |= slice == SLICE_WORK;
    for_each (Stmt, definition, local->definitions)
      include(sharing, definition, slice);
  }
  for_each (Touch, touch, placement_of(sharing, stmt)->touches)
    for (guint i = 0; touch->group->treatment == TREAT_PRIVATE && i < touch->group->touches->len;
         i++) {
      const Reference *reference =
          &((Touch *)touch->group->touches->pdata[i])->footprint->reference;
      if (reference->is_write)
        include(sharing, reference->stmt, slice);
    }
}

/* Adds a statement to a slice, with all that decides whether it runs and what it computes. */
static void include(Sharing *sharing, const Stmt *stmt, Slice slice) {
  Placement *placement = placement_of(sharing, stmt);
  bool *is_in = slice == SLICE_HEAD ? &placement->is_in_head : &placement->is_in_work;
  if (*is_in || !stmt->parent)
    return;
  *is_in = true;
  include(sharing, stmt->parent, slice);
  for_each (Stmt, jump, sharing->body->statements)
    if (may_jump_over(jump, stmt))
      include(sharing, jump, slice);
  if (slice == SLICE_HEAD || !placement->is_queued)
    include_sources(sharing, stmt, slice);
}

static void find_head(Sharing *sharing) {
  Body *body = sharing->body;
  g_autofree bool *reached = g_new0(bool, body->statements->len);
  sharing->has_head = false;
  for_each (Local, local, body->locals)
    if (role_of(sharing, local)->use == USE_TAIL && feeds_work(sharing, local)) {
      role_of(sharing, local)->use = USE_HEAD;
      sharing->has_head = true;
      for_each (Stmt, definition, local->definitions)
        include(sharing, definition, SLICE_HEAD);
    }
  for_each (Local, local, body->locals)
    if (role_of(sharing, local)->use == USE_HEAD) {
      follow_uses(sharing, local, reached);
      for_each (Stmt, definition, local->definitions)
        reached[definition->index] = true;
    }
  for_each (Stmt, stmt, body->statements) {
    Placement *placement = placement_of(sharing, stmt);
    placement->is_queued = placement->is_in_head && reached[stmt->index] &&
                           stmt->kind == STMT_ASSIGN && stmt_defined(stmt);
    for_each (Touch, touch, placement->touches)
      if (placement->is_in_head && touch->group->treatment != TREAT_READ &&
          touch->group->treatment != TREAT_PRIVATE)
        body_obstruct(body, stmt->origin, "each iteration needs what the last has left in `%s`",
                      touch->group->object->label);
    if (placement->is_in_head &&
        (stmt->kind == STMT_ALLOCATE ||
         (placement->is_queued && stmt->target->type->kind == TYPE_POINTER &&
          pointer_object(body, stmt->target)->is_private)))
      body_obstruct(body, stmt->origin,
                    "what it carries from one iteration to the next depends on its scratch");
  }
}

static void check_tail(Sharing *sharing, const Role *before) {
  Body *body = sharing->body;
  for_each (Stmt, stmt, body->statements) {
    const Placement *placement = placement_of(sharing, stmt);
    const Local *defined = stmt_defined(stmt);
    if (!placement->is_in_tail)
      continue;
    bool is_stuck =
        placement->is_in_head || stmt == body->loop || stmt->kind == STMT_ALLOCATE ||
        (defined &&
         (is_outside_tail(&before[defined->index]) || before[defined->index].use == USE_PARTIAL)) ||
        (!stmt_starts_tail(sharing, stmt) && node_find(stmt->value, node_sets_errno, NULL));
    for_each (Touch, touch, placement->touches)
      is_stuck |= touch->is_in_tail && touch->footprint->object->is_private;
    if (is_stuck)
      sharing_obstruct_by_order(sharing, stmt->origin);
  }
  for_each (Local, local, body->locals)
    if (before[local->index].use == USE_SUM && role_of(sharing, local)->use == USE_TAIL)
      for_each (Local, other, body->locals)
        if (role_of(sharing, other)->use == USE_PARTIAL)
          sharing_obstruct_by_order(sharing, body->origin);
}

void sharing_slice(Sharing *sharing) {
  Body *body = sharing->body;
  find_head(sharing);
  g_autofree Role *before = g_memdup2(sharing->roles, (body->locals->len + 1) * sizeof(Role));
  spread_tail(sharing);
  for_each (Stmt, stmt, body->statements)
    if (stmt->kind == STMT_LOOP && stmt != body->loop && !placement_of(sharing, stmt)->is_in_head &&
        only_updates(sharing, stmt))
      placement_of(sharing, stmt)->is_in_tail = true;
  spread_tail(sharing);
  check_tail(sharing, before);
  for_each (Stmt, stmt, body->statements) {
    const Local *defined = stmt_defined(stmt);
    Use use = defined ? role_of(sharing, defined)->use : USE_PRIVATE;
    if (defined &&
        (use == USE_LAST || (use != USE_TAIL && !placement_of(sharing, stmt)->is_in_head)))
      role_of(sharing, defined)->is_in_work = true;
  }
  for_each (Stmt, stmt, body->statements) {
    const Local *defined = stmt_defined(stmt);
    if (!placement_of(sharing, stmt)->is_in_head ||
        (defined && role_of(sharing, defined)->is_in_work))
      include(sharing, stmt, SLICE_WORK);
  }
}
