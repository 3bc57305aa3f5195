/* The pairs of statement instances whose order matters. They are exact: two instances depend on
   each other just when they may touch one cell and one of them writes it. Since every such pair is
   listed, any can be set aside (a reduction's) without losing the others. */
#include "model/builder.h"

static bool repeats_earlier(const GPtrArray *accesses, guint index) {
  const Access *access = accesses->pdata[index];
  for (guint i = index; i-- > 0;) {
    const Access *earlier = accesses->pdata[i];
    if (earlier->statement != access->statement)
      return false;
    if (earlier->is_write == access->is_write && earlier->update == access->update &&
        proven(isl_map_plain_is_equal(earlier->relation, access->relation)))
      return true;
  }
  return false;
}

static void add_dependence(Scop *scop, const Access *source, const Access *sink, isl_map *order) {
  isl_map *pairs = isl_map_apply_range(isl_map_copy(source->relation),
                                       isl_map_reverse(isl_map_copy(sink->relation)));
  pairs = isl_map_intersect_params(isl_map_intersect(pairs, isl_map_copy(order)),
                                   isl_set_copy(scop->context));
  pairs = arena_own(scop->arena, isl_map, isl_map_coalesce(pairs));
  if (isl_map_is_empty(pairs) != isl_bool_false)
    return;
  Dependence *dependence = arena_make(scop->arena, Dependence);
  *dependence = (Dependence){
      .source = source,
      .sink = sink,
      .kind = !source->is_write ? DEPENDENCE_ANTI
              : sink->is_write  ? DEPENDENCE_OUTPUT
                                : DEPENDENCE_FLOW,
      .pairs = pairs,
      .is_reduction = source->update != UPDATE_NONE && source->update == sink->update,
  };
  g_ptr_array_add(scop->dependences, dependence);
}

void find_dependences(Scop *scop) {
  for_each (Array, array, scop->arrays) {
    if (!array->is_written)
      continue;
    g_autoptr(GPtrArray) distinct = g_ptr_array_new();
    for_each (Access, access, array->accesses)
      if (access->statement && !repeats_earlier(array->accesses, access_index))
        g_ptr_array_add(distinct, access);
    for_each (Access, source, distinct)
      for_each (Access, sink, distinct) {
        if ((!source->is_write && !sink->is_write) || budget_spent(scop->ctx))
          continue;
        g_autoptr(isl_map) order = statements_order(source->statement, sink->statement);
        if (isl_map_n_basic_map(order) > 0)
          add_dependence(scop, source, sink, order);
      }
  }
}
