/* The transitive closure: isl's first, then by component, by closed form and by iteration. */
#include "closure/closure.h"

#include "closure/forms.h"

typedef struct {
  isl_ctx *ctx;
  const ClosureOptions *options;
  bool counted; /* a counter bounds the length of the paths between any two points */
} Search;

const char *accuracy_name(Accuracy accuracy) {
  return (const char *[]){"exact", "over", "under"}[accuracy];
}

void closure_attempt(isl_ctx *ctx, const ClosureOptions *options) {
  budget_start(ctx, options->operations ? options->operations : CLOSURE_OPERATIONS);
}

Closure *closure_new(isl_union_map *map, Accuracy accuracy, const char *method) {
  Closure *closure = g_new(Closure, 1);
  *closure = (Closure){map, accuracy, method};
  return closure;
}

void closure_free(Closure *closure) {
  if (closure)
    isl_union_map_free(closure->map);
  g_free(closure);
}

static bool allowed(const Search *search, ClosureMethod method) {
  return !(search->options->skipped & method);
}

static bool is_exact(const Closure *closure) {
  return closure && closure->accuracy == ACCURACY_EXACT;
}

/* If T holds R, and T followed by R, it holds every power by induction. */
static bool holds_closure(isl_union_map *candidate, isl_union_map *relation) {
  g_autoptr(isl_union_map) longer = relation_then(candidate, relation);
  return proven(isl_union_map_is_subset(relation, candidate)) &&
         proven(isl_union_map_is_subset(longer, candidate));
}

/* Whether finitely many points lie between the ends of each pair of `over`. Without this, an
   endless path could pass for one that arrives. */
static bool paths_end(const Search *search, isl_union_map *over, isl_union_map *relation) {
  if (search->counted)
    return true;
  g_autoptr(isl_union_set) starts = relation_domain(relation);
  if (instances_finite(starts))
    return true;
  isl_union_map *after = isl_union_map_apply_range(
      isl_union_map_domain_map(isl_union_map_copy(over)), isl_union_map_copy(over));
  isl_union_map *before = isl_union_map_apply_range(
      isl_union_map_range_map(isl_union_map_copy(over)), relation_reverse(over));
  g_autoptr(isl_union_map) between = isl_union_map_intersect(after, before);
  return relation_finite_images(between);
}

/* `over` holds R+. If it has no cycle, and each of its pairs is a step of R or starts with one,
   then every pair unwinds into a path. */
static bool proves_exact(const Search *search, isl_union_map *over, isl_union_map *relation) {
  closure_attempt(search->ctx, search->options);
  g_autoptr(isl_union_map) unwound =
      isl_union_map_union(relation_then(relation, over), isl_union_map_copy(relation));
  bool exact = relation_irreflexive(over) && proven(isl_union_map_is_subset(over, unwound)) &&
               paths_end(search, over, relation);
  return budget_end(search->ctx) && exact;
}

static Closure *by_isl(const Search *search, isl_union_map *relation) {
  if (!allowed(search, METHOD_ISL))
    return NULL;
  closure_attempt(search->ctx, search->options);
  isl_bool claimed = isl_bool_false;
  g_autoptr(isl_union_map) map = isl_union_map_coalesce(
      isl_union_map_transitive_closure(isl_union_map_copy(relation), &claimed));
  if (!budget_end(search->ctx) || !map)
    return NULL;
  closure_attempt(search->ctx, search->options);
  bool over = holds_closure(map, relation);
  bool exact = over && proven(claimed) && paths_end(search, map, relation);
  if (!budget_end(search->ctx) || !over)
    return NULL;
  return closure_new(g_steal_pointer(&map), exact ? ACCURACY_EXACT : ACCURACY_OVER, "isl");
}

Closure *closure_iterate(isl_union_map *first, isl_union_map *relation,
                         const ClosureOptions *options) {
  isl_ctx *ctx = isl_union_map_get_ctx(relation);
  Closure *sum = closure_new(isl_union_map_copy(first), ACCURACY_UNDER, "first powers");
  if (options->skipped & METHOD_ITERATION)
    return sum;
  unsigned terms = options->terms ? options->terms : CLOSURE_TERMS;
  g_autoptr(isl_union_map) power = isl_union_map_copy(first);
  closure_attempt(ctx, options);
  for (unsigned k = 1; k <= terms; k++) {
    power = isl_union_map_coalesce(isl_union_map_apply_range(power, isl_union_map_copy(relation)));
    if (proven(isl_union_map_is_subset(power, sum->map)) && !budget_spent(ctx)) {
      sum->accuracy = ACCURACY_EXACT;
      sum->method = "fixed point";
      break;
    }
    if (k == terms)
      break;
    g_autoptr(isl_union_map) larger = isl_union_map_coalesce(relation_union(sum->map, power));
    if (budget_spent(ctx) || !larger)
      break;
    isl_union_map_free(sum->map);
    sum->map = g_steal_pointer(&larger);
  }
  budget_end(ctx);
  return sum;
}

/* Takes `over`, which may be NULL, and intersects it with a closed form. */
static Closure *narrow_by_form(const Search *search, Closure *over, const Graph *graph,
                               isl_union_map *relation, ClosureMethod method) {
  if (is_exact(over) || !allowed(search, method))
    return over;
  bool uniform = method == METHOD_UNIFORM;
  closure_attempt(search->ctx, search->options);
  g_autoptr(isl_union_map) map = (uniform ? form_uniform : form_box)(graph, relation);
  bool narrower = map && !(over && proven(isl_union_map_is_subset(over->map, map)));
  if (narrower && over)
    map = isl_union_map_intersect(map, isl_union_map_copy(over->map));
  map = isl_union_map_coalesce(map);
  if (!budget_end(search->ctx) || !narrower || !map)
    return over;
  closure_free(over);
  Accuracy accuracy = proves_exact(search, map, relation) ? ACCURACY_EXACT : ACCURACY_OVER;
  return closure_new(g_steal_pointer(&map), accuracy, uniform ? "uniform distances" : "d-form");
}

