/* Index-set splitting. When a loop overwrites the one row or cell that all its iterations read, the
   iterations before it, at it and after it are each free of that dependence. */
#include "tactics/scheduler.h"

enum { MAX_SPLIT_PARTS = 4, MAX_PHASES = 2 };

static GPtrArray *split_part(Scheduler *scheduler, const Part *part, isl_aff *moving,
                             isl_aff *pivot) {
  isl_set *(*const comparisons[])(isl_aff *, isl_aff *) = {isl_aff_lt_set, isl_aff_eq_set,
                                                           isl_aff_gt_set};
  GPtrArray *parts = arena_list(scheduler->arena);
  for (int i = 0; i < 3; i++) {
    isl_set *domain =
        own(scheduler, isl_set,
            isl_set_intersect(isl_set_copy(part->piece.domain),
                              comparisons[i](isl_aff_copy(moving), isl_aff_copy(pivot))));
    if (isl_set_is_empty(domain) == isl_bool_false)
      g_ptr_array_add(parts, part_new(scheduler, part, domain));
    else if (i == 1)
      return NULL;
  }
  return parts->len > 1 ? parts : NULL;
}

static bool share_body(const Part *a, const Part *b) {
  const Statement *first = a->piece.statement, *second = b->piece.statement;
  return first->depth == second->depth && statements_common_depth(first, second) == first->depth;
}

/* Every statement of the writer's body is split alike. */
static Group *split_body(Scheduler *scheduler, const Group *group, const Part *writer,
                         isl_aff *moving, isl_aff *pivot) {
  Group *split = NULL;
  for (guint i = group->parts->len; i-- > 0;) {
    const Part *part = part_at(group, i);
    GPtrArray *parts = share_body(part, writer) ? split_part(scheduler, part, moving, pivot) : NULL;
    if (parts)
      split = group_split(scheduler, split ? split : group, i, parts);
  }
  return split;
}

static Group *split_along(Scheduler *scheduler, const Group *group, const Part *writer,
                          const Access *write, int dimension) {
  g_autoptr(isl_aff) moving = access_subscript(write, dimension);
  if (!moving || subspace_has(&writer->fixed, moving) || isl_aff_dim(moving, isl_dim_div))
    return NULL;
  for_each (Part, reader, group->parts)
    for_each (Access, read, reader->piece.statement->accesses) {
      g_autoptr(isl_aff) pivot = read->array == write->array && share_body(reader, writer)
                                     ? access_subscript(read, dimension)
                                     : NULL;
      Group *split = pivot && subspace_has(&reader->fixed, pivot)
                         ? split_body(scheduler, group, writer, moving, pivot)
                         : NULL;
      if (split)
        return split;
    }
  return NULL;
}

/* NULL if there is nothing to split. */
Group *split_at_pivot(Scheduler *scheduler, const Group *group) {
  if (!(scheduler->tactics.enabled & TACTIC_SPLIT) || group->parts->len > MAX_SPLIT_PARTS ||
      !group->edges->len)
    return NULL;
  for_each (Part, part, group->parts)
    for_each (Access, write, part->piece.statement->accesses)
      for (int d = 0; write->is_write && d < isl_map_dim(write->relation, isl_dim_out); d++) {
        Group *split = split_along(scheduler, group, part, write, d);
        if (split)
          return split;
      }
  return NULL;
}

static const Loop *short_outer_loop(const Part *lead) {
  const Statement *statement = lead->piece.statement;
  for (int d = 1; d < statement->depth - 1; d++)
    if (part_is_free(lead, d - 1) && part_is_free(lead, d) && part_extent(lead, d) <= MAX_PHASES)
      return statement->loops[d];
  return NULL;
}

Group *split_into_phases(Scheduler *scheduler, const Group *group) {
  const Loop *loop = short_outer_loop(part_at(group, group_lead(group)));
  if (!loop || !(scheduler->tactics.enabled & TACTIC_SPLIT) || group->parts->len > MAX_SPLIT_PARTS)
    return NULL;
  Group *split = NULL;
  for (guint i = group->parts->len; i-- > 0;) {
    const Part *part = part_at(group, i);
    const Statement *statement = part->piece.statement;
    long first;
    if (statement->depth <= loop->depth || statement->loops[loop->depth] != loop ||
        part_extent(part, loop->depth) > MAX_PHASES ||
        !value_to_long(isl_set_dim_min_val(isl_set_copy(statement->domain), loop->depth), &first))
      continue;
    GPtrArray *phases = arena_list(scheduler->arena);
    for (long value = first; value < first + part_extent(part, loop->depth); value++) {
      isl_set *phase = isl_set_fix_val(isl_set_copy(part->piece.domain), isl_dim_set, loop->depth,
                                       isl_val_int_from_si(scheduler->scop->ctx, value));
      if (isl_set_is_empty(own(scheduler, isl_set, phase)) == isl_bool_false)
        g_ptr_array_add(phases, part_new(scheduler, part, phase));
    }
    split = group_split(scheduler, split ? split : group, i, phases);
  }
  return split;
}
