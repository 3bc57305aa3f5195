/* Judges each loop by the dependences that it carries. A nest is modelled whole, so that an inner
   loop is judged within the bounds of those round it; one that this leaves in doubt is modelled
   again by itself. */
#include "model/verdict.h"
#include "model/wording.h"

enum { JUDGING_BUDGET = 3000000 };

const char *loop_kind_name(LoopKind kind) {
  return (const char *[]){"parallel", "reduction", "sequential", "unknown"}[kind];
}

static void verdict_free(void *verdict) { arena_free(((Verdict *)verdict)->arena); }

static Verdict *verdict_new(const Node *loop) {
  Arena *arena = arena_new();
  Verdict *verdict = arena_make(arena, Verdict);
  *verdict = (Verdict){.arena = arena,
                       .loop = loop,
                       .kind = LOOP_UNKNOWN,
                       .carried = arena_list(arena),
                       .privates = arena_list(arena),
                       .strides = arena_list(arena),
                       .assumptions = arena_list(arena),
                       .advice = arena_list(arena)};
  return verdict;
}

static void advise_trace(Verdict *verdict, const Source *source) {
  g_ptr_array_add(verdict->advice,
                  (char *)arena_printf(verdict->arena,
                                       "`loopwright trace --loop %u` shows the dependences that "
                                       "really occur in a run",
                                       source_position(source, verdict->loop->start).line));
}

static Verdict *verdict_of_obstacle(const Source *source, const Node *loop,
                                    const Obstacle *obstacle) {
  Verdict *verdict = verdict_new(loop);
  verdict->reason = arena_printf(verdict->arena, "%s", obstacle->reason);
  if (obstacle->node != loop) {
    Mention *mention = arena_make(verdict->arena, Mention);
    *mention = mention_of(verdict->arena, obstacle->node, "");
    verdict->obstacle = mention;
  }
  if (obstacle->advice)
    g_ptr_array_add(verdict->advice, (char *)obstacle->advice);
  if (obstacle->depends_on_data)
    advise_trace(verdict, source);
  return verdict;
}

static bool is_in_loop(const Statement *statement, const Loop *loop) {
  return statement->depth > loop->depth && statement->loops[loop->depth] == loop;
}

/* The pairs in different iterations of `loop` and in the same one of each loop round it. */
static isl_map *pairs_carried(const Dependence *dependence, const Loop *loop) {
  isl_map *pairs = isl_map_copy(dependence->pairs);
  for (int d = 0; d < loop->depth; d++)
    pairs = isl_map_equate(pairs, isl_dim_in, d, isl_dim_out, d);
  return (loop->direction > 0 ? isl_map_order_lt : isl_map_order_gt)(pairs, isl_dim_in, loop->depth,
                                                                     isl_dim_out, loop->depth);
}

bool loop_carries(const Scop *scop, const Loop *loop, const Dependence *dependence) {
  if (!is_in_loop(dependence->source->statement, loop) ||
      !is_in_loop(dependence->sink->statement, loop) || budget_spent(scop->ctx))
    return false;
  g_autoptr(isl_map) pairs = pairs_carried(dependence, loop);
  return !proven(isl_map_is_empty(pairs));
}

static bool has_unknown_subscript(const Access *access) {
  for (int s = 0; s < access->place->step_count; s++)
    if (!access->place->steps[s].member && !access->place->steps[s].index)
      return true;
  return false;
}

static bool depends_on_data(const Dependence *dependence) {
  return has_unknown_subscript(dependence->source) || has_unknown_subscript(dependence->sink);
}

/* The best reason first: what surely forbids threads, and a value's flow before its storage. */
static int weight(const Dependence *dependence) {
  int certainty = dependence->is_reduction ? 2 : depends_on_data(dependence);
  bool is_made_up =
      dependence->source->statement->is_copy_back || dependence->sink->statement->is_copy_back;
  return 8 * certainty + 4 * is_made_up + (int)dependence->kind;
}

static int compare_weights(const void *a, const void *b) {
  return weight(*(const Dependence *const *)a) - weight(*(const Dependence *const *)b);
}

static const char *iterator_of(const Loop *loop) { return loop->is_named ? loop->name : NULL; }

