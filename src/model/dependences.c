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

/* In place, the copies of a temporary are one. */
static isl_map *cells_of(const Access *access, bool in_place) {
  isl_map *cells = isl_map_copy(access->relation);
  return in_place ? isl_map_project_out(cells, isl_dim_out, 0, access->array->private_depth)
                  : cells;
}

static void add_dependence(const Scop *scop, const Access *source, const Access *sink,
                           isl_map *order, bool in_place, GPtrArray *dependences) {
  isl_map *pairs =
      isl_map_apply_range(cells_of(source, in_place), isl_map_reverse(cells_of(sink, in_place)));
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
  g_ptr_array_add(dependences, dependence);
}

static void add_dependences(const Scop *scop, const GPtrArray *accesses, bool in_place,
                            GPtrArray *dependences) {
  g_autoptr(GPtrArray) distinct = g_ptr_array_new();
  for_each (Access, access, accesses)
    if (access->statement && !repeats_earlier(accesses, access_index))
      g_ptr_array_add(distinct, access);
  for_each (Access, source, distinct)
    for_each (Access, sink, distinct) {
      if ((!source->is_write && !sink->is_write) || budget_spent(scop->ctx))
        continue;
      g_autoptr(isl_map) order = statements_order(source->statement, sink->statement);
      if (isl_map_n_basic_map(order) > 0)
        add_dependence(scop, source, sink, order, in_place, dependences);
    }
}

void find_dependences(Scop *scop) {
  for_each (Array, array, scop->arrays)
    if (array->is_written)
      add_dependences(scop, array->accesses, false, scop->dependences);
}

GPtrArray *scop_dependences_in_place(const Scop *scop, const GPtrArray *accesses) {
  GPtrArray *dependences = arena_list(scop->arena);
  add_dependences(scop, accesses, true, dependences);
  return dependences;
}
