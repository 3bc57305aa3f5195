/* A region is a run of neighbouring loop nests. One that cannot be handled is split, and a single
   nest that cannot is searched for smaller ones. */
#include "driver/regions.h"
#include "codegen/arithmetic.h"
#include "driver/rivalry.h"
#include "driver/small_calls.h"
#include "driver/sweeps.h"
#include "driver/thrift.h"
#include "frontend/openmp.h"
#include "model/rounding.h"
#include "model/wording.h"
#include "tactics/strategies.h"

#define GAINS_INSIDE "the loops in it gain more one by one"

enum { MAX_NESTS = 8, MAX_REGION_BYTES = 6000 };

typedef struct {
  isl_ctx *ctx;
  const Source *source;
  Tactics tactics;
  Steering *steering;
  GPtrArray *regions;
  Sharer *sharer;
  Sweeps *sweeps;
  CallTable *calls;
  Thrift *thrift;
  GHashTable *trials; /* a statement -> the DeepTiles that it would get */
  ShareScope share_scope;
  bool only_marked; /* the function has `#pragma scop` */
  bool is_in_team;  /* of the user's own OpenMP threads */
} Search;

static void region_free(Region *region) {
  g_clear_pointer(&region->patch, patch_free);
  g_free(region->outcome);
  g_free(region->script);
  g_free(region);
}

char *region_summary(const Source *source, const Region *region) {
  Location start = source_locate(source, region->first);
  return g_strdup_printf("%s:%u:%u: %s", start.path, start.line, start.column, region->outcome);
}

static Region *add_region(Search *search, const Node *first, const Node *last, char *outcome) {
  Region *region = g_new(Region, 1);
  *region = (Region){first, last, .outcome = outcome};
  g_ptr_array_add(search->regions, region);
  return region;
}

static Region *leave_alone(Search *search, const Node *first, const Node *last,
                           const char *reason) {
  steering_note_left(search->steering, first, last, reason);
  Region *region = add_region(search, first, last, g_strconcat(LEFT_AS_WRITTEN, reason, NULL));
  region->fears_fusing = g_str_equal(reason, REFUSAL_FOR_FUSING);
  return region;
}

static void search_in(Search *search, const Node *node);

static void search_inside(Search *search, const Node *node) {
  for (int i = 0; i < node->child_count; i++)
    search_in(search, node->children[i]);
}

static const Node *sibling(const Node *node, int step) {
  return node->parent->children[node->position + step];
}

static bool hides_loops(const Scop *scop) {
  for_each (Statement, statement, scop->statements)
    if (statement->is_shared || (statement->is_box && node_contains_loop(statement->node)))
      return true;
  return false;
}

static const char *gainless_reason(const Scop *scop) {
  const char *hindrance = scop_hindrance(scop);
  return arena_printf(scop->arena, "no legal change would make it faster: %s",
                      hindrance ? hindrance
                                : "its iterations are too few or too cheap to pay for threads");
}

/* Sets `reason` if the Plan is not worth generating, or is NULL. */
static Plan *plan_unscripted(const Scop *scop, Tactics tactics, const char **reason) {
  if (tactics.strategy) {
    g_autoptr(Plan) written = plan_as_written(scop, tactics.reassociates);
    return plan_by_strategy(written, tactics.strategy, tactics.step_tile, reason);
  }
  Plan *plan = plan_automatic(scop, tactics);
  *reason = !plan_is_ever_worthwhile(plan) ? "it is too small to gain"
            : !plan_has_gain(plan)         ? gainless_reason(scop)
                                           : NULL;
  return plan;
}

/* Spares a build the planning of what could not be generated. The first refusal for fusing must
   come from a loop that would gain, since it brings advice. */
static const char *early_refusal(const Search *search, const Scop *scop) {
  const char *reason = search->source->is_preprocessed
                           ? arithmetic_refusal(scop, search->tactics.reassociates)
                           : NULL;
  bool is_telling = reason && !g_str_equal(reason, REFUSAL_FOR_FUSING);
  for_each (Region, region, search->regions)
    is_telling |= reason && region->fears_fusing;
  g_autoptr(Plan) written = is_telling ? plan_as_written(scop, false) : NULL;
  return written && plan_is_ever_worthwhile(written) ? reason : NULL;
}

