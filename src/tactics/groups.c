/* Groups of parts, and the graph of the dependences that are still open among them. */
#include "tactics/scheduler.h"
#include "transform/accumulators.h"

static Group *group_new(Scheduler *scheduler, bool is_threaded) {
  Group *group = arena_make(scheduler->arena, Group);
  *group = (Group){arena_list(scheduler->arena), arena_list(scheduler->arena), is_threaded};
  return group;
}

static void add_edge(Scheduler *scheduler, Group *group, Edge edge) {
  g_ptr_array_add(group->edges,
                  arena_keep(scheduler->arena, g_memdup2(&edge, sizeof edge), g_free));
}

/* Takes `pairs`. */
static void add_open_pairs(Scheduler *scheduler, Group *group, Edge edge, isl_set *pairs) {
  edge.pairs = own(scheduler, isl_set, pairs);
  if (isl_set_is_empty(pairs) == isl_bool_false)
    add_edge(scheduler, group, edge);
}

Group *group_of_scop(Scheduler *scheduler) {
  Group *group = group_new(scheduler, !(scheduler->tactics.enabled & TACTIC_THREAD));
  for_each (Statement, statement, scheduler->scop->statements) {
    Part model = {.piece.statement = statement,
                  .simd_weight = plan_weight(scheduler->plan, WEIGHT_SIMD, statement, NULL)};
    g_ptr_array_add(group->parts, part_new(scheduler, &model, statement->domain));
  }
  g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for_each (Dependence, dependence, scheduler->scop->dependences) {
    bool is_update = scheduler->tactics.enabled & TACTIC_ACCUMULATE &&
                     plan_may_reorder(scheduler->plan, dependence);
    Edge model = {dependence->source->statement->index, dependence->sink->statement->index,
                  own(scheduler, isl_set, isl_map_wrap(isl_map_copy(dependence->pairs))),
                  is_update ? dependence->source : NULL, dependence->source->array->is_temporary};
    char *key = g_strdup_printf("%u %u %d %p", model.from, model.to, model.passes_temporary,
                                is_update ? (void *)dependence->source->array : NULL);
    Edge *edge = g_hash_table_lookup(known, key);
    if (!edge)
      add_edge(scheduler, group, model);
    else if (!proven(isl_set_plain_is_equal(edge->pairs, model.pairs)))
      edge->pairs = own(scheduler, isl_set,
                        isl_set_union(isl_set_copy(edge->pairs), isl_set_copy(model.pairs)));
    g_hash_table_insert(known, key, edge ? edge : group->edges->pdata[group->edges->len - 1]);
  }
  for_each (Edge, edge, group->edges)
    edge->pairs = own(scheduler, isl_set, isl_set_coalesce(isl_set_copy(edge->pairs)));
  return group;
}

Group *group_subset(Scheduler *scheduler, const Group *group, const bool *is_member) {
  Group *subset = group_new(scheduler, group->is_threaded);
  g_autofree guint *position = g_new(guint, group->parts->len);
  for_each (Part, part, group->parts) {
    position[part_index] = subset->parts->len;
    if (is_member[part_index])
      g_ptr_array_add(subset->parts, part);
  }
  for_each (Edge, edge, group->edges)
    if (is_member[edge->from] && is_member[edge->to])
      add_edge(scheduler, subset,
               (Edge){position[edge->from], position[edge->to], edge->pairs, edge->update,
                      edge->passes_temporary});
  return subset;
}

/* The group with no order among the updates that may be made in any, if need be at fixed cells. */
Group *group_without_updates(Scheduler *scheduler, const Group *group, bool only_fixed) {
  Group *freed = group_new(scheduler, group->is_threaded);
  freed->parts = group->parts;
  for_each (Edge, edge, group->edges)
    if (!edge->update || !update_may_wrap_in_place(edge->update) ||
        (only_fixed && !edge_has_accumulator(group, edge)))
      g_ptr_array_add(freed->edges, edge);
  return freed;
}

/* The group with `parts` in the place of the one at `index`. */
Group *group_split(Scheduler *scheduler, const Group *group, guint index, const GPtrArray *parts) {
  Group *split = group_new(scheduler, group->is_threaded);
  guint more = parts->len - 1;
  for_each (Part, part, group->parts)
    if (part_index == index)
      g_ptr_array_extend(split->parts, (GPtrArray *)parts, NULL, NULL);
    else
      g_ptr_array_add(split->parts, part);
  for_each (Edge, edge, group->edges)
    for (guint from = edge->from + (edge->from > index ? more : 0);
         from <= edge->from + (edge->from >= index ? more : 0); from++)
      for (guint to = edge->to + (edge->to > index ? more : 0);
           to <= edge->to + (edge->to >= index ? more : 0); to++) {
        isl_map *pairs = isl_set_unwrap(isl_set_copy(edge->pairs));
        if (edge->from == index)
          pairs = isl_map_intersect_domain(pairs, isl_set_copy(part_at(split, from)->piece.domain));
        if (edge->to == index)
          pairs = isl_map_intersect_range(pairs, isl_set_copy(part_at(split, to)->piece.domain));
        add_open_pairs(scheduler, split,
                       (Edge){from, to, NULL, edge->update, edge->passes_temporary},
                       isl_map_wrap(pairs));
      }
  return split;
}

