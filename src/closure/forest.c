/* Recognizes slices that are chains or trees. */
#include "closure/forest.h"

const char *forest_shape_name(ForestShape shape) {
  return (const char *[]){"chains", "spreading trees", "gathering trees"}[shape];
}

void forest_free(Forest *forest) {
  if (!forest)
    return;
  isl_union_set_free(forest->roots);
  isl_union_map_free(forest->parent);
  g_free(forest);
}

static Forest *forest_of(isl_union_set *instances, isl_union_map *edges) {
  bool spreads = proven(isl_union_map_is_injective(edges));
  bool gathers = proven(isl_union_map_is_single_valued(edges));
  if (!spreads && !gathers)
    return NULL;
  Forest *forest = g_new0(Forest, 1);
  forest->shape = !spreads ? FOREST_GATHERING : gathers ? FOREST_CHAINS : FOREST_SPREADING;
  forest->parent = spreads ? relation_reverse(edges) : isl_union_map_copy(edges);
  forest->roots = isl_union_set_coalesce(
      isl_union_set_subtract(isl_union_set_copy(instances), relation_domain(forest->parent)));
  return forest;
}

/* In a finite graph without cycles, dropping the edges that longer paths imply keeps the closure.
 */
static isl_union_map *without_shortcuts(isl_union_map *dependences) {
  g_autoptr(isl_union_map) two = isl_union_map_coalesce(relation_then(dependences, dependences));
  isl_union_map *rest =
      isl_union_map_subtract(isl_union_map_copy(dependences), isl_union_map_copy(two));
  return isl_union_map_coalesce(isl_union_map_subtract(rest, relation_then(two, dependences)));
}

Forest *forest_find(isl_union_set *instances, isl_union_map *dependences,
                    const ClosureOptions *options) {
  isl_ctx *ctx = isl_union_set_get_ctx(instances);
  closure_attempt(ctx, options);
  bool finite = instances_finite(instances);
  g_autoptr(Forest) forest = finite ? forest_of(instances, dependences) : NULL;
  if (finite && !forest) {
    g_autoptr(isl_union_map) edges = without_shortcuts(dependences);
    forest = forest_of(instances, edges);
  }
  if (!budget_end(ctx) || !forest || !closure_acyclic(dependences, options))
    return NULL;
  return g_steal_pointer(&forest);
}