static Rivalry rivalry_of(const Search *search) {
  return (Rivalry){search->sharer, search->tactics.enabled & TACTIC_THREAD,
                   search->tactics.strategy ? SHARE_NONE : search->share_scope};
}

/* A loop needs no Scop to be shared, so what stops that is the reason that counts. */
static char *unmodelled_reason(const Search *search, const Node *first, const Node *last,
                               const Obstacle *obstacle, Course course) {
  g_autoptr(Arena) arena = arena_new();
  bool is_candidate = course == COURSE_AUTOMATIC && first == last && first->kind == NODE_LOOP &&
                      !search->tactics.strategy && search->tactics.enabled & TACTIC_THREAD &&
                      search->share_scope == SHARE_ANY &&
                      source_pragma_before(search->source, first) != PRAGMA_THREADS;
  const char *hindrance = is_candidate ? sharer_hindrance(search->sharer, first) : NULL;
  const char *own = obstacle_text(arena, search->source, first, obstacle->node, obstacle->reason);
  if (hindrance && !g_str_equal(hindrance, own) && sharer_nest_depth(first) > 1 &&
      sharer_can_share(search->sharer, first))
    return g_strdup_printf("%s; and its loops cannot be reordered, as %s", hindrance, own);
  return g_strdup(hindrance ? hindrance : own);
}

/* Returns why smaller regions should be tried instead; NULL if this one is settled. */
static char *attempt(Search *search, const Node *first, const Node *last) {
  Course course = steering_course(search->steering, first, last);
  if (course != COURSE_AUTOMATIC && course != COURSE_SCRIPTED)
    return course != COURSE_UNTOUCHED ? g_strdup("the script names a region inside it") : NULL;
  if (!source_is_separable(search->source, first, last))
    return g_strdup("a macro or an #if reaches across its start or end");
  g_auto(Obstacle) obstacle = {0};
  g_autoptr(Scop) scop = scop_build(search->ctx, search->source, first, last, &obstacle);
  if (!scop)
    return unmodelled_reason(search, first, last, &obstacle, course);
  if (scop->mixes_strides &&
      (first == last ? course == COURSE_AUTOMATIC : !steering_joins(search->steering, first, last)))
    return g_strdup("its nests step through an array differently");
  if (course == COURSE_SCRIPTED && steering_names_hidden_loop(search->steering, scop))
    return g_strdup("the script names a loop inside it that is not modelled with it");
  const char *reason = course == COURSE_SCRIPTED ? NULL : early_refusal(search, scop);
  if (reason)
    return g_strdup(reason);
  g_autoptr(Plan) plan = course == COURSE_SCRIPTED
                             ? steering_plan(search->steering, scop)
                             : plan_unscripted(scop, search->tactics, &reason);
  if (!plan && !reason) {
    steering_note_unchanged(search->steering, g_steal_pointer(&scop));
    return NULL;
  }
  if (course == COURSE_AUTOMATIC &&
      is_better_shared(rivalry_of(search), scop, reason ? NULL : plan))
    return g_strdup(reason ? reason : GAINS_INSIDE);
  if (reason && hides_loops(scop))
    return g_strdup(reason);
  if (reason) {
    leave_alone(search, first, last, reason)->depth =
        plan && plan_is_ever_worthwhile(plan) ? scop_nest_depth(scop) : 0;
    return NULL;
  }
  g_autofree char *description = plan_description(plan);
  if (course == COURSE_AUTOMATIC && scop->may_tie && !search->tactics.reassociates)
    reason = "in reordered loops, `fmin` or `fmax` of +0 and -0 might give the other zero; write "
             "it with `?:`";
  if (search->is_in_team ? !plan_improves_locality(plan) : !plan_outdoes_openmp(plan))
    reason = "its own OpenMP threads do as well";
  if (search->source->spares_build && search->share_scope == SHARE_NONE &&
      course == COURSE_AUTOMATIC && !plan_improves_locality(plan))
    reason = "it lies in a shared loop, and so hardly ever runs";
  Patch *patch = reason ? NULL : region_patch(plan, description, &reason);
  gsize recorded = strlen(steering_script(search->steering));
  steering_note_generated(search->steering, plan, course, patch ? NULL : reason);
  if (!patch)
    return g_strdup(reason);
  Region *region = add_region(search, first, last, g_steal_pointer(&description));
  region->patch = patch;
  region->fears_fusing = patch->fears_fusing && !search->source->is_preprocessed;
  region->script = g_strdup(steering_script(search->steering) + recorded);
  region->depth = scop_nest_depth(scop);
  region->is_threaded = plan_has_threads(plan);
  if (region->depth >= DEEP && region->is_threaded && plan_improves_locality(plan))
    region->tiles = plan_has_kernel(plan) ? TILES_FOR_KERNEL : TILES_PLAIN;
  return NULL;
}

