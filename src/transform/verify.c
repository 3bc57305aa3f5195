/* Follows each dependence down the loops that its two pieces share. A loop may not run a pair
   backwards; the pairs that it runs forwards are safe, and the rest go on to the next level. */
#include "transform/verify.h"
#include "transform/accumulators.h"
#include "transform/chains.h"
#include "transform/matmul.h"
#include "transform/storage.h"

void fault_clear(Fault *fault) {
  isl_set_free(fault->pairs);
  *fault = (Fault){0};
}

/* Takes `pairs`. */
static bool is_clear(isl_set *pairs, Fault found, Fault *fault) {
  isl_bool is_empty = isl_set_is_empty(pairs);
  if (proven(is_empty)) {
    isl_set_free(pairs);
    return true;
  }
  *fault = found;
  fault->kind = is_empty == isl_bool_error ? FAULT_BUDGET : found.kind;
  fault->pairs = pairs;
  return false;
}

/* The pairs whose distance is at least `low` and at most `high`; G_MAXINT for no limit. */
static isl_set *at_distance(isl_set *pairs, isl_aff *distance, int low, int high) {
  pairs = isl_set_copy(pairs);
  if (low != -G_MAXINT)
    pairs = isl_set_intersect(pairs, isl_pw_aff_nonneg_set(isl_pw_aff_from_aff(
                                         isl_aff_add_constant_si(isl_aff_copy(distance), -low))));
  if (high != G_MAXINT)
    pairs =
        isl_set_intersect(pairs, isl_pw_aff_nonneg_set(isl_pw_aff_from_aff(isl_aff_add_constant_si(
                                     isl_aff_neg(isl_aff_copy(distance)), high))));
  return pairs;
}

static bool must_be_parallel(const Piece *piece, int level) {
  const PlanLoop *loop = piece->loops[level];
  return loop->is_threaded || loop->is_vector || loop->is_kernel ||
         (level > 0 && piece->loops[level - 1]->is_kernel);
}

/* Jammed copies of a straight run of statements are emitted whole, one after the other. */
static bool share_straight_run(const Plan *plan, guint a, guint b, int depth) {
  for (guint i = MIN(a, b); i <= MAX(a, b); i++)
    if (plan_piece(plan, i)->depth != depth)
      return false;
  return true;
}

static bool has_accumulator(const Plan *plan, Nest nest, const Dependence *dependence) {
  const PlanLoop *loop = plan_piece(plan, nest.first)->loops[nest.level];
  return (loop->is_threaded || loop->is_vector) && plan_may_reorder(plan, dependence) &&
         nest_may_accumulate(plan, nest, dependence->source->array);
}

static bool verify_pair(const Plan *plan, const Dependence *dependence, guint from, guint to,
                        Fault *fault) {
  const Piece *source = plan_piece(plan, from), *sink = plan_piece(plan, to);
  int depth = pieces_common_depth(source, sink);
  bool is_free = plan->reorders_updates && plan_may_reorder(plan, dependence) &&
                 update_may_wrap_in_place(dependence->source);
  g_autoptr(isl_set) pairs = pairs_between(dependence, source, sink);
  g_autoptr(isl_set) together = isl_set_copy(pairs); /* not even in different jammed copies */
  for (int level = 0; level < depth && !proven(isl_set_is_empty(pairs)); level++) {
    const PlanLoop *loop = source->loops[level];
    g_autoptr(isl_aff) distance = pairs_distance(pairs, source->values[level], sink->values[level]);
    Fault found = {FAULT_REVERSED, dependence, loop, NULL};
    bool is_parallel = must_be_parallel(source, level);
    /* An accumulator frees the order, but a parallel loop further in needs one of its own. */
    if (is_parallel && has_accumulator(plan, plan_nest(plan, from, level), dependence)) {
      is_parallel = false;
      is_free = true;
    }
    if ((is_parallel || !is_free) &&
        !is_clear(at_distance(pairs, distance, -G_MAXINT, -1), found, fault))
      return false;
    found.kind = FAULT_CARRIED;
    if (is_parallel && !is_clear(at_distance(pairs, distance, 1, G_MAXINT), found, fault))
      return false;
    g_autoptr(isl_set) wider = pairs, closer = together;
    int reach = MAX(loop->jam - 1, 0);
    pairs = at_distance(wider, distance, is_free ? -reach : 0, reach);
    together =
        closer == wider && !reach ? isl_set_copy(pairs) : at_distance(closer, distance, 0, 0);
  }
  if (is_free || from < to)
    return pairs || is_clear(NULL, (Fault){0}, fault);
  return is_clear(isl_set_copy(share_straight_run(plan, from, to, depth) ? together : pairs),
                  (Fault){FAULT_REVERSED, dependence, NULL, NULL}, fault);
}

