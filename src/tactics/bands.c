/* Tactics that tile, order and mark the loops as they stand, by hand steps. None of them moves a
   piece in the list, so a Nest stays true while they work. */
#include "tactics/named.h"
#include "transform/parts.h"

enum { WIDEST_STENCIL = 4 };

/* Returns whether to go on to the loops inside. */
typedef bool Visit(Trail *trail, Nest nest, int size);

static void visit_part(Trail *trail, Nest part, Visit *visit, int size) {
  if (plan_piece(trail->plan, part.first)->depth == part.level ||
      nest_loop(trail->plan, part)->is_kernel || !visit(trail, part, size))
    return;
  for (Nest inner = {.end = part.first}; inner.end < part.end;)
    visit_part(trail, inner = plan_part(trail->plan, inner.end, part.level + 1), visit, size);
}

static void visit_all(Trail *trail, Visit *visit, int size) {
  for (Nest part = {0}; part.end < trail->plan->pieces->len;)
    visit_part(trail, part = plan_part(trail->plan, part.end, 0), visit, size);
}

static bool tile_rectangles(Trail *trail, Nest nest, int size) {
  if (nest_loop(trail->plan, nest)->tile)
    return false;
  for (int count = band_depth(trail->plan, nest); count >= 2; count--) {
    g_autoptr(GString) step = g_string_new(NULL);
    g_string_printf(step, "tile %s", nest_label(trail->plan, nest));
    for (int i = 0; i < count; i++)
      g_string_append_printf(step, " %d", size);
    if (trail_try_with_remedy(trail, step->str))
      return false;
  }
  return true;
}

/* Each part of the time loop's body is a tick of its own. A diamond lies between two lines of
   reach * tick + x and two of reach * tick - x, and those in one row of diamonds are independent.
 */
static Plan *with_diamonds(const Plan *before, Nest time, int reach, int size) {
  Plan *plan = plan_copy(before);
  const PlanLoop *loop = nest_loop(plan, time);
  PlanLoop *wave = plan_loop_new(plan, (PlanLoop){.origin = loop->origin, .is_wavefront = true});
  PlanLoop *tiles =
      plan_loop_new(plan, (PlanLoop){.origin = loop->origin, .tile = size, .is_threaded = true});
  int ticks = 0, tick = -1;
  for (guint p = time.first; p < time.end; p = plan_part(before, p, time.level + 1).end)
    ticks++;
  for (guint p = time.first; p < time.end; p++) {
    Piece *piece = plan_piece(plan, p);
    tick += plan_part(before, p, time.level + 1).first == p;
    isl_aff *sides[2];
    for (int side = 0; side < 2; side++) {
      isl_aff *line = isl_aff_add_constant_si(
          affine_times(isl_aff_copy(piece->values[time.level]), (long)reach * ticks), reach * tick);
      if (piece->depth > time.level + 1)
        line =
            (side ? isl_aff_sub : isl_aff_add)(line, isl_aff_copy(piece->values[time.level + 1]));
      sides[side] = isl_aff_floor(isl_aff_scale_down_ui(line, size));
    }
    piece_insert_level(plan, piece, time.level, tiles, isl_aff_copy(sides[0]));
    piece_insert_level(plan, piece, time.level, wave, isl_aff_add(sides[0], sides[1]));
  }
  return plan;
}

static bool tile_diamonds(Trail *trail, Nest nest, int size) {
  const Plan *plan = trail->plan;
  for (guint p = nest.first; p < nest.end; p++)
    if (plan_piece(plan, p)->depth + 2 > MAX_LEVELS)
      return false;
  g_autoptr(isl_set) distances = parts_distances(plan, nest, nest, 1);
  if (nest_loop(plan, nest)->tile || nest_is_innermost(plan, nest))
    return false;
  for (int reach = 1; reach <= WIDEST_STENCIL && set_largest(distances, 0) > 0; reach++) {
    g_autoptr(Plan) tiled = with_diamonds(plan, nest, reach, size);
    if (trail_reach(trail, tiled))
      return false;
  }
  return true;
}