/* Tries the affine path on a function, or inside a loop, and keeps nothing of it. */
static DeepTiles tiles_in(const Search *search, const Node *node) {
  if (!g_hash_table_contains(search->trials, node)) {
    g_autoptr(GPtrArray) regions = g_ptr_array_new_with_free_func((GDestroyNotify)region_free);
    g_autoptr(Steering) steering =
        steering_new(search->source, &(OptimizeOptions){0}, search->tactics, NULL);
    Search trial = *search;
    trial.regions = regions;
    trial.steering = steering;
    trial.share_scope = SHARE_NONE;
    g_hash_table_insert(search->trials, (void *)node, NULL);
    if (sharer_nest_depth(node) >= DEEP)
      search_in(&trial, node);
    for_each (Region, region, regions)
      for (const Node *around = region->first; around; around = around->parent)
        if (region->tiles > GPOINTER_TO_UINT(g_hash_table_lookup(search->trials, around)))
          g_hash_table_insert(search->trials, (void *)around, GUINT_TO_POINTER(region->tiles));
  }
  return GPOINTER_TO_UINT(g_hash_table_lookup(search->trials, node));
}

/* Many small grids gain more from a thread each than from tiles, and a trial tells which they are.
 */
static bool holds_deep_tiles(const Search *search, const Node *loop) {
  if (sharer_long_depth(search->sharer, loop) <= DEEP || sharer_outdoes_tiles(search->sharer, loop))
    return false;
  DeepTiles best = tiles_in(search, loop->children[LOOP_BODY]);
  for_each (Function, callee, sharer_callees(search->sharer, loop)) {
    DeepTiles own = tiles_in(search, callee->body);
    best = MAX(best, own);
  }
  return best > (sharer_races_inner_loops(search->sharer, loop) ? TILES_PLAIN : TILES_NONE);
}

/* The regions from `start` on lie in a shared loop. Only those that are changed need a word. */
static void mark_fallbacks(Search *search, guint start, const Node *shared) {
  for (guint i = search->regions->len; i-- > start;) {
    Region *region = search->regions->pdata[i];
    if (!region->patch) {
      g_ptr_array_remove_index(search->regions, i);
    } else if (!region->is_fallback) {
      g_autofree char *outcome = region->outcome;
      region->outcome = g_strdup_printf("%s (when the loop at line %u runs as written)", outcome,
                                        source_locate(search->source, shared).line);
      region->is_fallback = true;
    }
  }
}

/* The loop as written runs whenever a test fails, so the loops in it are still worth a search. */
static void share_or_leave(Search *search, const Node *loop, const char *failure) {
  Course course = steering_course(search->steering, loop, loop);
  bool may_thread = search->tactics.enabled & TACTIC_THREAD;
  Shared shared = {0};
  bool gains = course == COURSE_AUTOMATIC && may_share(rivalry_of(search), loop);
  if (course == COURSE_SHARED ||
      (gains && !holds_deep_tiles(search, loop) && !sharer_is_too_short(search->sharer, loop) &&
       !sharer_hides_nest(search->sharer, loop)))
    shared = sharer_write(search->sharer, loop, may_thread);
  else if (gains)
    failure = GAINS_INSIDE;
  Search inside = *search;
  if (shared.patch) {
    gsize recorded = strlen(steering_script(search->steering));
    steering_note_shared(search->steering, loop, shared.description);
    Region *region = add_region(search, loop, loop, g_strdup(shared.description));
    region->patch = shared.patch;
    region->fears_fusing = shared.patch->fears_fusing && !search->source->is_preprocessed;
    region->script = g_strdup(steering_script(search->steering) + recorded);
    region->is_threaded = may_thread;
    region->is_shared = true;
    inside.share_scope = shared.speculates ? SHARE_PROVED_NESTS : SHARE_NONE;
    inside.tactics.enabled &= shared.speculates ? ~0U : ~(unsigned)TACTIC_THREAD;
  } else {
    leave_alone(search, loop, loop, shared.refusal ? shared.refusal : failure);
  }
  guint start = search->regions->len;
  search_inside(&inside, loop);
  if (shared.patch)
    mark_fallbacks(search, start, loop);
}

