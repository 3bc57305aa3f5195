/* The free schedule: a sequential loop over steps, with parallel loops inside. What is scheduled is
   a unit: an instance, or a tile that keeps the order of the instances in it. */
#include "closure/steps.h"
#include "support/intern.h"
#include "tactics/strategies.h"

enum { TILED_LOOPS = 3, MOST_PAYING_STEPS = 4, FEWEST_FOR_THREADS = 33 };

#define NO_AFFINE_STEPS "no free schedule with affine steps was found"
typedef struct {
  GPtrArray *pieces; /* with the loops over tiles, if there are any */
  isl_set *units;
  int tiled; /* how many loops; 0 if the units are the instances of one piece */
} Kind;

/* [instance] -> [unit] */
static isl_multi_aff *unit_of(const Body *body, const Kind *kind, const Piece *piece) {
  return kind->tiled ? piece_counters(piece, 0, body->range.level + kind->tiled)
                     : isl_multi_aff_identity_on_domain_space(isl_set_get_space(piece->domain));
}

static GPtrArray *instance_kinds(const Body *body) {
  GPtrArray *kinds = arena_list(body->plan->arena);
  for_each (Piece, piece, body->pieces) {
    Kind *kind = arena_make(body->plan->arena, Kind);
    *kind = (Kind){arena_list(body->plan->arena), body_piece_instances(body, piece_index), 0};
    g_ptr_array_add(kind->pieces, piece);
    g_ptr_array_add(kinds, kind);
  }
  return kinds;
}

/* A piece that lacks a loop lies in that loop's tile 0. */
static void add_tile_loops(const Body *body, Kind *kind, int size, int count) {
  const Piece *deepest = kind->pieces->pdata[0];
  for_each (Piece, piece, kind->pieces)
    deepest = piece->depth > deepest->depth ? piece : deepest;
  int level = body->range.level;
  kind->tiled = count;
  for (int done = 0; done < kind->tiled; done++) {
    int cut = level + 2 * done;
    const Loop *origin = deepest->loops[cut]->origin;
    const char *name = arena_printf(body->plan->arena, "%s_tile", origin ? origin->name : "step");
    PlanLoop *loop =
        plan_loop_new(body->plan, (PlanLoop){.name = intern(name), .origin = origin, .tile = size});
    for_each (Piece, piece, kind->pieces) {
      isl_aff *value = cut < piece->depth
                           ? isl_aff_copy(piece->values[cut])
                           : isl_aff_zero_on_domain_space(isl_set_get_space(piece->domain));
      piece_insert_level(body->plan, piece, level + done, loop,
                         isl_aff_floor(isl_aff_scale_down_ui(value, size)));
    }
  }
}

static GPtrArray *tile_kinds(const Body *body, int size, int count, isl_union_set **units,
                             isl_union_map **dependences) {
  Kind *kind = arena_make(body->plan->arena, Kind);
  kind->pieces = body_detached(body, body->pieces, body->range.level);
  add_tile_loops(body, kind, size, count);
  g_autoptr(isl_union_map) tile = isl_union_map_empty(isl_union_set_get_space(body->instances));
  for_each (Piece, piece, kind->pieces)
    tile = isl_union_map_add_map(
        tile, isl_map_set_tuple_name(isl_map_from_multi_aff(unit_of(body, kind, piece)), isl_dim_in,
                                     body_piece_name(body, piece_index)));
  *units = body_own(body, isl_union_set,
                    isl_union_set_coalesce(isl_union_set_apply(isl_union_set_copy(body->instances),
                                                               isl_union_map_copy(tile))));
  *dependences = body_own(body, isl_union_map, relation_between(body->dependences, tile));
  kind->units = body_own(body, isl_set, isl_set_from_union_set(isl_union_set_copy(*units)));
  GPtrArray *kinds = arena_list(body->plan->arena);
  g_ptr_array_add(kinds, kind);
  return kinds;
}

/* The units of one kind whose step is one formula. They get loops of their own. */
typedef struct {
  GPtrArray *pieces;
  long constant; /* the step; -1 if it varies */
} Front;

/* Threads the first of its loops that has several units in a step; false if there is none. */
static bool share_out(const Body *body, const Kind *kind, const Front *front) {
  int first = body->range.level + 1;
  bool is_parallel = false;
  for_each (Piece, piece, front->pieces)
    for (int level = first; level < (kind->tiled ? first + kind->tiled : piece->depth); level++) {
      long width = body_width(body, piece, level, piece->values[level]);
      is_parallel |= width > 1;
      if (width >= (kind->tiled ? 2 : FEWEST_FOR_THREADS))
        return piece->loops[level]->is_threaded = true;
    }
  return is_parallel;
}

