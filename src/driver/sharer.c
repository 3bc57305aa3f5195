#include "driver/sharer.h"
#include "frontend/counting.h"
#include "lanes/lanes.h"
#include "parallel/judgement.h"
#include "parallel/patch.h"

struct Sharer {
  Arena *arena;
  const Source *source;
  GHashTable *plans; /* loop -> Sharing */
  GHashTable *names;
  bool may_vectorize;
};

Sharer *sharer_new(const Source *source, bool may_vectorize) {
  Arena *arena = arena_new();
  Sharer *sharer = arena_make(arena, Sharer);
  *sharer = (Sharer){arena, source, arena_table(arena), arena_table(arena), may_vectorize};
  return sharer;
}

void sharer_free(Sharer *sharer) { arena_free(sharer->arena); }

static Sharing *plan_anew(Sharer *sharer, const Node *loop, bool promotes) {
  Sharing *sharing = sharing_new(body_of_loop(sharer->arena, sharer->source, loop, promotes));
  if (sharer->may_vectorize && !sharing->body->obstacle)
    lanes_choose(sharing);
  return sharing;
}

/* Promotion makes the tests stricter, so it is kept only where it is sound and lanes use it. */
static bool keeps_promotions(const Sharing *sharing) {
  if (!sharing->lanes || sharing->is_asserted)
    return false;
  bool is_used = false;
  for_each (Stmt, loop, sharing->body->promoting) {
    for_each (Touch, touch, sharing->touches)
      if (touch->is_in_tail && stmt_holds(loop->parent, touch->footprint->reference.stmt))
        return false;
    for_each (Lanes, lanes, sharing->lanes->loops)
      is_used |= lanes->loop != loop && stmt_holds(lanes->loop, loop);
  }
  return is_used;
}

static Sharing *plan_of(Sharer *sharer, const Node *loop) {
  if (!g_hash_table_contains(sharer->plans, loop)) {
    Sharing *sharing = plan_anew(sharer, loop, sharer->may_vectorize);
    if (sharing->body->promoting->len && !keeps_promotions(sharing))
      sharing = plan_anew(sharer, loop, false);
    g_hash_table_insert(sharer->plans, (void *)loop, sharing);
  }
  return g_hash_table_lookup(sharer->plans, loop);
}

static bool is_proved_nest(const Sharing *sharing) {
  return sharing->mode != MODE_SPECULATIVE && body_is_nest(sharing->body);
}

static bool ignores_counter(const Sharing *sharing) {
  const Body *body = sharing->body;
  for_each (Local, local, body->locals)
    for_each_within (stmt, body, body->loop)
      if (role_of(sharing, local)->use == USE_COUNTER && stmt_reads(stmt, local) &&
          (stmt_defined(stmt) != local || local->returns_to))
        return false;
  return !sharing->has_head;
}

/* Whether each iteration sweeps the same cells again, as time steps do. Logging every store would
   cost more than the sweep, and keep the loops in it from their own threads and vectors. */
static bool repeats_sweep(const Sharing *sharing) {
  bool is_repeated = ignores_counter(sharing);
  for_each (Touch, touch, sharing->touches) {
    const Footprint *footprint = touch->footprint;
    if (!touch->is_in_tail || !footprint->reference.is_write || !footprint->address ||
        (footprint->address->loops & sharing->facts->bit && !is_repeated))
      continue;
    enum { LIGHT = 20 };
    bool is_update = false,
         is_light =
             sharing->cost < LIGHT * placement_of(sharing, footprint->reference.stmt)->weight;
    for_each (Touch, other, touch->group->touches)
      is_update |= !other->footprint->reference.is_write;
    if (sharing_long_depth(sharing, footprint->address->loops & ~sharing->facts->bit) >=
        (is_update && !is_light ? 3 : 1))
      return true;
  }
  return false;
}