static void optimize_run(Search *search, const Node *first, const Node *last) {
  while (first != last && !node_contains_loop(first))
    first = sibling(first, 1);
  while (first != last && !node_contains_loop(last))
    last = sibling(last, -1);
  g_autofree char *failure = node_contains_loop(first) ? attempt(search, first, last) : NULL;
  if (failure && first == last) {
    share_or_leave(search, first, failure);
  } else if (failure) {
    const Node *middle = sibling(first, (last->position - first->position) / 2);
    middle = steering_cut(search->steering, first, last, middle);
    optimize_run(search, first, middle);
    optimize_run(search, sibling(middle, 1), last);
  }
}

/* Why a statement, and all that is in it, must not be touched; else NULL. */
static const char *exclusion(const Search *search, const Node *node) {
  if (source_span_meets(search->source, SPAN_GENERATED, node, true))
    return "Loopwright wrote it";
  if (node_is_loop(node) && (source_uses_name(search->source, "scalar_storage_order") ||
                             source_uses_name(search->source, "__scalar_storage_order__")))
    return "structs of this file may have another byte order";
  if (node->is_cold)
    return "it took no time in the profile";
  bool is_optional = search->source->spares_build && node->kind == NODE_LOOP && !node->is_hot &&
                     steering_course(search->steering, node, node) == COURSE_AUTOMATIC;
  const char *objection = is_optional ? thrift_objection(search->thrift, node) : NULL;
  if (objection)
    return objection;
  if (node->kind == NODE_LOOP && !search->tactics.strategy && small_call_of(search->calls, node) &&
      steering_course(search->steering, node, node) == COURSE_AUTOMATIC)
    return "it is also called with small constant sizes, which new loops would keep the compiler "
           "from inlining; give such calls a function of their own";
  if (loop_may_fold_calls(search->source, node))
    return "the compiler may unroll it, and then round its mathematics otherwise";
  switch (source_pragma_before(search->source, node)) {
  case PRAGMA_OFF:
    return "`#pragma loopwright off` stands before it";
  case PRAGMA_THREADS:
    return "it has OpenMP directives of its own";
  case PRAGMA_FOLDING:
    return "a pragma asks to unroll it, and the compiler may then round its mathematics otherwise";
  case PRAGMA_OTHER:
    return node_is_loop(node) ? "a pragma stands before it" : NULL;
  default:
    return NULL;
  }
}

static bool may_be_in_region(const Search *search, const Node *node) {
  const Source *source = search->source;
  bool is_plain = node_repeats(node) ||
                  ((!node_contains_loop(node) || steering_reaches_across(search->steering, node)) &&
                   node->kind != NODE_CASE && node->kind != NODE_DECLARATIONS);
  return is_plain && node->file == source->file && !exclusion(search, node) &&
         !sweeps_reach_into(search->sweeps, node) &&
         !source_span_meets(source, SPAN_GENERATED, node, false) &&
         (!search->only_marked || source_span_meets(source, SPAN_SCOP, node, true));
}

static bool extends_run(const Search *search, const Node *first, const Node *next) {
  guint gap = source_statement_end(search->source, sibling(next, -1));
  return may_be_in_region(search, next) && next->end - first->start <= MAX_REGION_BYTES &&
         !source_has_directive(search->source, gap, next->start);
}

static void search_block(Search *search, const Node *block) {
  for (int i = 0; i < block->child_count; i++) {
    const Node *first = block->children[i];
    if (!node_contains_loop(first) || !may_be_in_region(search, first)) {
      search_in(search, first);
      continue;
    }
    for (int nests = 1; nests < MAX_NESTS && i + 1 < block->child_count &&
                        extends_run(search, first, block->children[i + 1]);)
      nests += node_repeats(block->children[++i]);
    optimize_run(search, first, block->children[i]);
  }
}