void tactic_tiling(Trail *trail, const TacticCall *call) {
  bool is_diamond = g_strv_contains(call->words, "diamond");
  int usual = target_here()->tiles.square * (is_diamond ? 4 : 1);
  visit_all(trail, is_diamond ? tile_diamonds : tile_rectangles,
            call->number ? call->number : usual);
}

/* What the accesses cost when this loop is the innermost of the band. */
static double stride_cost(const Plan *plan, Nest nest) {
  double cost = 0;
  for (guint p = nest.first; p < nest.end; p++) {
    const Piece *piece = plan_piece(plan, p);
    int iterator = piece->statement->depth - 1;
    while (iterator >= 0 && !affine_coefficient(piece->values[nest.level], iterator))
      iterator--;
    for_each (Access, access, piece->statement->accesses)
      cost += iterator < 0 ? 0 : stride_cycles(access_stride(access, iterator));
  }
  return cost;
}

/* Sinks each loop of an innermost band past those with longer strides. */
static bool order_by_stride(Trail *trail, Nest nest, int size G_GNUC_UNUSED) {
  Nest last = {nest.first, nest.end, nest.level + band_depth(trail->plan, nest) - 1};
  const PlanLoop *loop = nest_loop(trail->plan, nest);
  if (!nest_is_innermost(trail->plan, last) || loop->tile || loop->is_wavefront)
    return true;
  for (int end = last.level; end > nest.level; end--)
    for (Nest outer = nest; outer.level < end; outer.level++) {
      const Plan *plan = trail->plan;
      Nest inner = {nest.first, nest.end, outer.level + 1};
      if (stride_cost(plan, outer) < stride_cost(plan, inner))
        trail_try(trail, "interchange %s %s", nest_label(plan, outer), nest_label(plan, inner));
    }
  return false;
}

void tactic_stride_order(Trail *trail, const TacticCall *call G_GNUC_UNUSED) {
  visit_all(trail, order_by_stride, 0);
}

static bool add_threads(Trail *trail, Nest nest, int size G_GNUC_UNUSED) {
  const Plan *plan = trail->plan;
  const char *label = nest_label(plan, nest);
  for (guint p = nest.first; p < nest.end; p++) {
    const Piece *piece = plan_piece(plan, p);
    for (int level = nest.level; level < piece->depth; level++)
      if (piece->loops[level]->is_threaded || piece->loops[level]->is_followed)
        return level > nest.level;
  }
  if ((nest.level && nest_is_innermost(plan, nest)) || trail_try(trail, "parallel %s", label))
    return false;
  Nest next = {nest.first, nest.end, nest.level + 1};
  if (!nest_loop(plan, nest)->tile || band_depth(plan, nest) < 2 || !nest_loop(plan, next)->tile)
    return true;
  return !trail_try(trail, "parallel %s", nest_label(plan, next)) &&
         !trail_try(trail, "wavefront %s", label);
}

static bool add_vectors(Trail *trail, Nest nest, int size G_GNUC_UNUSED) {
  const Plan *plan = trail->plan;
  const PlanLoop *loop = nest_loop(plan, nest);
  bool is_wanted =
      nest_is_innermost(plan, nest) && !loop->is_vector && !loop->is_unrolled && !loop->jam;
  for (guint p = nest.first; p < nest.end; p++) {
    const Statement *statement = plan_piece(plan, p)->statement;
    is_wanted &= !statement->inner_depth && plan_weight(plan, WEIGHT_SIMD, statement, NULL);
  }
  if (is_wanted)
    trail_try(trail, "vectorize %s", loop_label(loop));
  return true;
}

void nest_add_threads(Trail *trail, Nest nest) { visit_part(trail, nest, add_threads, 0); }
void nest_add_vectors(Trail *trail, Nest nest) { visit_part(trail, nest, add_vectors, 0); }

void tactic_threads(Trail *trail, const TacticCall *call G_GNUC_UNUSED) {
  visit_all(trail, add_threads, 0);
}

void tactic_vectors(Trail *trail, const TacticCall *call G_GNUC_UNUSED) {
  visit_all(trail, add_vectors, 0);
}