static bool verify_order(const Plan *plan, Nest nest, Fault *fault) {
  g_autoptr(GHashTable) pieces =
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_slist_free);
  for (guint i = nest.first; i < nest.end; i++) {
    void *statement = (void *)plan_piece(plan, i)->statement;
    GSList *list = g_hash_table_lookup(pieces, statement);
    g_hash_table_steal(pieces, statement);
    g_hash_table_insert(pieces, statement, g_slist_append(list, GUINT_TO_POINTER(i)));
  }
  for_each (Dependence, dependence, plan->scop->dependences)
    for (GSList *from = g_hash_table_lookup(pieces, dependence->source->statement); from;
         from = from->next)
      for (GSList *to = g_hash_table_lookup(pieces, dependence->sink->statement); to; to = to->next)
        if (!verify_pair(plan, dependence, GPOINTER_TO_UINT(from->data), GPOINTER_TO_UINT(to->data),
                         fault))
          return false;
  return true;
}

static bool covers_once(const Plan *plan, const Statement *statement) {
  g_autoptr(isl_set) covered = isl_set_empty(isl_set_get_space(statement->domain));
  for_each (Piece, piece, plan->pieces) {
    if (piece->statement != statement)
      continue;
    g_autoptr(isl_pw_multi_aff) instance = piece_instance(piece);
    if (!instance || !proven(isl_set_is_disjoint(covered, piece->domain)))
      return false;
    covered = isl_set_union(covered, isl_set_copy(piece->domain));
  }
  g_autoptr(isl_set) reached =
      isl_set_intersect_params(isl_set_copy(statement->domain), isl_set_copy(plan->scop->context));
  return proven(isl_set_is_subset(reached, covered)) &&
         proven(isl_set_is_subset(covered, statement->domain));
}

static bool has_sound_shape(const Plan *plan) {
  for_each (Statement, statement, plan->scop->statements)
    if (!covers_once(plan, statement))
      return false;
  for_each (Piece, piece, plan->pieces)
    for (int level = 0; level < piece->depth; level++)
      if ((piece->loops[level]->is_kernel &&
           !nest_is_kernel(plan, plan_nest(plan, piece_index, level))) ||
          (piece->loops[level]->is_followed &&
           plan_nest(plan, piece_index, level).first == piece_index &&
           !nest_has_chains(plan, plan_nest(plan, piece_index, level))))
        return false;
  return true;
}

/* Whether iterations that run at the same time have copies of their own. */
static bool has_enough_copies(const Plan *plan, const Buffer *buffer) {
  int copies = 1;
  for (int level = 0; level < buffer->level; level++) {
    const PlanLoop *loop = plan_piece(plan, buffer->users.first)->loops[level];
    if (loop->is_kernel || (loop->is_vector && buffer->home != HOME_STACK) ||
        ((loop->is_threaded || loop->is_followed) && buffer->home == HOME_SHARED))
      return false;
    copies *= MAX(loop->jam, 1);
  }
  return buffer->copies == copies;
}