static void find_distances(Carried *carried, const Dependence *dependence, const Loop *loop) {
  const Statement *source = dependence->source->statement, *sink = dependence->sink->statement;
  int common = statements_common_depth(source, sink);
  isl_map *pairs = pairs_carried(dependence, loop);
  pairs = isl_map_project_out(pairs, isl_dim_in, common, source->depth - common);
  g_autoptr(isl_set) deltas =
      isl_map_deltas(isl_map_project_out(pairs, isl_dim_out, common, sink->depth - common));
  g_autoptr(isl_set) negated = isl_set_neg(isl_set_copy(deltas));
  for (int d = loop->depth; d < common; d++) {
    bool is_upward = source->loops[d]->direction > 0;
    long below = set_largest(is_upward ? negated : deltas, d);
    carried->distances[carried->distance_count++] =
        (Distance){iterator_of(source->loops[d]), below == G_MAXINT64 ? G_MININT64 : -below,
                   set_largest(is_upward ? deltas : negated, d)};
  }
}

static void add_carried(Verdict *verdict, const Dependence *dependence, const Loop *loop) {
  Carried *carried = arena_make(verdict->arena, Carried);
  *carried =
      (Carried){.kind = dependence->kind,
                .is_reduction = dependence->is_reduction,
                .depends_on_data = depends_on_data(dependence),
                .array = arena_printf(verdict->arena, "%s", dependence->source->place->root->label),
                .source = access_mention(verdict->arena, dependence->source),
                .sink = access_mention(verdict->arena, dependence->sink)};
  find_distances(carried, dependence, loop);
  g_ptr_array_add(verdict->carried, carried);
}

static void add_stride(Verdict *verdict, const Scop *scop, const Access *access, const Loop *loop) {
  const char *text = access_mention(verdict->arena, access).text;
  for_each (AccessStride, earlier, verdict->strides)
    if (g_str_equal(earlier->access, text))
      return;
  AccessStride *stride = arena_make(verdict->arena, AccessStride);
  *stride = (AccessStride){text, stride_text(verdict->arena, scop, access, loop)};
  g_ptr_array_add(verdict->strides, stride);
}

static bool is_declared_outside(const Array *array, const Node *loop) {
  const Variable *variable = array->shape->root->variable;
  return !variable || !variable->owner || variable->offset < loop->start;
}

static void describe_accesses(Verdict *verdict, const Scop *scop, const Loop *loop) {
  for_each (Statement, statement, scop->statements) {
    if (!is_in_loop(statement, loop) || statement->is_copy_back)
      continue;
    for_each (Access, access, statement->accesses) {
      const Array *array = access->array;
      if (array->private_depth > loop->depth && is_declared_outside(array, loop->node))
        add_distinct(verdict->privates, array->name);
      if (statement->depth == loop->depth + 1 && !statement->inner_depth &&
          array->dimensions->len && access->node->kind != NODE_CALL)
        add_stride(verdict, scop, access, loop);
    }
  }
}

static void conclude(Verdict *verdict, const Scop *scop, const GPtrArray *dependences) {
  Arena *arena = verdict->arena;
  if (!dependences->len) {
    verdict->kind = LOOP_PARALLEL;
    verdict->reason = independence_text(arena, verdict->privates);
    return;
  }
  const Carried *first = verdict->carried->pdata[0];
  verdict->kind = first->is_reduction      ? LOOP_REDUCTION
                  : first->depends_on_data ? LOOP_UNKNOWN
                                           : LOOP_SEQUENTIAL;
  verdict->reason = carried_reason(arena, first, dependences->pdata[0]);
  if (verdict->kind == LOOP_UNKNOWN)
    advise_trace(verdict, scop->source);
}

static bool restrict_would_help(const Scop *scop) {
  for_each (OverlapTest, test, scop->overlap_tests)
    if (test->first->is_parameter && test->second->is_parameter)
      return true;
  return false;
}

