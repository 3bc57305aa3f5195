/* Takes turns between recipes, which plan a region anew, and changes to one loop of the best Plan.
 */
#include "measure/candidates.h"

#include "driver/script.h"
#include "tactics/named.h"
#include "transform/parts.h"
#include "transform/tile_size.h"

#define AFTER_AFFINE "; register-tiling; contraction"
#define AS_WRITTEN "as written"

/* Those that do not apply to a region give code that was seen before, and cost no run. */
static const char *const recipes[] = {
    "affine 50%" AFTER_AFFINE,
    "affine 200%" AFTER_AFFINE,
    "affine no-fusion" AFTER_AFFINE,
    AS_WRITTEN,
    "affine no-threads" AFTER_AFFINE,
    "affine; contraction",
    "affine no-wavefronts" AFTER_AFFINE,
    "tiling diamond; auto",
    "fusion maximal; auto",
    "pluto; tiling 64; stride-order; threads; auto",
    "affine no-kernels" AFTER_AFFINE,
    "affine no-splitting" AFTER_AFFINE,
    "affine no-vectors" AFTER_AFFINE,
    "affine 25%" AFTER_AFFINE,
    "affine 400%" AFTER_AFFINE,
    "tiling diamond 32; auto",
    "tiling diamond 1024; auto",
    "fusion none; stride-order; auto",
    "pluto no-fusion; tiling 32; stride-order; threads; auto",
    "pluto; stride-order; auto",
    "feautrier; auto",
    "slices",
    "free",
};

/* A step, or else a new size for a loop's tiles. */
typedef struct {
  const char *step;
  Nest nest;
  int size;
  const char *direction; /* the same for changes that go the same way on the same loop */
} Change;

struct Candidates {
  Arena *arena;
  isl_ctx *ctx;
  const Source *source;
  const Region *region;
  Tactics tactics;
  bool has_lost;
  Scop *scop;
  Plan *best;
  guint moves, recipes_tried;
  GArray *changes;       /* Change: those left to try on `best` */
  const char *direction; /* of the last move, if that was a change */
};

void candidate_free(Candidate *candidate) {
  g_free(candidate->move);
  g_clear_pointer(&candidate->plan, plan_free);
  g_clear_pointer(&candidate->patch, patch_free);
  g_free(candidate->script);
  g_free(candidate);
}

Candidates *candidates_new(isl_ctx *ctx, const Source *source, const Region *region,
                           Tactics tactics, bool has_lost) {
  Arena *arena = arena_new();
  Candidates *candidates = arena_make(arena, Candidates);
  *candidates = (Candidates){arena,
                             ctx,
                             source,
                             region,
                             tactics,
                             has_lost,
                             .changes = g_array_new(FALSE, FALSE, sizeof(Change))};
  return candidates;
}

void candidates_free(Candidates *candidates) {
  g_array_unref(candidates->changes);
  g_clear_pointer(&candidates->best, plan_free);
  g_clear_pointer(&candidates->scop, scop_free);
  arena_free(candidates->arena);
}

bool candidates_remain(const Candidates *candidates) {
  return candidates->recipes_tried < G_N_ELEMENTS(recipes) || candidates->changes->len;
}

/* What has just helped is tried again first. */
static void add_change(Candidates *candidates, Change change, const char *way) {
  change.direction =
      arena_printf(candidates->arena, "%s %s", nest_label(candidates->best, change.nest), way);
  bool has_helped = g_strcmp0(change.direction, candidates->direction) == 0;
  g_array_insert_val(candidates->changes, has_helped ? 0 : candidates->changes->len, change);
}

static void add_sizes(Candidates *candidates, Nest nest, int factor) {
  int size = nest_loop(candidates->best, nest)->tile;
  if (size && size <= MAX_TILE_SIZE / factor)
    add_change(candidates, (Change){.nest = nest, .size = size * factor},
               factor == 2 ? "larger" : "much larger");
  if (size / factor >= 2)
    add_change(candidates, (Change){.nest = nest, .size = size / factor},
               factor == 2 ? "smaller" : "much smaller");
}

static void add_jam(Candidates *candidates, Nest nest, int factor, const char *way) {
  const char *label = nest_label(candidates->best, nest);
  const char *step = arena_printf(candidates->arena, "unroll-and-jam %s %d", label, factor);
  add_change(candidates, (Change){step, .nest = nest}, way);
}

