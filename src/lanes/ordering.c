/* Finds what must follow the iteration before: whatever carries a value on, or touches memory that
   another lane may, and all that depends on those. */
#include "lanes/lanes.h"

bool stmt_starts_order(const Lanes *lanes, const Stmt *stmt) {
  return stmt->parent && lane_stmt(lanes, stmt)->is_ordered &&
         !lane_stmt(lanes, stmt->parent)->is_ordered;
}

bool stmt_runs_in_lanes(const Lanes *lanes, const Stmt *stmt) {
  return placement_of(lanes->sharing, stmt)->is_in_work && !lane_stmt(lanes, stmt)->is_ordered;
}

bool stmt_is_logged(const Lanes *lanes, const Stmt *stmt) {
  return lanes->has_own_logs && placement_of(lanes->sharing, stmt)->is_in_tail;
}

typedef struct {
  const Lanes *lanes;
  const Stmt *stmt;
} Site;

static bool is_variable(const Node *node, const void *data G_GNUC_UNUSED) {
  return node->kind == NODE_VARIABLE;
}

static bool is_ordered(const Node *node, const void *data) {
  const Site *site = data;
  /* DBL_MAX is a `long double` in a cast. */
  if (node->is_bit_field || (type_is_scalar(node->type) && !type_has_lanes(node->type) &&
                             node_find(node, is_variable, NULL)))
    return true;
  if (node_scalar(node))
    return lane_local(site->lanes, node_local(node))->is_ordered;
  for_each (Touch, touch, placement_of(site->lanes->sharing, site->stmt)->touches)
    if (touch->footprint->reference.cell == node &&
        g_hash_table_contains(site->lanes->ordered, touch))
      return true;
  return node->kind == NODE_CALL && !node->function->pure;
}

bool node_is_ordered(const Lanes *lanes, const Stmt *stmt, const Node *node) {
  return node_find(node, is_ordered, &(Site){lanes, stmt});
}

static void collect_terms(const Site *site, Node *node, bool is_value, GPtrArray *terms) {
  if (!node)
    return;
  if (is_value && type_has_lanes(node->type) && !node_is_ordered(site->lanes, site->stmt, node)) {
    g_ptr_array_add(terms, node);
    return;
  }
  bool guards = node_guards(node, NULL);
  for (int i = 0; i < (guards ? 1 : node->child_count); i++)
    collect_terms(site, node->children[i],
                  node->kind != NODE_ADDRESS &&
                      !sum_may_fuse(site->lanes->sharing, node, node->children[i]),
                  terms);
}

GPtrArray *stmt_terms(const Lanes *lanes, const Stmt *stmt) {
  const Placement *placement = placement_of(lanes->sharing, stmt);
  GPtrArray *terms = arena_list(lanes->body->arena);
  Site site = {lanes, stmt};
  if (placement->is_in_tail) {
    GHashTableIter captured;
    g_hash_table_iter_init(&captured, placement->captured);
    for (void *value; g_hash_table_iter_next(&captured, &value, NULL);)
      collect_terms(&site, value, true, terms);
  } else if (stmt->kind != STMT_LOOP && !placement->is_queued) {
    collect_terms(&site, stmt->value, stmt->kind != STMT_COPY, terms);
    collect_terms(&site, stmt->target, false, terms);
  }
  return terms;
}

static bool is_node(const Node *node, const void *other) { return node == other; }

static bool is_in_term(const Lanes *lanes, const Stmt *stmt, const Node *node) {
  GPtrArray *terms = stmt_starts_order(lanes, stmt) ? stmt_terms(lanes, stmt) : NULL;
  for (guint i = 0; terms && i < terms->len; i++)
    if (node_find(terms->pdata[i], is_node, node))
      return true;
  return false;
}

static bool order(const Lanes *lanes, const Stmt *stmt) {
  bool is_new = !lane_stmt(lanes, stmt)->is_ordered;
  lane_stmt(lanes, stmt)->is_ordered = true;
  return is_new;
}

static bool must_be_ordered(const Lanes *lanes, const Stmt *stmt) {
  const Placement *placement = placement_of(lanes->sharing, stmt);
  const Local *defined = stmt_defined(stmt);
  if (placement->is_in_tail || lane_stmt(lanes, stmt->parent)->is_ordered ||
      stmt->kind == STMT_COPY || (stmt->kind == STMT_FILL && !cell_owner(lanes, stmt->target)))
    return true;
  return defined && placement->is_queued ? lane_local(lanes, defined)->is_ordered
                                         : node_is_ordered(lanes, stmt, stmt->value) ||
                                               node_is_ordered(lanes, stmt, stmt->size) ||
                                               node_is_ordered(lanes, stmt, stmt->target);
}