/* Whether the cells of each iteration fall inside the buffer, each in a place of its own. */
static bool holds_cells(const Plan *plan, const Buffer *buffer) {
  g_autoptr(isl_map) cells = cells_by_iteration(plan, buffer->array, buffer->users, buffer->level);
  g_autoptr(isl_set) uses = isl_map_wrap(isl_map_copy(cells));
  g_autoptr(isl_multi_aff) counters = isl_multi_aff_domain_map(isl_map_get_space(cells));
  g_autoptr(isl_map) places = isl_map_domain_map(isl_map_copy(cells));
  for (const BufferSide *side = buffer->sides; side < buffer->sides + buffer->side_count; side++) {
    g_autoptr(isl_pw_aff) offset = isl_pw_aff_sub(
        isl_pw_aff_from_aff(
            affine_variable(isl_set_get_space(uses), buffer->level + side->dimension)),
        isl_pw_aff_pullback_multi_aff(isl_pw_aff_copy(side->start), isl_multi_aff_copy(counters)));
    g_autoptr(isl_set) from_start = isl_pw_aff_nonneg_set(isl_pw_aff_copy(offset));
    g_autoptr(isl_set) before_end = isl_pw_aff_lt_set(
        isl_pw_aff_copy(offset),
        isl_pw_aff_insert_domain(isl_pw_aff_copy(side->length), isl_set_get_space(uses)));
    if (!proven(isl_set_is_subset(uses, from_start)) ||
        !proven(isl_set_is_subset(uses, before_end)))
      return false;
    places = isl_map_flat_range_product(places, isl_map_from_pw_aff(g_steal_pointer(&offset)));
  }
  return proven(isl_map_is_injective(cells)) && proven(isl_map_is_injective(places));
}

static bool is_sound(const Plan *plan, const Buffer *buffer) {
  Nest users = buffer->users;
  return (buffer->array->is_temporary || buffer->array->is_scratch) &&
         buffer->level <=
             pieces_common_depth(plan_piece(plan, users.first), plan_piece(plan, users.end - 1)) &&
         !passes_cells_on(plan, buffer->array, users) && has_enough_copies(plan, buffer) &&
         holds_cells(plan, buffer);
}

bool plan_verify_storage(const Plan *plan) {
  for_each (Buffer, buffer, plan->buffers)
    if (!is_sound(plan, buffer))
      return false;
  for_each (Piece, piece, plan->pieces)
    for_each (Access, access, piece->statement->accesses)
      if (plan_storage_depth(plan, access->array) >= 0 &&
          !plan_buffer(plan, access->array, piece_index))
        return false;
  return !budget_spent(plan->scop->ctx);
}

bool plan_verify_nest(const Plan *plan, Nest nest, Fault *fault) {
  g_auto(Fault) unwanted = {0};
  return verify_order(plan, nest, fault ? fault : &unwanted) && !budget_spent(plan->scop->ctx);
}

bool plan_verify(const Plan *plan, Fault *fault) {
  if (!plan_verify_nest(plan, (Nest){0, plan->pieces->len, 0}, fault))
    return false;
  bool is_sound = has_sound_shape(plan) && !budget_spent(plan->scop->ctx);
  if (!is_sound && fault)
    fault->kind = budget_spent(plan->scop->ctx) ? FAULT_BUDGET : FAULT_SHAPE;
  return is_sound;
}

static bool pair_is_carried(const Dependence *dependence, const Piece *source, const Piece *sink,
                            int last) {
  g_autoptr(isl_set) pairs = pairs_between(dependence, source, sink);
  for (int level = 0; level <= last; level++) {
    isl_pw_aff *distance =
        isl_pw_aff_from_aff(pairs_distance(pairs, source->values[level], sink->values[level]));
    pairs = isl_set_intersect(pairs, level < last ? isl_pw_aff_zero_set(distance)
                                                  : isl_pw_aff_non_zero_set(distance));
  }
  return !proven(isl_set_is_empty(pairs));
}

bool nest_carries(const Plan *plan, Nest nest, const Dependence *dependence) {
  for (guint from = nest.first; from < nest.end; from++)
    for (guint to = nest.first;
         plan_piece(plan, from)->statement == dependence->source->statement && to < nest.end; to++)
      if (plan_piece(plan, to)->statement == dependence->sink->statement &&
          pair_is_carried(dependence, plan_piece(plan, from), plan_piece(plan, to), nest.level))
        return true;
  return false;
}
