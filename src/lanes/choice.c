/* Chooses the loops of a Sharing that run in lanes, and the size of their lanes. */
#include "lanes/writer.h"

/* A loop runs in lanes if that leaves at most this share of its cost. */
static const double WORTHWHILE = 0.7;
enum { MOST_STATEMENTS = 1200, USUAL_BYTES = 64 };

typedef struct {
  Sharing *sharing;
  const Liveness *liveness;
  const char *forced; /* for tests: "outer" or "inner" takes whatever is legal */
} Chooser;

static bool is_set_in_lanes(const Node *node, const void *lanes) {
  return node_scalar(node) && lane_local(lanes, node_local(node))->is_set;
}

/* The step of a side of the condition; 0 if it has none that is known. */
static long step_of(const Lanes *lanes, const Node *side, bool must_not_wrap) {
  Shape shape = node_shape(lanes, side);
  if (shape.form == FORM_LINEAR || must_not_wrap)
    return shape.form == FORM_LINEAR ? shape.step : 0;
  if (side->kind == NODE_CAST && side->type->bytes >= side->children[0]->type->bytes)
    side = side->children[0];
  return node_scalar(side) ? lane_local(lanes, node_local(side))->step : 0;
}

/* Whether an inner loop's condition tells how many iterations are left. */
static bool find_bound(Lanes *lanes) {
  const Node *test = lanes->loop->value;
  if (!test || !operator_compares(test->op) || test->op == OP_EQUAL ||
      test->children[0]->type->kind == TYPE_FLOATING || node_find(test, node_is_call, NULL))
    return false;
  bool is_second = node_is_uniform(lanes, test->children[0]);
  lanes->moving = test->children[is_second];
  lanes->bound = test->children[!is_second];
  lanes->step = step_of(lanes, lanes->moving, test->op == OP_NOT_EQUAL);
  bool rises = (test->op == OP_LESS || test->op == OP_LESS_EQUAL) != is_second;
  return lanes->step && (test->op == OP_NOT_EQUAL || rises == (lanes->step > 0)) &&
         node_is_uniform(lanes, lanes->bound) && !node_find(lanes->bound, is_set_in_lanes, lanes);
}

static bool has_unknown_size(const Node *node, const void *data G_GNUC_UNUSED) {
  return (node->kind == NODE_INDEX && node->type->bytes <= 0) ||
         (node->type->kind == TYPE_POINTER &&
          (!node->type->spelling ||
           (node->kind == NODE_BINARY && node->type->element->bytes <= 0)));
}

static bool may_have_lanes(const Sharing *sharing, const Stmt *loop) {
  const Placement *placement = placement_of(sharing, loop);
  if (loop->kind != STMT_LOOP || !evaluation_loop(sharing->evaluation, loop) ||
      placement->is_in_tail || (loop->parent && !placement->is_in_work) ||
      loop->end - loop->index > MOST_STATEMENTS)
    return false;
  for_each_within (stmt, sharing->body, loop)
    if (stmt->piles_up || (stmt->destination && stmt->destination->index <= loop->index) ||
        node_find(stmt->value, has_unknown_size, NULL) ||
        node_find(stmt->target, has_unknown_size, NULL))
      return false;
  return true;
}

/* Each iteration must take as much from the head's queue as any other. */
static bool can_dequeue(const Lanes *lanes) {
  for_each_within (stmt, lanes->body, lanes->loop) {
    const Placement *placement = placement_of(lanes->sharing, stmt);
    if (placement->is_queued && placement->is_in_work &&
        (lanes->loop->parent || lanes_wait(lanes, stmt, lanes->loop, NULL)))
      return false;
  }
  return true;
}

/* Whether it has inner loops that log for the tail, which a speculating chunk has no bound for. */
static bool may_have_own_logs(const Sharing *sharing, const Stmt *loop) {
  for_each (Event, event, sharing->events)
    for (const Stmt *around = ((Stmt *)event->statements->pdata[0])->parent;
         around != loop && stmt_holds(loop, around); around = around->parent)
      if (around->kind == STMT_LOOP)
        return sharing->mode == MODE_ORDERED;
  return false;
}

static Lanes *lanes_new(const Chooser *chooser, const Stmt *loop, bool has_own_logs) {
  Body *body = chooser->sharing->body;
  Arena *arena = body->arena;
  Lanes *lanes = arena_make(arena, Lanes);
  *lanes = (Lanes){.sharing = chooser->sharing,
                   .body = body,
                   .liveness = liveness_new(chooser->sharing, loop, false),
                   .overall = chooser->liveness,
                   .loop = loop,
                   .locals = arena_keep(arena, g_new0(LaneLocal, body->locals->len + 1), g_free),
                   .statements = arena_keep(arena, g_new0(LaneStmt, body->statements->len), g_free),
                   .ordered = arena_table(arena),
                   .owned = arena_list(arena),
                   .watched = arena_list(arena),
                   .memos = arena_list(arena),
                   .tested = arena_keep(arena, g_array_new(FALSE, FALSE, sizeof(LanePair)),
                                        (GDestroyNotify)g_array_unref),
                   .has_own_logs = has_own_logs,
                   .lane_bytes = 8};
  lanes_find_owned(lanes);
  if (!lanes->is_refused)
    lanes_find_order(lanes);
  if (lanes->is_refused)
    return NULL;
  lanes_find_shapes(lanes);
  lanes_check_memory(lanes);
  lanes_check_calls(lanes);
  if (lanes->is_refused || !can_dequeue(lanes) || (loop->parent && !find_bound(lanes)))
    return NULL;
  lanes_find_memos(lanes);
  return lanes;
}

