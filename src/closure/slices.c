/* Finds slices: by lattice, then by taking each instance to a root that it is linked to. */
#include "closure/slices.h"

#include "closure/check.h"
#include "closure/lattice.h"

enum { MERGING_ROUNDS = 3 };

void slices_free(Slices *slices) {
  if (slices)
    isl_union_map_free(slices->label);
  g_free(slices);
}

/* Takes `label`. */
static Slices *slices_new(isl_union_map *label, Accuracy accuracy, const char *method,
                          const ClosureOptions *options) {
  isl_ctx *ctx = isl_union_map_get_ctx(label);
  g_autoptr(isl_map_list) maps = isl_union_map_get_map_list(label);
  g_autoptr(isl_set) seen = NULL;
  bool several = false;
  for (int i = 0; i < isl_map_list_size(maps) && !several; i++) {
    closure_attempt(ctx, options);
    isl_set *values = isl_map_range(isl_map_list_get_at(maps, i));
    seen = isl_set_coalesce(seen ? isl_set_union(seen, values) : values);
    several = isl_set_is_singleton(seen) == isl_bool_false;
    several = budget_end(ctx) && several;
  }
  Slices *slices = g_new(Slices, 1);
  *slices = (Slices){label, accuracy, method, several};
  return slices;
}

static isl_union_map *constant_label(isl_union_set *instances) {
  isl_union_set *zero = isl_union_set_read_from_str(isl_union_set_get_ctx(instances), "{ [0] }");
  return isl_union_map_from_domain_and_range(isl_union_set_copy(instances), zero);
}

Slices *slices_by_lattice(isl_union_set *instances, isl_union_map *dependences,
                          const ClosureOptions *options) {
  g_autoptr(Graph) graph = graph_new(dependences, instances);
  g_autoptr(isl_union_map) label =
      isl_union_map_intersect_domain(lattice_label(graph, options), isl_union_set_copy(instances));
  if (check_slices(instances, dependences, label, options))
    return slices_new(g_steal_pointer(&label), ACCURACY_OVER, "lattice", options);
  return slices_new(constant_label(instances), ACCURACY_OVER, "all together", options);
}

/* The dependences as links without direction, each taken from its earlier end in the graph's order.
   A root is an instance that is linked to no earlier one. */
typedef struct {
  isl_union_set *instances, *roots;
  isl_union_map *links;
  const Graph *graph;
  const ClosureOptions *options;
} Links;

/* In a finite set every instance is linked to a root, so a label with one root is one slice. */
static bool one_root_each(const Links *links, isl_union_map *label) {
  isl_ctx *ctx = isl_union_map_get_ctx(label);
  closure_attempt(ctx, links->options);
  g_autoptr(isl_union_map) of_roots =
      isl_union_map_intersect_domain(isl_union_map_copy(label), isl_union_set_copy(links->roots));
  bool holds = instances_finite(links->instances) && proven(isl_union_map_is_injective(of_roots));
  return budget_end(ctx) && holds;
}

/* { instance -> the first root that leads to it }, or NULL. */
static isl_union_map *find_roots(const Links *links) {
  isl_ctx *ctx = isl_union_map_get_ctx(links->links);
  ClosureOptions downward = *links->options;
  downward.under = true; /* pairs left out do no harm, if each instance still finds a root */
  g_autoptr(Closure) closure = closure_of(links->links, &downward);
  closure_attempt(ctx, links->options);
  isl_union_map *back = isl_union_map_intersect_range(relation_reverse(closure->map),
                                                      isl_union_set_copy(links->roots));
  g_autoptr(isl_union_map) candidates =
      isl_union_map_union(back, isl_union_set_identity(isl_union_set_copy(links->roots)));
  g_autoptr(isl_union_set) covered = relation_domain(candidates);
  g_autoptr(isl_union_map) root = proven(isl_union_set_is_subset(links->instances, covered))
                                      ? graph_first(links->graph, candidates)
                                      : NULL;
  return budget_end(ctx) ? g_steal_pointer(&root) : NULL;
}

static Slices *slices_search(isl_union_set *instances, isl_union_map *dependences,
                             const ClosureOptions *options, unsigned rounds);