static Front *front_new(const Body *body, const Kind *kind, const Cut *cut, PlanLoop *steps) {
  Front *front = arena_make(body->plan->arena, Front);
  front->pieces = arena_list(body->plan->arena);
  g_autoptr(isl_aff) step = isl_multi_aff_get_at(cut->value, 0);
  g_autoptr(isl_pw_aff) function = isl_pw_aff_from_aff(isl_aff_copy(step));
  if (!affine_is_constant(function, &front->constant))
    front->constant = -1;
  GPtrArray *copies = body_detached(body, kind->pieces, body->range.level);
  for_each (Piece, copy, copies) {
    g_autoptr(isl_multi_aff) unit = unit_of(body, kind, copy);
    Piece *piece = body_piece_part(
        body, copy,
        isl_set_preimage_multi_aff(isl_set_copy(cut->domain), isl_multi_aff_copy(unit)));
    if (!piece)
      continue;
    piece_insert_level(body->plan, piece, body->range.level, steps,
                       isl_aff_pullback_multi_aff(isl_aff_copy(step), isl_multi_aff_copy(unit)));
    g_ptr_array_add(front->pieces, piece);
  }
  return front;
}

static int by_step(const void *a, const void *b) {
  long first = (*(Front *const *)a)->constant, second = (*(Front *const *)b)->constant;
  return (first > second) - (first < second);
}

static bool run_by_steps(SearchState *state, Body *body, const GPtrArray *kinds,
                         const Closure *step, bool only_typical) {
  GPtrArray *fronts = arena_list(body->plan->arena), *pieces = arena_list(body->plan->arena);
  PlanLoop *steps = plan_loop_new(body->plan, loop_of_role(COUNTS_STEPS, false));
  bool is_parallel = false;
  for_each (Kind, kind, kinds) {
    GPtrArray *cuts = body_cuts(body, step->map, kind->units, only_typical);
    if (!cuts)
      return false;
    for_each (Cut, cut, cuts) {
      Front *front = front_new(body, kind, cut, steps);
      /* Steps that only bound the free ones may run all but the sources one by one. */
      is_parallel |= share_out(body, kind, front) &&
                     (step->accuracy == ACCURACY_EXACT || front->constant != 0);
      g_ptr_array_add(fronts, front);
    }
  }
  if (!is_parallel)
    return !budget_spent(body->plan->scop->ctx) &&
           search_fail(state, step->accuracy == ACCURACY_EXACT
                                  ? "its free schedule has nothing to run side by side in any step"
                                  : NO_AFFINE_STEPS);
  g_ptr_array_sort(fronts, by_step);
  for_each (Front, front, fronts)
    g_ptr_array_extend(pieces, front->pieces, NULL, NULL);
  if (!body_replace(body, pieces))
    return false;
  body_add_vectors(body);
  return true;
}

/* A barrier for each step pays only if the steps are few. */
static bool has_few_steps(const Body *body) {
  g_autoptr(isl_union_set) waiting = isl_union_set_copy(body->instances);
  for (int step = 0; step < MOST_PAYING_STEPS; step++)
    waiting =
        isl_union_set_coalesce(isl_union_set_apply(waiting, isl_union_map_copy(body->dependences)));
  return proven(isl_union_set_is_empty(waiting));
}

static bool schedule_units(SearchState *state, Body *body, int tiled) {
  isl_ctx *ctx = body->plan->scop->ctx;
  isl_union_set *units = body->instances;
  isl_union_map *dependences = body->dependences;
  search_start_budget(state, body);
  GPtrArray *kinds =
      tiled ? tile_kinds(body, state->tile, tiled, &units, &dependences) : instance_kinds(body);
  bool is_wanted = !state->must_pay || has_few_steps(body);
  if (!budget_end(ctx) || !is_wanted)
    return search_fail(state, "its tiles are too complex for the budget");
  g_autoptr(Closure) steps = steps_find(units, dependences, &state->closure);
  if (!steps)
    return search_fail(state, state->tile
                                  ? "no free schedule of its tiles was found: they may depend "
                                    "on each other both ways, which a skew would mend"
                                  : NO_AFFINE_STEPS);
  for (int only_typical = 1; only_typical >= 0; only_typical--) {
    search_start_budget(state, body);
    bool is_done = run_by_steps(state, body, kinds, steps, only_typical);
    if (budget_end(ctx) && is_done)
      return true;
    body_restore(body);
  }
  return search_fail(state, "its free schedule has too many cases");
}

/* Tiles that depend on each other both ways may no longer do so if they hold their inner loops. */
bool schedule_freely(SearchState *state, Body *body) {
  int depth = 0;
  for_each (Piece, piece, body->pieces)
    depth = MAX(depth, piece->depth - body->range.level);
  for (int tiled = MIN(depth, TILED_LOOPS); state->tile && tiled > 0; tiled--)
    if (schedule_units(state, body, tiled))
      return true;
  return !state->tile && schedule_units(state, body, 0);
}
