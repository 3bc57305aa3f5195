/* Chain vectors and reuse vectors, after Kandemir, Ramanujam and Choudhary, "Optimization of
   Out-of-Core Computations Using Chain Vectors". A reuse vector joins two iterations that touch one
   cell; a chain vector joins two cells that one iteration touches. */
#include "outofcore/group.h"

/* Sets a - b, if the references are A i + a and A i + b. */
static bool offsets_between(const Reference *first, const Reference *second, long *difference) {
  int rank = first->array->layout.rank;
  if (rank != second->array->layout.rank ||
      first->fixed->statement->depth != second->fixed->statement->depth)
    return false;
  for (int d = 0; d < rank; d++) {
    if (!first->linear[d] || !second->linear[d])
      return false;
    g_autoptr(isl_pw_aff) offset = isl_pw_aff_from_aff(
        isl_aff_sub(isl_aff_copy(first->linear[d]), isl_aff_copy(second->linear[d])));
    if (!affine_is_constant(offset, &difference[d]))
      return false;
  }
  return true;
}

/* The minimal neighbourhood constraint. Only data that the group writes passes between tiles. */
static void extend_reach(Group *group, const Chain *chain) {
  const Footprint *footprint = group_footprint_of(group, chain->read);
  for (int d = 0; footprint->is_written && d < footprint->array->layout.rank; d++) {
    const Side *side = &footprint->sides[d];
    if (side->coordinate < 0)
      continue;
    long length = chain->vector[d], *reach = &group->cuts[side->coordinate].reach;
    for (int e = 0; e < footprint->array->layout.rank; e++)
      length += side->skew[e] * chain->vector[e];
    *reach = MAX(*reach, (ABS(length) + ABS(side->multiple) - 1) / ABS(side->multiple));
  }
}

static void add_chains(Group *group, const Reference *write) {
  for_each (Reference, read, write->fixed->references) {
    Chain chain = {.write = write, .read = read};
    if (read->access->is_write || !offsets_between(write, read, chain.vector))
      continue;
    g_ptr_array_add(group->chains,
                    arena_keep(group->problem->arena, g_memdup2(&chain, sizeof chain), g_free));
    extend_reach(group, &chain);
  }
}

void group_find_chains(Group *group) {
  group->chains = arena_list(group->problem->arena);
  for_each_in_group(fixed, group)
      for_each (Reference, write, fixed->references) if (write->access->is_write)
          add_chains(group, write);
}

/* The distance that the loops reach soonest. */
static void find_distance(const FixedDependence *dependence, long *distance) {
  const Statement *statement = dependence->source->statement;
  g_autoptr(isl_set) distances = isl_map_deltas(isl_map_copy(dependence->pairs));
  for (int d = 0; d < statement->depth; d++) {
    Interval values = values_along(distances, d);
    distance[d] = statement->loops[d]->direction > 0 ? values.low : values.high;
    distances = isl_set_fix_val(distances, isl_dim_set, d,
                                isl_val_int_from_si(isl_set_get_ctx(distances), distance[d]));
  }
}

GPtrArray *group_reuses(const Group *group) {
  GPtrArray *reuses = arena_list(group->problem->arena);
  for_each (FixedDependence, dependence, group->problem->dependences) {
    Reuse reuse = {.dependence = dependence};
    /* A r = a - b, so the difference of the offsets is the chain vector. */
    if (!dependence->from || !group_has(group, dependence->source) ||
        !group_has(group, dependence->sink) || dependence->kind == DEPENDENCE_OUTPUT ||
        !offsets_between(dependence->from, dependence->to, reuse.chain))
      continue;
    find_distance(dependence, reuse.distance);
    reuse.is_effective =
        dependence->kind == DEPENDENCE_FLOW && (group->timing == TIMING_NONE || !reuse.distance[0]);
    g_ptr_array_add(reuses,
                    arena_keep(group->problem->arena, g_memdup2(&reuse, sizeof reuse), g_free));
  }
  return reuses;
}