/* Settles the size of the lanes and what becomes of a vector that is not full. Returns the cost. */
static double fit(Lanes *lanes, bool is_forced) {
  const Quantity *trips =
      evaluation_loop(lanes->sharing->evaluation, lanes->loop)->iteration->trips;
  bool is_constant = known_trips(lanes->sharing, lanes->loop);
  bool is_uneven = lanes->loop->parent && (!trips || trips->plain->loops);
  Lanes best = *lanes;
  double least = G_MAXDOUBLE;
  for (int choice = 0; choice < 4; choice++) {
    lanes->lane_bytes = choice & 1 ? 4 : 8;
    lanes->is_ragged = choice & 2;
    double cost =
        is_constant || lanes->is_ragged == is_uneven ? lanes_cost(lanes, USUAL_BYTES) : G_MAXDOUBLE;
    if (is_forced ? choice == lanes->loop->end % 4 : cost < least) {
      least = cost;
      best = *lanes;
    }
  }
  *lanes = best;
  double limit = WORTHWHILE * scalar_cost(lanes->sharing, lanes->loop);
  lanes->least_bytes = USUAL_BYTES;
  while (lanes->least_bytes > 4 * lanes->lane_bytes &&
         (is_forced || lanes_cost(lanes, lanes->least_bytes / 2) <= limit))
    lanes->least_bytes /= 2;
  return least;
}

static Lanes *cheapest_lanes(const Chooser *chooser, const Stmt *loop, double *cost) {
  Lanes *best = NULL;
  for (int has_logs = may_have_own_logs(chooser->sharing, loop); has_logs >= 0; has_logs--) {
    Lanes *lanes = lanes_new(chooser, loop, has_logs);
    double own = lanes ? fit(lanes, chooser->forced) : 0;
    if (lanes && (!best || (own < *cost && !chooser->forced))) {
      best = lanes;
      *cost = own;
    }
  }
  return best;
}

/* Adds the best loops at or in the statement to `chosen`, and returns what they save. */
static double choose_in(const Chooser *chooser, const Stmt *stmt, GPtrArray *chosen) {
  const Sharing *sharing = chooser->sharing;
  guint before = chosen->len;
  double inside = 0;
  for (int i = stmt->index + 1; i < stmt->end;) {
    const Stmt *inner = sharing->body->statements->pdata[i];
    inside += placement_of(sharing, inner)->is_in_tail ? 0 : choose_in(chooser, inner, chosen);
    i = inner->end;
  }
  double cost = 0;
  Lanes *lanes = may_have_lanes(sharing, stmt) ? cheapest_lanes(chooser, stmt, &cost) : NULL;
  if (!lanes)
    return inside;
  double scalar = scalar_cost(sharing, stmt);
  /* The outermost loop of a deep nest has few iterations, and threads need them too. */
  double margin = !stmt->parent && sharing_long_depth(sharing, G_MAXUINT64) > 3 ? 0.9 : 1;
  if (chooser->forced ? chosen->len > before && g_str_equal(chooser->forced, "inner")
                      : cost > WORTHWHILE * scalar || cost >= margin * (scalar - inside))
    return inside;
  g_ptr_array_set_size(chosen, (int)before);
  g_ptr_array_add(chosen, lanes);
  return chooser->forced ? scalar : scalar - cost;
}

static void give_rooms(InLanes *all) {
  for_each (Lanes, lanes, all->loops) {
    all->least_bytes = MIN(all->least_bytes, lanes->least_bytes);
    lanes->first_room = all->rooms;
    all->rooms += (int)lanes->owned->len;
    lanes->log_room = all->rooms;
    all->rooms += lanes->has_own_logs ? 2 : 0;
    for_each (Memo, memo, lanes->memos)
      memo->room = memo->slots > 1 ? all->rooms++ : 0;
  }
}

void lanes_choose(Sharing *sharing) {
  Chooser chooser = {sharing, liveness_new(sharing, sharing->body->loop, true),
                     g_getenv("LOOPWRIGHT_DEBUG_LANES")};
  InLanes *all = arena_make(sharing->arena, InLanes);
  *all = (InLanes){arena_list(sharing->arena), USUAL_BYTES, .before_loop = write_lanes,
                   .before_run = write_lanes_entry};
  double saved = choose_in(&chooser, sharing->body->loop, all->loops);
  if (!all->loops->len ||
      (!chooser.forced && saved < scalar_cost(sharing, sharing->body->loop) / 20))
    return;
  give_rooms(all);
  sharing->lanes = all;
  /* Logs and copies cost more than their operations, and lanes mostly save less. */
  double doubt = sharing->mode == MODE_DIRECT ? 1 : 2;
  all->are_the_gain =
      !sharing->gains_alone &&
      (chooser.forced || saved / doubt - sharing->overhead >= (1 - WORTHWHILE) * sharing->cost);
  all->saving = saved / scalar_cost(sharing, sharing->body->loop);
  double by_kernels = 0;
  for_each (Lanes, lanes, all->loops)
    if (lanes_have_kernels(lanes))
      by_kernels += scalar_cost(sharing, lanes->loop) - lanes_cost(lanes, USUAL_BYTES);
  all->outdo_tiles = chooser.forced || (all->saving > 0.5 && by_kernels > saved / 3);
  sharing->gains_alone |= all->are_the_gain;
}