/* Whether each iteration only fills the same scratch anew, as in a loop that times a library. */
static bool only_repeats(const Sharing *sharing) {
  const Node *loop = sharing->body->origin;
  Counting head;
  if (!sharing->body->source->spares_build || sharing->has_head || !loop_counting(loop, &head) ||
      node_find(loop->children[LOOP_BODY], node_is_variable, head.counter))
    return false;
  for_each (Local, local, sharing->body->locals)
    if (role_of(sharing, local)->use > USE_COUNTER)
      return false;
  for_each (Group, group, sharing->groups)
    if (group->treatment == TREAT_OWNED || group->treatment == TREAT_BINS ||
        group->treatment == TREAT_ORDERED)
      return false;
  return sharing->body->guards->len > 0;
}

bool sharer_gains(Sharer *sharer, const Node *loop, bool may_thread, ShareScope scope) {
  if (scope == SHARE_NONE)
    return false;
  const Sharing *sharing = plan_of(sharer, loop);
  return !sharing->body->obstacle && (scope == SHARE_ANY || is_proved_nest(sharing)) &&
         sharing_may_be_large(sharing) && !repeats_sweep(sharing) && !only_repeats(sharing) &&
         (sharing->gains_alone || (may_thread && sharing_pays(sharing)));
}

bool sharer_hides_nest(Sharer *sharer, const Node *loop) {
  const Sharing *sharing = plan_of(sharer, loop);
  bool has_updates = false;
  for_each (Touch, touch, sharing->touches) {
    if (!touch->is_in_tail || !touch->footprint->reference.is_write)
      continue;
    if (!footprint_stays_put(sharing, touch->footprint) ||
        quantity_has(touch->footprint->address, QUANTITY_UNKNOWN))
      return false;
    has_updates = true;
  }
  for_each_within (stmt, sharing->body, sharing->body->loop)
    if (has_updates && stmt->kind == STMT_LOOP && stmt->origin->kind == NODE_LOOP &&
        node_is_within(stmt->origin, loop) &&
        scalar_cost(sharing, stmt) > scalar_cost(sharing, sharing->body->loop) / 4 &&
        sharer_gains(sharer, stmt->origin, true, SHARE_ANY) &&
        sharer_long_depth(sharer, stmt->origin) >= 2)
      return true;
  return false;
}

bool sharer_can_share(Sharer *sharer, const Node *loop) {
  return !plan_of(sharer, loop)->body->obstacle;
}

static bool note_record(const Node *node, const void *widest) {
  if (node->kind == NODE_INDEX && node->type->kind == TYPE_RECORD &&
      node->children[1]->kind > NODE_CONSTANT)
    *(long *)widest = MAX(*(long *)widest, node->type->bytes);
  return false;
}

static bool has_constant_bound(const Stmt *loop) {
  gint64 bound;
  return loop->value->child_count == 2 && node_integer(loop->value->children[1], &bound) &&
         bound > 0;
}

bool sharer_skims_records(Sharer *sharer, const Node *loop) {
  enum { LINE_BYTES = 64, BYTES_PER_OPERATION = 2, MOST_COST = 100 };
  long bytes = 0;
  node_find(loop, note_record, &bytes);
  if (bytes < LINE_BYTES)
    return false;
  const Sharing *sharing = plan_of(sharer, loop);
  return !sharing->body->obstacle && !sharing->is_asserted && !sharing->body->guards->len &&
         !has_constant_bound(sharing->body->loop) && sharer_long_depth(sharer, loop) <= 1 &&
         sharing->cost < (double)MIN(bytes / BYTES_PER_OPERATION, MOST_COST);
}

bool sharer_is_light(Sharer *sharer, const Node *loop) {
  enum { MOST_COST = 16, VERY_LONG = 200000 };
  const Sharing *sharing = plan_of(sharer, loop);
  return !sharing->body->obstacle && !sharing->is_asserted && !sharing->body->guards->len &&
         sharer_long_depth(sharer, loop) <= 1 && sharing->cost < MOST_COST &&
         known_trips(sharing, sharing->body->loop) < VERY_LONG;
}