/* Slices with several sources have several roots, and links between those: a smaller problem. */
static Slices *by_roots(const Links *links, unsigned rounds) {
  isl_ctx *ctx = isl_union_map_get_ctx(links->links);
  g_autoptr(isl_union_map) root = find_roots(links);
  if (!root)
    return NULL;
  closure_attempt(ctx, links->options);
  g_autoptr(isl_union_map) between = relation_between(links->links, root);
  bool apart = proven(isl_union_map_is_empty(between));
  if (!budget_end(ctx))
    return NULL;
  g_autoptr(Slices) of_roots =
      apart ? NULL : slices_search(links->roots, between, links->options, rounds - 1);
  closure_attempt(ctx, links->options);
  g_autoptr(isl_union_map) root_label =
      of_roots ? isl_union_map_copy(of_roots->label) : graph_position(links->graph);
  g_autoptr(isl_union_map) label = isl_union_map_coalesce(relation_then(root, root_label));
  if (!budget_end(ctx) || !label)
    return NULL;
  return slices_new(g_steal_pointer(&label), of_roots ? of_roots->accuracy : ACCURACY_EXACT,
                    "closure", links->options);
}

/* The last resort: all linked instances together, and each of the others alone. */
static Slices *by_isolation(const Links *links) {
  isl_ctx *ctx = isl_union_map_get_ctx(links->links);
  closure_attempt(ctx, links->options);
  isl_union_map *alone = isl_union_map_intersect_domain(
      graph_position(links->graph), relation_isolated(links->links, links->instances));
  isl_set *shared = isl_set_universe(isl_space_set_alloc(ctx, 0, links->graph->depth + 2));
  for (unsigned i = 0; i < links->graph->depth + 2; i++)
    shared = isl_set_fix_si(shared, isl_dim_set, i, i == 0 ? -1 : 0);
  g_autoptr(isl_union_map) label =
      isl_union_map_union(alone, isl_union_map_from_domain_and_range(
                                     relation_ends(links->links), isl_union_set_from_set(shared)));
  if (!budget_end(ctx) || !label)
    return NULL;
  return slices_new(g_steal_pointer(&label), ACCURACY_OVER, "isolated instances", links->options);
}

static Slices *slices_search(isl_union_set *instances, isl_union_map *dependences,
                             const ClosureOptions *options, unsigned rounds) {
  isl_ctx *ctx = isl_union_set_get_ctx(instances);
  g_autoptr(Slices) lattice = slices_by_lattice(instances, dependences, options);
  g_autoptr(Graph) graph = graph_new(dependences, instances);
  closure_attempt(ctx, options);
  g_autoptr(isl_union_map) both_ways =
      isl_union_map_union(relation_reverse(dependences), isl_union_map_copy(dependences));
  g_autoptr(isl_union_map) forward = graph_forward(graph, both_ways);
  g_autoptr(isl_union_set) roots = isl_union_set_coalesce(
      isl_union_set_subtract(isl_union_set_copy(instances), relation_range(forward)));
  if (!budget_end(ctx) || !roots)
    return g_steal_pointer(&lattice);
  const Links links = {instances, roots, forward, graph, options};
  if (one_root_each(&links, lattice->label)) {
    lattice->accuracy = ACCURACY_EXACT;
    return g_steal_pointer(&lattice);
  }
  g_autoptr(Slices) other = rounds ? by_roots(&links, rounds) : NULL;
  if (!other && !lattice->several)
    other = by_isolation(&links);
  bool better =
      other && (other->accuracy == ACCURACY_EXACT || (other->several && !lattice->several));
  if (better && check_slices(instances, dependences, other->label, options))
    return g_steal_pointer(&other);
  return g_steal_pointer(&lattice);
}

Slices *slices_find(isl_union_set *instances, isl_union_map *dependences,
                    const ClosureOptions *options) {
  return slices_search(instances, dependences, options, MERGING_ROUNDS);
}

isl_union_map *slices_representatives(const Slices *slices, isl_union_map *dependences,
                                      const ClosureOptions *options) {
  isl_ctx *ctx = isl_union_map_get_ctx(dependences);
  g_autoptr(isl_union_set) instances = relation_domain(slices->label);
  g_autoptr(Graph) graph = graph_new(dependences, instances);
  closure_attempt(ctx, options);
  g_autoptr(isl_union_map) members = relation_reverse(slices->label);
  g_autoptr(isl_union_map) starts =
      isl_union_map_subtract_range(isl_union_map_copy(members), relation_range(dependences));
  g_autoptr(isl_union_set) labels = relation_domain(members);
  g_autoptr(isl_union_set) started = relation_domain(starts);
  g_autoptr(isl_union_map) first =
      graph_first(graph, proven(isl_union_set_is_subset(labels, started)) ? starts : members);
  g_autoptr(isl_union_map) representative =
      isl_union_map_coalesce(relation_then(slices->label, first));
  return budget_end(ctx) ? g_steal_pointer(&representative) : NULL;
}
