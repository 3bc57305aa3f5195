/* Plans a Body without speculation and, if that cannot be proved right, with it. */
#include "parallel/sharing.h"

enum { MAX_STATEMENTS = 4000 };

static void plan(Sharing *sharing) {
  Arena *arena = sharing->arena;
  Body *body = sharing->body;
  sharing->roles = arena_keep(arena, g_new0(Role, body->locals->len + 1), g_free);
  sharing->placements = arena_keep(arena, g_new0(Placement, body->statements->len), g_free);
  sharing->groups = arena_list(arena);
  sharing->touches = arena_list(arena);
  sharing->events = arena_list(arena);
  sharing->accesses = arena_list(arena);
  sharing->noted = arena_list(arena);
  sharing->inner_sizes = NULL; /* the addresses of rows differ between plans */
  sharing->pairs =
      arena_keep(arena, g_array_new(FALSE, FALSE, sizeof(Pair)), (GDestroyNotify)g_array_unref);
  sharing_weigh_statements(sharing);
  sharing_find_roles(sharing);
  sharing_find_groups(sharing);
  sharing_slice(sharing);
  if (!body->obstacle)
    sharing_find_events(sharing);
}

static bool has_load(const Quantity *quantity) {
  return quantity && ((quantity->kind == QUANTITY_LOAD &&
                       !(quantity->node->type->is_const && node_root(quantity->node))) ||
                      has_load(quantity->a) || has_load(quantity->b));
}

/* The number of iterations and the counters' steps are computed once, before any test. */
static bool is_counted(const Sharing *sharing) {
  const LoopFacts *facts = sharing->facts;
  return facts->is_counted && facts->iteration->trips && !has_load(facts->iteration->trips);
}

static bool calls_helper(const Node *node, const void *data G_GNUC_UNUSED) {
  return node->kind == NODE_CALL && !node->function->is_library;
}

static bool repeats_helper(const Node *node, const void *data G_GNUC_UNUSED) {
  return node_repeats(node) && node_find(node, calls_helper, NULL);
}

/* A branch with a loop of calls, such as a recursion's, is no rare case but the bulk of the work.
 */
static void refuse_bulky_bails(Body *body) {
  for_each (Stmt, stmt, body->statements)
    if (stmt->kind == STMT_BAIL && stmt->resumes && !stmt->is_for_depth &&
        node_find(stmt->origin, repeats_helper, NULL))
      body_obstruct(body, stmt->origin, "a branch has a loop of calls that cannot be followed");
}

/* A stencil that a mask keeps from the rim seems to reach past its array, and into the next one. */
static bool may_overshoot(const Sharing *sharing) {
  if (!sharing->pairs->len || sharing_long_depth(sharing, G_MAXUINT64) < 2)
    return false;
  for_each (Touch, touch, sharing->accesses)
    if (touch->footprint->address->loops & sharing->facts->bit &&
        !is_made_throughout(sharing, &touch->footprint->reference, sharing->body->loop))
      return true;
  return false;
}

/* Whether the work only overwrites cells that it never reads. */
static bool is_repeatable(const Sharing *sharing) {
  for_each (Touch, touch, sharing->touches)
    if (touch->group->treatment == TREAT_OWNED && !touch->footprint->reference.is_write)
      return false;
  return !sharing->events->len && !sharing->has_head && !sharing->row_tables->len &&
         !sharing->is_asserted;
}

Sharing *sharing_new(Body *body) {
  Sharing *sharing = arena_make(body->arena, Sharing);
  *sharing = (Sharing){body->arena,
                       body,
                       .samples = arena_table(body->arena),
                       .linear_addresses = arena_table(body->arena),
                       .inner = arena_table(body->arena),
                       .is_asserted =
                           source_pragma_before(body->source, body->origin) == PRAGMA_INDEPENDENT};
  if (!body->obstacle && body->statements->len > MAX_STATEMENTS)
    body_obstruct(body, body->origin, "it is too long, with its helpers");
  refuse_bulky_bails(body);
  if (body->obstacle)
    return sharing;
  sharing->evaluation = evaluation_new(body, body->loop);
  sharing->facts = evaluation_loop(sharing->evaluation, body->loop);
  if (!is_counted(sharing)) {
    body_obstruct(body, body->origin, "its iterations cannot be counted beforehand");
    return sharing;
  }
  sharing_choose_samples(sharing);
  sharing->digits = sharing_find_digits(sharing);
  for_each (Stmt, stmt, body->statements) {
    sharing->has_bail |= stmt->kind == STMT_BAIL;
    sharing->may_end |= stmt->kind == STMT_BAIL && !stmt->is_for_depth;
    sharing->resumes |= stmt->kind == STMT_BAIL && stmt->resumes;
  }
  bool has_hint = source_pragma_before(body->source, body->origin) == PRAGMA_HINT;
  if (sharing->resumes && has_hint)
    body_obstruct(body, body->origin, "the pragma before it needs its condition as it stands");
  sharing->mode = sharing->has_bail ? MODE_SPECULATIVE : MODE_DIRECT;
  sharing->starts_over = body->may_tie && !sharing->has_bail;
  sharing->row_tables = arena_list(body->arena);
  if (sharing->mode == MODE_DIRECT)
    sharing_lay_out_rows(sharing);
  plan(sharing);
  if (!body->obstacle && sharing->mode == MODE_DIRECT &&
      ((sharing->starts_over && !is_repeatable(sharing)) || !sharing_find_tests(sharing))) {
    sharing->mode = MODE_SPECULATIVE;
    sharing->starts_over = false;
    sharing_forget_rows(sharing);
    plan(sharing);
  }
  if (!body->obstacle && sharing->mode == MODE_SPECULATIVE)
    sharing_find_claims(sharing);
  if (body->obstacle)
    return sharing;
  if (sharing->mode == MODE_DIRECT && (sharing->events->len || sharing->has_head))
    sharing->mode = MODE_ORDERED;
  sharing->may_trim = sharing->mode != MODE_SPECULATIVE && !has_hint && may_overshoot(sharing);
  sharing->has_trial = sharing->mode != MODE_DIRECT && !has_hint && body_is_nest(body) &&
                       body->source->dialect.contraction != CONTRACTION_WELCOME;
  sharing_find_costs(sharing);
  return sharing;
}