/* New loops may replace a whole construct, or run within each of its threads. */
static void search_openmp(Search *search, const Node *node, const char *reason) {
  const Source *source = search->source;
  bool may_replace = !search->is_in_team &&
                     openmp_place_inside(source, node, OPENMP_OUTSIDE) != OPENMP_UNMODELLED &&
                     (!search->only_marked || source_span_meets(source, SPAN_SCOP, node, true));
  g_autofree char *failure = may_replace ? attempt(search, node, node) : g_strdup(reason);
  if (!failure)
    return;
  leave_alone(search, node, node, failure);
  g_autoptr(Arena) arena = arena_new();
  OpenmpConstruct construct = source_openmp_before(source, node, arena);
  if (!(construct.is_parallel || construct.is_for) || construct.is_simd ||
      construct.restricts_names || openmp_hides_globals(&construct, node))
    return;
  for (int d = 1; d < construct.collapse && node->kind == NODE_LOOP; d++)
    node = loop_nested_in(node);
  Search inside = *search;
  inside.is_in_team = true;
  inside.tactics.enabled &= ~TACTIC_THREAD;
  if (node->kind == NODE_BLOCK && !construct.is_for)
    search_block(&inside, node);
  else if (node->kind == NODE_LOOP)
    search_inside(&inside, node);
}

static bool is_open_to_sweeps(const Node *node, const void *data) {
  const Search *search = data;
  return node->file == search->source->file && !exclusion(search, node) &&
         (!search->only_marked || source_span_meets(search->source, SPAN_SCOP, node, false));
}

static void add_sweep(Search *search, const ChosenSweep *sweep) {
  const Inspection *inspection = sweep->inspection;
  const Node *loop = inspection->loop;
  if (inspection->refusal) {
    leave_alone(search, loop, loop, inspection->refusal);
    return;
  }
  Region *region = add_region(search, loop, loop, sweep_outcome(search->source, inspection));
  region->patch = inspection_patch(inspection, sweep->stake);
  region->fears_fusing = region->patch->fears_fusing && !search->source->is_preprocessed;
  region->script = steering_note_inspected(search->steering, loop, sweep->stake);
  region->is_threaded = true;
}

static void search_in(Search *search, const Node *node) {
  if (!node || !node_is_statement(node) || !node_contains_loop(node))
    return;
  const ChosenSweep *sweep = sweeps_find(search->sweeps, node);
  if (sweep)
    add_sweep(search, sweep);
  const char *reason = exclusion(search, node);
  if (reason && node->file == search->source->file &&
      source_pragma_before(search->source, node) == PRAGMA_THREADS &&
      !source_span_meets(search->source, SPAN_GENERATED, node, false))
    search_openmp(search, node, reason);
  else if (reason)
    leave_alone(search, node, node, reason);
  else if (node->kind == NODE_BLOCK)
    search_block(search, node);
  else if (node_repeats(node) && may_be_in_region(search, node))
    optimize_run(search, node, node);
  else
    search_inside(search, node);
}

GPtrArray *regions_optimize(isl_ctx *ctx, const Source *source, char *const *functions,
                            Tactics tactics, Steering *steering) {
  g_autoptr(Sharer) sharer = sharer_new(source, tactics.enabled & TACTIC_VECTORIZE);
  g_autoptr(GHashTable) trials = g_hash_table_new(NULL, NULL);
  g_autoptr(Arena) arena = arena_new();
  Sweeps sweeps = sweeps_new(arena, source, steering, sharer);
  CallTable *calls = calls_find(arena, source);
  Search search = {.ctx = ctx,
                   .sharer = sharer,
                   .trials = trials,
                   .sweeps = &sweeps,
                   .calls = calls,
                   .thrift = thrift_new(arena, source, sharer, calls),
                   .source = source,
                   .tactics = tactics,
                   .steering = steering,
                   .regions = g_ptr_array_new_with_free_func((GDestroyNotify)region_free)};
  for_each (Function, function, source->functions) {
    /* A definition that is only for inlining may not use the static functions of new loops. */
    if (!function->body || function->linkage == LINKAGE_INLINE ||
        (source->is_preprocessed && !source_may_run(source, function)) ||
        (functions && !g_strv_contains((const char *const *)functions, function->name)))
      continue;
    search.only_marked = source_span_meets(source, SPAN_SCOP, function->body, false);
    sweeps_choose(&sweeps, function, is_open_to_sweeps, &search);
    search_in(&search, function->body);
  }
  return search.regions;
}