/* An ordered statement runs once at most in each lane, so it takes the loops round it along. */
static bool draw_in(const Lanes *lanes, const Stmt *stmt) {
  bool has_changed = stmt->destination && order(lanes, stmt->destination);
  const Local *defined = stmt_defined(stmt);
  if (defined && !lane_local(lanes, defined)->is_ordered) {
    has_changed = lane_local(lanes, defined)->is_ordered = true;
    lane_local(lanes, defined)->is_total = false;
  }
  for (const Stmt *around = stmt->parent; around != lanes->loop && !stmt_is_logged(lanes, stmt);
       around = around->parent)
    has_changed |= around->kind == STMT_LOOP && order(lanes, around);
  return has_changed;
}

static void spread(const Lanes *lanes) {
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for_each_within (stmt, lanes->body, lanes->loop) {
      if (placement_of(lanes->sharing, stmt)->is_in_work && must_be_ordered(lanes, stmt))
        has_changed |= order(lanes, stmt);
      if (lane_stmt(lanes, stmt)->is_ordered)
        has_changed |= draw_in(lanes, stmt);
    }
  }
}

typedef struct {
  Touch *touch;
  bool waits;
} Access;

static GArray *list_accesses(const Lanes *lanes) {
  GArray *accesses = g_array_new(FALSE, FALSE, sizeof(Access));
  for_each (Touch, touch, lanes->sharing->touches) {
    const Reference *reference = &touch->footprint->reference;
    const Stmt *stmt = reference->stmt;
    if (touch->group->treatment == TREAT_FIXED || !stmt_holds(lanes->loop, stmt) ||
        touch->is_in_tail || placement_of(lanes->sharing, stmt)->is_queued ||
        (stmt->parent && !placement_of(lanes->sharing, stmt)->is_in_work))
      continue;
    bool is_ordered = stmt != lanes->loop && lane_stmt(lanes, stmt)->is_ordered;
    bool is_early =
        !is_ordered || (!reference->is_write && is_in_term(lanes, stmt, reference->cell));
    if (is_early)
      g_array_append_val(accesses, ((Access){touch, false}));
    /* A guarded cell may stand both in a term and under a guard that waits. */
    if (!is_early || (is_ordered && reference->is_guarded))
      g_array_append_val(accesses, ((Access){touch, true}));
  }
  return accesses;
}

/* Their updates commute, and each is made lane by lane where it stands. An ordered one is not. */
static bool are_same_bins(const Lanes *lanes, const Touch *a, const Touch *b) {
  return a->group == b->group && a->group->treatment == TREAT_BINS &&
         !lane_stmt(lanes, a->footprint->reference.stmt)->is_ordered &&
         !lane_stmt(lanes, b->footprint->reference.stmt)->is_ordered;
}

/* Orders the accesses that may meet. Returns whether there were any new ones. */
static bool check_accesses(Lanes *lanes) {
  g_autoptr(GArray) accesses = list_accesses(lanes);
  guint before = g_hash_table_size(lanes->ordered);
  g_array_set_size(lanes->tested, 0);
  g_ptr_array_set_size(lanes->watched, 0);
  for (guint i = 0; i < accesses->len; i++)
    for (guint j = i; j < accesses->len; j++) {
      Access a = g_array_index(accesses, Access, i), b = g_array_index(accesses, Access, j);
      if ((a.waits && b.waits) || are_same_bins(lanes, a.touch, b.touch) ||
          !touches_may_meet(lanes->sharing, a.touch, b.touch))
        continue;
      LanePair pair = {a.touch, b.touch, !a.waits};
      Apartness apartness = touches_apart(lanes, a.touch, b.touch, pair.may_share);
      if (apartness == APART_IF_TESTED)
        g_array_append_val(lanes->tested, pair);
      if (apartness == APART_IF_WATCHED && !g_ptr_array_find(lanes->watched, a.touch->group, NULL))
        g_ptr_array_add(lanes->watched, a.touch->group);
      if (apartness == APART_UNKNOWN) {
        g_hash_table_add(lanes->ordered, a.touch);
        g_hash_table_add(lanes->ordered, b.touch);
      }
    }
  return g_hash_table_size(lanes->ordered) > before;
}