static Verdict *verdict_in_scop(const Scop *scop, const Loop *loop) {
  Verdict *verdict = verdict_new(loop->node);
  verdict->iterator = iterator_of(loop);
  budget_start(scop->ctx, JUDGING_BUDGET);
  g_autoptr(GPtrArray) dependences = g_ptr_array_new();
  for_each (Dependence, dependence, scop->dependences)
    if (loop_carries(scop, loop, dependence))
      g_ptr_array_add(dependences, dependence);
  g_ptr_array_sort(dependences, compare_weights);
  for (guint i = 0; i < MIN(dependences->len, MAX_CARRIED) && !budget_spent(scop->ctx); i++)
    add_carried(verdict, dependences->pdata[i], loop);
  if (!budget_spent(scop->ctx)) {
    describe_accesses(verdict, scop, loop);
    conclude(verdict, scop, dependences);
  }
  if (loop->depth == 0 && !budget_spent(scop->ctx))
    describe_assumptions(verdict->arena, scop, verdict->assumptions);
  if (loop->depth == 0 && restrict_would_help(scop))
    g_ptr_array_add(verdict->advice,
                    "`restrict` on the pointer parameters would spare the overlap tests");
  if (budget_end(scop->ctx))
    return verdict;
  verdict_free(verdict);
  return verdict_of_obstacle(
      scop->source, loop->node,
      &(Obstacle){.node = loop->node, .reason = "it is too complex to analyse within the budget"});
}

typedef struct {
  isl_ctx *ctx;
  const Source *source;
  GPtrArray *verdicts;
} Judge;

static const Loop *loop_in(const Scop *scop, const Node *node) {
  for (guint i = 0; scop && i < scop->loops->len; i++)
    if (((const Loop *)scop->loops->pdata[i])->node == node)
      return scop->loops->pdata[i];
  return NULL;
}

/* A scalar that later code reads is private only in a model of the loop alone. */
static bool is_in_doubt(const Verdict *verdict) {
  return verdict->kind == LOOP_UNKNOWN ||
         (verdict->kind == LOOP_SEQUENTIAL &&
          !strpbrk(((Carried *)verdict->carried->pdata[0])->source.text, "[*"));
}

static void judge_all(const Judge *judge, const Node *node, const Scop *around, int depth);

static void judge_loop(const Judge *judge, const Node *node, const Scop *around, int depth) {
  const Loop *loop = loop_in(around, node);
  Verdict *verdict = loop ? verdict_in_scop(around, loop) : NULL;
  g_autoptr(Scop) own = NULL;
  if (!verdict || is_in_doubt(verdict)) {
    g_auto(Obstacle) obstacle = {0};
    own = scop_build(judge->ctx, judge->source, node, node, &obstacle);
    Verdict *alone = own ? verdict_in_scop(own, loop_in(own, node))
                         : verdict_of_obstacle(judge->source, node, &obstacle);
    bool is_better = !verdict || alone->kind < verdict->kind;
    if (verdict)
      verdict_free(is_better ? verdict : alone);
    if (is_better) {
      verdict = alone;
      around = own;
    }
  }
  verdict->depth = depth;
  g_ptr_array_add(judge->verdicts, verdict);
  for (int i = 0; i < node->child_count; i++)
    judge_all(judge, node->children[i], around, depth + 1);
}

static void judge_all(const Judge *judge, const Node *node, const Scop *around, int depth) {
  if (node && node_repeats(node))
    judge_loop(judge, node, around, depth);
  else
    for (int i = 0; node && i < node->child_count; i++)
      judge_all(judge, node->children[i], around, depth);
}

GPtrArray *verdicts_find(isl_ctx *ctx, const Source *source, const Node *node) {
  Judge judge = {ctx, source, g_ptr_array_new_with_free_func(verdict_free)};
  int depth = 0;
  for (const Node *above = node->parent; above; above = above->parent)
    depth += node_repeats(above);
  judge_all(&judge, node, NULL, depth);
  return judge.verdicts;
}

const char *scop_hindrance(const Scop *scop) {
  const char *reason = NULL;
  for_each (Loop, loop, scop->loops) {
    Verdict *verdict = verdict_in_scop(scop, loop);
    const Carried *first = verdict->carried->len ? verdict->carried->pdata[0] : NULL;
    if (first && first->is_reduction)
      reason = arena_printf(scop->arena, "the updates of `%s` must keep their order",
                            first->source.text);
    else if (first)
      reason = arena_printf(scop->arena, "%s (line %u)", verdict->reason,
                            source_locate(scop->source, &first->source.node).line);
    verdict_free(verdict);
    if (reason)
      break;
  }
  return reason;
}