Group *group_enter(Scheduler *scheduler, const Group *group, const Choice *choice) {
  Group *inside = group_new(scheduler, group->is_threaded);
  for_each (Part, part, group->parts)
    g_ptr_array_add(inside->parts, part_new(scheduler, part, NULL));
  for (const struct Level *level = choice->levels; level < choice->levels + choice->count;
       level++) {
    PlanLoop *loop = plan_loop_new(scheduler->plan, level->loop);
    inside->is_threaded |= loop->is_threaded || loop->is_vector;
    for_each (Part, part, inside->parts) {
      isl_aff *value = level->values[part_index];
      piece_enter(scheduler->plan, &part->piece, loop, isl_aff_copy(value));
      if (!loop->tile)
        subspace_add(&part->fixed, value);
      subspace_add(&part->bounded, loop->tile ? level->confined[part_index] : value);
    }
  }
  for_each (Edge, edge, group->edges) {
    isl_set *pairs = isl_set_copy(edge->pairs);
    for (const struct Level *level = choice->levels; level < choice->levels + choice->count;
         level++)
      if (!level->loop.is_wavefront)
        pairs = isl_set_intersect(
            pairs, isl_set_from_basic_set(isl_aff_zero_basic_set(pairs_distance(
                       edge->pairs, level->values[edge->from], level->values[edge->to]))));
    add_open_pairs(scheduler, inside, *edge, pairs);
  }
  return inside;
}

/* The part that most of the time goes to. */
guint group_lead(const Group *group) {
  guint lead = 0;
  long heaviest = -1;
  for_each (Part, part, group->parts) {
    const Statement *statement = part->piece.statement;
    long weight = (long)part_free_count(part) * UNBOUNDED +
                  (statement->is_copy_back ? 0 : MIN(statement_cost(statement), UNBOUNDED - 1));
    if (weight > heaviest) {
      heaviest = weight;
      lead = part_index;
    }
  }
  return lead;
}

int group_free_count(const Group *group) {
  return part_free_count(part_at(group, group_lead(group)));
}

bool group_has_core(const Group *group) {
  for_each (Part, part, group->parts)
    if (part->is_core)
      return true;
  return false;
}

/* Apart, two users of a temporary would need a copy of it for every iteration still to come. */
static bool must_stay_with(const Part *part, const Array *temporary) {
  bool is_within_body = true;
  for_each (Access, access, temporary->accesses)
    is_within_body &= access->statement->depth == temporary->private_depth;
  for (int d = 0; d < temporary->private_depth; d++)
    if (!subspace_has_iterator(is_within_body ? &part->fixed : &part->bounded, d) &&
        !part_is_tiny(part, d))
      return true;
  return false;
}

static bool are_tied_by_temporary(const Part *a, const Part *b) {
  for_each (Access, write, a->piece.statement->accesses)
    for_each (Access, use, b->piece.statement->accesses)
      if (write->is_write && write->array->is_temporary && use->array == write->array &&
          (must_stay_with(a, use->array) || must_stay_with(b, use->array)))
        return true;
  return false;
}

static bool is_ready(const bool *reaches, const int *component, guint count, guint part) {
  for (guint other = 0; other < count; other++)
    if (component[other] < 0 && reaches[other * count + part] && !reaches[part * count + other])
      return false;
  return component[part] < 0;
}

int group_components(const Group *group, bool keeps_temporaries, int *component) {
  guint count = group->parts->len;
  g_autofree bool *reaches = g_new0(bool, (gsize)count *count);
  for_each (Edge, edge, group->edges) {
    reaches[edge->from * count + edge->to] = true;
    reaches[edge->to * count + edge->from] |=
        keeps_temporaries && edge->passes_temporary &&
        are_tied_by_temporary(part_at(group, edge->from), part_at(group, edge->to));
  }
  for (guint via = 0; via < count; via++) {
    component[via] = -1;
    reaches[via * count + via] = true;
    for (guint from = 0; from < count; from++)
      for (guint to = 0; reaches[from * count + via] && to < count; to++)
        reaches[from * count + to] |= reaches[via * count + to];
  }
  for (int found = 0;; found++) {
    guint next = 0;
    while (next < count && !is_ready(reaches, component, count, next))
      next++;
    if (next == count)
      return found;
    for (guint other = 0; other < count; other++)
      if (reaches[other * count + next] && reaches[next * count + other])
        component[other] = found;
  }
}