/* Whether the loop only updates it, and hands it to no other Local. */
static bool may_be_shared_out(const Lanes *lanes, const Local *local) {
  const Type *type = local->variable.type;
  Use use = role_of(lanes->sharing, local)->use;
  if ((use != USE_SUM && use != USE_PARTIAL) || !type_has_lanes(type) || type->bytes < 4)
    return false;
  for_each_within (stmt, lanes->body, lanes->loop)
    if (stmt_reads(stmt, local) != (stmt_defined(stmt) == local))
      return false;
  return true;
}

static void find_carried(Lanes *lanes) {
  const Stmt *loop = lanes->loop;
  const LoopFacts *facts = evaluation_loop(lanes->sharing->evaluation, loop);
  for_each (Local, local, lanes->body->locals) {
    LaneLocal *own = lane_local(lanes, local);
    const Role *role = role_of(lanes->sharing, local);
    if (local->in_memory || !local_varies_in(local, loop) || !role->is_in_work)
      continue;
    const Quantity *step = g_hash_table_lookup(facts->steps, local);
    bool is_carried = is_live_at(lanes->liveness, loop, AT_BODY, local) ||
                      node_has_local(loop->value, local) ||
                      (!loop->parent && role->use == USE_COUNTER);
    own->is_counter = is_carried && step && step->kind == QUANTITY_CONSTANT &&
                      role->use != USE_HEAD && type_has_lanes(local->variable.type) &&
                      local->variable.type->bytes >= 4;
    own->step = own->is_counter ? step->number : 0;
    own->is_total = is_carried && !own->is_counter && may_be_shared_out(lanes, local);
    own->is_ordered = is_carried && !own->is_counter && !own->is_total;
  }
}

static bool sets_errno_late(const Node *node, const void *data) {
  const Site *site = data;
  return node_sets_errno(node, NULL) && !is_in_term(site->lanes, site->stmt, node);
}

static bool cannot_wait(const Lanes *lanes, const Stmt *stmt) {
  const Local *defined = stmt_defined(stmt);
  for_each (Touch, touch, placement_of(lanes->sharing, stmt)->touches) {
    const Reference *reference = &touch->footprint->reference;
    if (reference->is_write && cell_owner(lanes, reference->cell))
      return true;
  }
  return placement_of(lanes->sharing, stmt)->is_queued || stmt->kind == STMT_ALLOCATE ||
         (defined && lane_local(lanes, defined)->is_counter) ||
         node_find(stmt->value, sets_errno_late, &(Site){lanes, stmt}) ||
         node_find(stmt->size, sets_errno_late, &(Site){lanes, stmt}) ||
         node_find(stmt->target, sets_errno_late, &(Site){lanes, stmt});
}

/* Whether the lanes can compute all that the tail is given, where its statement stands. */
static bool can_log(const Lanes *lanes, const Stmt *stmt) {
  GHashTableIter captured;
  g_hash_table_iter_init(&captured, placement_of(lanes->sharing, stmt)->captured);
  for (void *value; g_hash_table_iter_next(&captured, &value, NULL);)
    if (!type_has_lanes(((Node *)value)->type) || node_is_ordered(lanes, stmt, value))
      return false;
  return stmt_starts_order(lanes, stmt);
}

static void check_order(Lanes *lanes) {
  const Stmt *loop = lanes->loop;
  lanes->is_refused |= node_is_ordered(lanes, loop, loop->value);
  for_each_within (stmt, lanes->body, loop) {
    const Placement *placement = placement_of(lanes->sharing, stmt);
    const Local *defined = stmt_defined(stmt);
    if (stmt_is_logged(lanes, stmt) && stmt_starts_tail(lanes->sharing, stmt))
      lanes->is_refused |= !can_log(lanes, stmt);
    else if (lane_stmt(lanes, stmt)->is_ordered && !placement->is_in_tail)
      lanes->is_refused |= cannot_wait(lanes, stmt);
    else if (defined && stmt_runs_in_lanes(lanes, stmt) &&
             !lane_local(lanes, defined)->is_counter && !lane_local(lanes, defined)->is_total)
      lane_local(lanes, defined)->is_result = is_live_at(lanes->overall, loop, AT_END, defined);
  }
}

void lanes_find_order(Lanes *lanes) {
  find_carried(lanes);
  do
    spread(lanes);
  while (check_accesses(lanes));
  check_order(lanes);
}