static void add_steps(Candidates *candidates, Nest nest) {
  enum { USUAL_JAM = 4 };
  const Plan *plan = candidates->best;
  const PlanLoop *loop = nest_loop(plan, nest);
  Nest inner = {nest.first, nest.end, nest.level + 1};
  bool is_next_to_innermost = !loop->tile && !loop->is_wavefront && band_depth(plan, nest) == 2 &&
                              nest_is_innermost(plan, inner);
  if (loop->jam || is_next_to_innermost)
    add_jam(candidates, nest, loop->jam ? 2 * loop->jam : USUAL_JAM, "more copies");
  if (loop->jam >= 4)
    add_jam(candidates, nest, loop->jam / 2, "fewer copies");
  if (loop->is_threaded) {
    const char *step = arena_printf(candidates->arena, "serial %s", loop_label(loop));
    add_change(candidates, (Change){step, .nest = nest}, "serial");
  }
}

static void list_changes(Candidates *candidates) {
  g_autoptr(GArray) nests = plan_nests(candidates->best);
  g_array_set_size(candidates->changes, 0);
  for (guint i = 0; i < nests->len; i++)
    add_sizes(candidates, g_array_index(nests, Nest, i), 2);
  for (guint i = 0; i < nests->len; i++)
    add_steps(candidates, g_array_index(nests, Nest, i));
  for (guint i = 0; i < nests->len; i++)
    add_sizes(candidates, g_array_index(nests, Nest, i), 4);
}

void candidates_prefer(Candidates *candidates, const Candidate *candidate) {
  if (!candidate->plan)
    return;
  plan_free(candidates->best);
  candidates->best = plan_copy(candidate->plan);
  list_changes(candidates);
}

static bool load(Candidates *candidates) {
  g_auto(Obstacle) obstacle = {0};
  const Region *region = candidates->region;
  candidates->scop =
      scop_build(candidates->ctx, candidates->source, region->first, region->last, &obstacle);
  if (!candidates->scop)
    return false;
  g_autoptr(Plan) automatic = plan_automatic(candidates->scop, candidates->tactics);
  candidates->best = plan_labelled_copy(automatic);
  list_changes(candidates);
  return true;
}

static Trail trail_as_written(const Candidates *candidates) {
  return trail_start(plan_as_written(candidates->scop, candidates->tactics.reassociates));
}

/* The code comes from the Plan that the steps give, so that the script gives that code again. */
static Candidate *candidate_of(Trail *trail, const char *move) {
  g_autofree char *description = plan_description(trail->plan);
  const char *reason;
  Patch *patch = trail->steps->len ? region_patch(trail->plan, description, &reason) : NULL;
  if (!patch)
    return NULL;
  GString *script = g_string_new(NULL);
  script_append_region(script, trail->plan, trail->steps->str);
  Candidate *candidate = g_new(Candidate, 1);
  *candidate = (Candidate){g_strdup(move), g_steal_pointer(&trail->plan), patch,
                           g_string_free(script, FALSE)};
  return candidate;
}

static Candidate *follow_recipe(const Candidates *candidates, const char *recipe) {
  if (g_str_equal(recipe, AS_WRITTEN))
    return g_memdup2(&(Candidate){.move = g_strdup(recipe)}, sizeof(Candidate));
  g_auto(Trail) trail = trail_as_written(candidates);
  g_auto(GStrv) steps = g_strsplit(recipe, "; ", 0);
  for (char **step = steps; *step; step++)
    if (!trail_take(&trail, *step, (TacticCall){.defaults = candidates->tactics}, NULL))
      return NULL;
  return candidate_of(&trail, recipe);
}

static Candidate *make_change(const Candidates *candidates, Change change) {
  const Plan *best = candidates->best;
  g_autoptr(Plan) target = change.step ? step_apply(best, change.step, NULL) : plan_copy(best);
  if (!change.step)
    plan_resize_tiles(target, change.nest, change.size);
  g_autofree char *resizing =
      g_strdup_printf("tiles of %d in %s", change.size, nest_label(best, change.nest));
  g_auto(Trail) trail = trail_as_written(candidates);
  return target && trail_reach(&trail, target)
             ? candidate_of(&trail, change.step ? change.step : resizing)
             : NULL;
}

Candidate *candidates_next(Candidates *candidates) {
  if (candidates->has_lost) {
    candidates->has_lost = false;
    return follow_recipe(candidates, AS_WRITTEN);
  }
  if (!candidates->scop && !load(candidates)) {
    candidates->recipes_tried = G_N_ELEMENTS(recipes);
    return NULL;
  }
  bool recipes_remain = candidates->recipes_tried < G_N_ELEMENTS(recipes);
  if (!candidates->changes->len || (recipes_remain && candidates->moves++ % 2 == 0)) {
    candidates->direction = NULL;
    return follow_recipe(candidates, recipes[candidates->recipes_tried++]);
  }
  Change change = g_array_index(candidates->changes, Change, 0);
  g_array_remove_index(candidates->changes, 0);
  candidates->direction = change.direction;
  return make_change(candidates, change);
}