/* Takes `from_isl`, which may be NULL. */
static Closure *by_fallbacks(const Search *search, const Graph *graph, isl_union_map *relation,
                             Closure *from_isl) {
  g_autoptr(Closure) over = narrow_by_form(search, from_isl, graph, relation, METHOD_UNIFORM);
  over = narrow_by_form(search, over, graph, relation, METHOD_BOX);
  if (is_exact(over))
    return g_steal_pointer(&over);
  g_autoptr(Closure) under = closure_iterate(relation, relation, search->options);
  if (is_exact(under) || search->options->under)
    return g_steal_pointer(&under);
  if (over)
    return g_steal_pointer(&over);
  return closure_new(
      isl_union_map_from_domain_and_range(relation_domain(relation), relation_range(relation)),
      ACCURACY_OVER, "domain to range");
}

static Closure *closure_search(const Search *search, isl_union_map *relation);

/* The paths that start in one component, given `paths` from each later one: first any number of
   steps inside it, then perhaps one that leaves, and any path from there. */
static isl_union_map *paths_from(const Search *search, const Graph *graph, unsigned component,
                                 GPtrArray *paths, bool *exact) {
  g_autoptr(isl_union_map) inside = isl_union_map_empty(isl_space_copy(graph->parameters));
  g_autoptr(isl_union_map) leaving = isl_union_map_copy(inside);
  g_autoptr(isl_union_map) later = isl_union_map_copy(inside);
  g_autofree bool *entered = g_new0(bool, graph->components);
  for (guint i = 0; i < graph->edges->len; i++) {
    const GraphEdge *edge = graph->edges->pdata[i];
    unsigned target = edge->to->component;
    if (edge->from->component != component)
      continue;
    isl_union_map **part = target == component ? &inside : &leaving;
    *part = isl_union_map_add_map(*part, isl_map_copy(edge->map));
    if (target != component && !entered[target])
      later = isl_union_map_union(later, isl_union_map_copy(paths->pdata[target]));
    entered[target] = true;
  }
  g_autoptr(Closure) local = closure_search(search, inside);
  *exact = *exact && is_exact(local);

  closure_attempt(search->ctx, search->options);
  g_autoptr(isl_union_map) beyond = isl_union_map_coalesce(
      isl_union_map_union(relation_then(leaving, later), isl_union_map_copy(leaving)));
  g_autoptr(isl_union_map) all = isl_union_map_coalesce(
      isl_union_map_union(relation_then(local->map, beyond), relation_union(local->map, beyond)));
  if (budget_end(search->ctx) && all)
    return g_steal_pointer(&all);

  *exact = false;
  if (search->options->under)
    return relation_union(local->map, leaving);
  g_autoptr(isl_union_map) steps = relation_union(inside, leaving);
  isl_union_set *targets =
      isl_union_map_range(isl_union_map_universe(relation_union(leaving, later)));
  return isl_union_map_union(isl_union_map_from_domain_and_range(relation_domain(steps), targets),
                             isl_union_map_copy(local->map));
}

static void paths_free(gpointer map) { isl_union_map_free(map); }

static Closure *by_components(const Search *search, const Graph *graph) {
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(paths_free);
  g_ptr_array_set_size(paths, (int)graph->components);
  isl_union_map *all = isl_union_map_empty(isl_space_copy(graph->parameters));
  bool exact = true;
  for (unsigned component = graph->components; component-- > 0;) {
    paths->pdata[component] = paths_from(search, graph, component, paths, &exact);
    all = isl_union_map_union(all, isl_union_map_copy(paths->pdata[component]));
  }
  Accuracy side = search->options->under ? ACCURACY_UNDER : ACCURACY_OVER;
  return closure_new(all, exact ? ACCURACY_EXACT : side, "by component");
}

static Closure *closure_search(const Search *search, isl_union_map *relation) {
  if (isl_union_map_n_map(relation) == 0)
    return closure_new(isl_union_map_copy(relation), ACCURACY_EXACT, "fixed point");
  g_autoptr(Closure) first = by_isl(search, relation);
  if (is_exact(first))
    return g_steal_pointer(&first);
  g_autoptr(Graph) graph = graph_new(relation, NULL);
  if (graph->components > 1 && allowed(search, METHOD_SPLIT))
    return by_components(search, graph);
  return by_fallbacks(search, graph, relation, g_steal_pointer(&first));
}

Closure *closure_of(isl_union_map *relation, const ClosureOptions *options) {
  return closure_search(&(Search){isl_union_map_get_ctx(relation), options, false}, relation);
}

Closure *closure_of_counted(isl_union_map *relation, const ClosureOptions *options) {
  return closure_search(&(Search){isl_union_map_get_ctx(relation), options, true}, relation);
}

bool closure_acyclic(isl_union_map *relation, const ClosureOptions *options) {
  isl_ctx *ctx = isl_union_map_get_ctx(relation);
  g_autoptr(Graph) graph = graph_new(relation, NULL);
  closure_attempt(ctx, options);
  g_autoptr(isl_union_map) forward = graph_forward(graph, relation);
  bool ordered = proven(isl_union_map_is_subset(relation, forward));
  if (budget_end(ctx) && ordered)
    return true;
  ClosureOptions upward = *options;
  upward.under = false;
  g_autoptr(Closure) closure = closure_of(relation, &upward);
  closure_attempt(ctx, options);
  bool acyclic = relation_irreflexive(closure->map);
  return budget_end(ctx) && acyclic;
}
