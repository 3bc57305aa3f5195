/* Index-set splitting. When a loop overwrites the one row or cell that all its iterations read, the
   iterations before it, at it and after it are each free of that dependence. */
#include "tactics/scheduler.h"

enum { MAX_SPLIT_PARTS = 4 };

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

static GPtrArray *split_along(Scheduler *scheduler, const Part *part, const Access *write,
                              int dimension) {
  g_autoptr(isl_aff) moving = access_subscript(write, dimension);
  if (!moving || subspace_has(&part->fixed, moving) || isl_aff_dim(moving, isl_dim_div))
    return NULL;
  for_each (Access, read, part->piece.statement->accesses) {
    g_autoptr(isl_aff) pivot = read->array == write->array ? access_subscript(read, dimension) : NULL;
    GPtrArray *parts = pivot && subspace_has(&part->fixed, pivot)
                           ? split_part(scheduler, part, moving, pivot)
                           : NULL;
    if (parts)
      return parts;
  }
  return NULL;
}

/* NULL if there is nothing to split. */
Group *split_at_pivot(Scheduler *scheduler, const Group *group) {
  if (!(scheduler->tactics.enabled & TACTIC_SPLIT) || group->parts->len > MAX_SPLIT_PARTS)
    return NULL;
  for_each (Edge, edge, group->edges) {
    const Part *part = part_at(group, edge->from);
    for_each (Access, write, part->piece.statement->accesses)
      for (int d = 0; edge->from == edge->to && write->is_write &&
                      d < isl_map_dim(write->relation, isl_dim_out);
           d++) {
        GPtrArray *parts = split_along(scheduler, part, write, d);
        if (parts)
          return group_split(scheduler, group, edge->from, parts);
      }
  }
  return NULL;
}
