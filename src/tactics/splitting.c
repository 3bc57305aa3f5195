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