const char *sharer_hindrance(Sharer *sharer, const Node *loop) {
  return sharing_hindrance(plan_of(sharer, loop));
}

void sharer_judge(Sharer *sharer, Verdict *verdict) {
  if (verdict->kind != LOOP_PARALLEL)
    sharing_judge(plan_of(sharer, verdict->loop), verdict);
}

bool sharer_outdoes_tiles(Sharer *sharer, const Node *loop) {
  const InLanes *lanes = plan_of(sharer, loop)->lanes;
  return lanes && lanes->outdo_tiles;
}

double sharer_lanes_saving(Sharer *sharer, const Node *loop) {
  const InLanes *lanes = plan_of(sharer, loop)->lanes;
  return lanes && lanes->are_the_gain ? lanes->saving : 0;
}

bool sharer_sees_deeper(Sharer *sharer, const Node *loop, int depth) {
  const Sharing *sharing = plan_of(sharer, loop);
  if (sharing->body->obstacle || sharing->mode != MODE_DIRECT ||
      sharer_long_depth(sharer, loop) <= depth)
    return false;
  for_each (Touch, touch, sharing->accesses)
    if (quantity_has(touch->footprint->address, QUANTITY_LOAD))
      return false;
  return true;
}

bool sharer_is_too_short(Sharer *sharer, const Node *loop) {
  enum { HANDFUL = 4, FEW = 32, MANY = 128 };
  const Sharing *sharing = plan_of(sharer, loop);
  long trips = known_trips(sharing, sharing->body->loop);
  if (!trips || trips > FEW || sharer_outdoes_tiles(sharer, loop))
    return false;
  bool needs_more = trips <= HANDFUL || sharing->mode == MODE_SPECULATIVE ||
                    (sharing->lanes && sharing->lanes->saving < SURE_SAVING);
  for_each_within (stmt, sharing->body, sharing->body->loop) {
    if (stmt->kind != STMT_LOOP || scalar_cost(sharing, stmt) <= sharing->cost / 2 ||
        !sharer_gains(sharer, stmt->origin, true, SHARE_ANY))
      continue;
    long inner = known_trips(sharing, stmt);
    if (sharer_outdoes_tiles(sharer, stmt->origin) ||
        (needs_more && (!inner || inner >= MANY) && sharer_long_depth(sharer, stmt->origin) >= 2))
      return true;
  }
  return false;
}

bool sharer_races_inner_loops(Sharer *sharer, const Node *loop) {
  enum { MANY = 64 };
  const Sharing *sharing = plan_of(sharer, loop);
  return sharing->mode == MODE_SPECULATIVE && sharing->has_trial && !sharing->serial_cost &&
         loop_most_trips(sharing, sharing->body->loop) >= MANY;
}

const GPtrArray *sharer_callees(Sharer *sharer, const Node *loop) {
  return plan_of(sharer, loop)->body->callees;
}

int sharer_long_depth(Sharer *sharer, const Node *loop) {
  return sharing_long_depth(plan_of(sharer, loop), G_MAXUINT64);
}

int sharer_nest_depth(const Node *statement) {
  int depth = 0;
  for (int i = 0; statement && i < statement->child_count; i++) {
    int inner = sharer_nest_depth(statement->children[i]);
    depth = MAX(depth, inner);
  }
  return depth + (statement && node_repeats(statement));
}

Shared sharer_write(Sharer *sharer, const Node *loop, bool may_thread) {
  Sharing *sharing = plan_of(sharer, loop);
  Shared shared = {.refusal = sharing->body->obstacle,
                   .speculates = sharing->mode == MODE_SPECULATIVE};
  if (shared.refusal)
    return shared;
  shared.patch = sharing_patch(sharing, sharer->names, may_thread, &shared.refusal);
  shared.description = arena_keep(sharer->arena, sharing_description(sharing, may_thread), g_free);
  return shared;
}
