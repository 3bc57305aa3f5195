/* Counts slices with a union-find, and steps with a topological sort. */
#include "closure/count.h"

#include "closure/graph.h"

/* Enough to measure any set within the limit that is not mostly gaps. */
enum { SIZING_OPERATIONS = 10 * COUNT_LIMIT };

/* Takes `values`, a set of parameters. */
static isl_set *assign(isl_set *values, const char *word, GHashTable *given, GError **error) {
  g_autoptr(isl_set) owned = values;
  g_auto(GStrv) parts = g_strsplit(word, "=", 2);
  gint64 number = 0;
  if (g_strv_length(parts) != 2 ||
      !g_ascii_string_to_signed(g_strstrip(parts[1]), 10, G_MINLONG, G_MAXLONG, &number, NULL)) {
    fail(error, ERROR_USAGE, "--param takes NAME=INTEGER, not '%s'", word);
    return NULL;
  }
  const char *name = g_strstrip(parts[0]);
  int position = isl_set_find_dim_by_name(values, isl_dim_param, name);
  if (position < 0 || !g_hash_table_add(given, g_strdup(name))) {
    fail(error, ERROR_USAGE,
         position < 0 ? "there is no parameter '%s'" : "'%s' is given two values", name);
    return NULL;
  }
  isl_val *value = isl_val_int_from_si(isl_set_get_ctx(values), number);
  return isl_set_fix_val(g_steal_pointer(&owned), isl_dim_param, (unsigned)position, value);
}

static isl_set *parameter_values(const Graph *graph, isl_union_set *instances,
                                 isl_union_map *dependences, char *const *assignments,
                                 GError **error) {
  g_autoptr(isl_set) values = isl_set_universe(isl_space_copy(graph->parameters));
  g_autoptr(GHashTable) given = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (; assignments && *assignments; assignments++) {
    g_auto(GStrv) words = g_strsplit(*assignments, ",", 0);
    for (char **word = words; *word; word++)
      if (!(values = assign(values, *word, given, error)))
        return NULL;
  }
  g_autoptr(isl_union_map) all = isl_union_map_align_params(
      isl_union_map_union(isl_union_map_from_domain(isl_union_set_copy(instances)),
                          isl_union_map_copy(dependences)),
      isl_space_copy(graph->parameters));
  for (int i = 0; i < isl_set_dim(values, isl_dim_param); i++) {
    const char *name = isl_set_get_dim_name(values, isl_dim_param, (unsigned)i);
    if (!g_hash_table_contains(given, name) &&
        proven(isl_union_map_involves_dims(all, isl_dim_param, (unsigned)i, 1))) {
      fail(error, ERROR_USAGE, "counting needs a value for '%s': add --param %s=NUMBER", name,
           name);
      return NULL;
    }
  }
  return g_steal_pointer(&values);
}

typedef struct {
  guint from, to;
} Pair;

typedef struct {
  GHashTable *numbers; /* from a statement's index and an instance's coordinates, as GBytes */
  GArray *pairs;
  GArray *placed;             /* or NULL */
  const GraphNode *from, *to; /* of the points being visited; `to` is NULL for instances */
} Numbering;

static bool number_instance(Numbering *numbering, isl_point *point, const GraphNode *node,
                            unsigned first, guint *number) {
  g_autofree long *key = g_new(long, node->depth + 1);
  key[node->depth] = node->index;
  for (unsigned i = 0; i < node->depth; i++) {
    g_autoptr(isl_val) value = isl_point_get_coordinate_val(point, isl_dim_set, (int)(first + i));
    if (!value || isl_val_cmp_si(value, G_MAXLONG) > 0 || isl_val_cmp_si(value, G_MINLONG) < 0)
      return false;
    key[i] = isl_val_get_num_si(value);
  }
  g_autoptr(GBytes) bytes =
      g_bytes_new_take(g_steal_pointer(&key), (node->depth + 1) * sizeof(long));
  gpointer known = NULL;
  if (!g_hash_table_lookup_extended(numbering->numbers, bytes, NULL, &known)) {
    known = GUINT_TO_POINTER(g_hash_table_size(numbering->numbers));
    g_hash_table_insert(numbering->numbers, g_steal_pointer(&bytes), known);
  }
  *number = GPOINTER_TO_UINT(known);
  return true;
}

static isl_stat visit_point(isl_point *taken, void *data) {
  g_autoptr(isl_point) point = taken;
  Numbering *numbering = data;
  Pair pair;
  if (!number_instance(numbering, point, numbering->from, 0, &pair.from) ||
      (numbering->to &&
       !number_instance(numbering, point, numbering->to, numbering->from->depth, &pair.to)))
    return isl_stat_error;
  if (numbering->to)
    g_array_append_val(numbering->pairs, pair);
  else if (numbering->placed && pair.from == numbering->placed->len)
    g_array_append_vals(numbering->placed, &(PlacedInstance){.point = isl_point_copy(point)}, 1);
  return isl_stat_ok;
}

/* g_bytes_hash gives the points of a grid few distinct values. */
static guint key_hash(gconstpointer bytes) {
  gsize size = 0;
  const long *key = g_bytes_get_data((GBytes *)bytes, &size);
  guint64 hash = 0;
  for (gsize i = 0; i < size / sizeof(long); i++)
    hash = (hash + (guint64)key[i]) * 0x9e3779b97f4a7c15U;
  return (guint)(hash >> 32);
}

static guint leader_of(guint *leader, guint member) {
  while (leader[member] != member)
    member = leader[member] = leader[leader[member]];
  return member;
}

static void count_slices(const GArray *pairs, Counts *counts, GArray *placed) {
  g_autofree guint *leader = g_new(guint, counts->instances + 1);
  g_autofree guint *size = g_new0(guint, counts->instances + 1);
  for (guint i = 0; i < counts->instances; i++)
    leader[i] = i;
  for (guint i = 0; i < pairs->len; i++) {
    Pair pair = g_array_index(pairs, Pair, i);
    guint joined = leader_of(leader, pair.from);
    leader[leader_of(leader, pair.to)] = joined;
  }
  for (guint i = 0; i < counts->instances; i++) {
    guint members = ++size[leader_of(leader, i)];
    counts->slices += members == 1;
    if (placed)
      g_array_index(placed, PlacedInstance, i).slice = leader_of(leader, i);
    counts->largest_slice = MAX(counts->largest_slice, members);
  }
}

static void count_steps(const GArray *pairs, Counts *counts, GArray *placed) {
  /* The pairs that leave each instance are a linked list; links count from 1. */
  g_autofree guint *head = g_new0(guint, counts->instances + 1);
  g_autofree guint *next = g_new0(guint, pairs->len + 1);
  g_autofree guint *needs = g_new0(guint, counts->instances + 1);
  g_autofree guint *ready = g_new0(guint, counts->instances + 1);
  for (guint i = 0; i < pairs->len; i++) {
    Pair pair = g_array_index(pairs, Pair, i);
    next[i + 1] = head[pair.from];
    head[pair.from] = i + 1;
    needs[pair.to]++;
  }
  guint done = 0, found = 0, steps = 0;
  for (guint i = 0; i < counts->instances; i++)
    if (needs[i] == 0)
      ready[found++] = i;
  for (; done < found; steps++)
    for (guint step_end = found; done < step_end; done++)
      for (guint link = head[ready[done]]; link; link = next[link]) {
        guint to = g_array_index(pairs, Pair, link - 1).to;
        if (placed)
          g_array_index(placed, PlacedInstance, to).step = steps + 1;
        if (--needs[to] == 0)
          ready[found++] = to;
      }
  counts->cyclic = done < counts->instances;
  counts->steps = counts->cyclic ? 0 : steps;
}

/* The points of each node, then those of each edge. */
static isl_set_list *sets_to_visit(const Graph *graph, isl_union_set *instances, isl_set *values) {
  isl_set_list *sets = isl_set_list_alloc(isl_set_get_ctx(values), 0);
  for (guint i = 0; i < graph->nodes->len + graph->edges->len; i++) {
    isl_set *set =
        i < graph->nodes->len
            ? isl_union_set_extract_set(
                  instances, isl_space_copy(((GraphNode *)graph->nodes->pdata[i])->space))
            : isl_map_wrap(
                  isl_map_copy(((GraphEdge *)graph->edges->pdata[i - graph->nodes->len])->map));
    sets = isl_set_list_add(
        sets, isl_set_project_out_all_params(isl_set_intersect_params(set, isl_set_copy(values))));
  }
  return sets;
}

static bool check_size(isl_set_list *sets, GError **error) {
  isl_ctx *ctx = isl_set_list_get_ctx(sets);
  double total = 0;
  bool finite = true;
  budget_start(ctx, SIZING_OPERATIONS);
  for (int i = 0; i < isl_set_list_size(sets) && finite && total <= COUNT_LIMIT; i++) {
    g_autoptr(isl_set) set = isl_set_list_get_at(sets, i);
    g_autoptr(isl_union_set) whole = isl_union_set_from_set(isl_set_copy(set));
    finite = instances_finite(whole) || budget_spent(ctx);
    g_autoptr(isl_val) size = finite ? isl_set_count_val(set) : NULL;
    total += size ? isl_val_get_d(size) : 0;
  }
  bool measured = budget_end(ctx);
  if (!finite)
    return fail(error, ERROR_INPUT, "cannot count: the instances have no bound");
  return (measured && total <= COUNT_LIMIT) ||
         fail(error, ERROR_INPUT,
              "counting is limited to %d instances and dependences together; use smaller values",
              COUNT_LIMIT);
}

isl_set *counts_parameters(isl_union_set *instances, isl_union_map *dependences,
                           char *const *assignments, GError **error) {
  g_autoptr(Graph) graph = graph_new(dependences, instances);
  return parameter_values(graph, instances, dependences, assignments, error);
}

static bool count(isl_union_set *instances, isl_union_map *dependences, char *const *assignments,
                  Counts *counts, GArray *placed, GError **error) {
  g_autoptr(Graph) graph = graph_new(dependences, instances);
  g_autoptr(isl_set) values = parameter_values(graph, instances, dependences, assignments, error);
  if (!values)
    return false;
  g_autoptr(isl_set_list) sets = sets_to_visit(graph, instances, values);
  if (!check_size(sets, error))
    return false;
  g_autoptr(GHashTable) numbers =
      g_hash_table_new_full(key_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
  g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(Pair));
  for (guint i = 0; i < graph->nodes->len + graph->edges->len; i++) {
    const GraphEdge *edge =
        i < graph->nodes->len ? NULL : graph->edges->pdata[i - graph->nodes->len];
    Numbering numbering = {numbers, pairs, placed, edge ? edge->from : graph->nodes->pdata[i],
                           edge ? edge->to : NULL};
    g_autoptr(isl_set) set = isl_set_list_get_at(sets, (int)i);
    if (isl_set_foreach_point(set, visit_point, &numbering) != isl_stat_ok)
      return fail(error, ERROR_INPUT, "cannot count: a coordinate does not fit in 64 bits");
  }
  *counts = (Counts){.instances = g_hash_table_size(numbers)};
  count_slices(pairs, counts, placed);
  count_steps(pairs, counts, placed);
  return true;
}

bool counts_find(isl_union_set *instances, isl_union_map *dependences, char *const *assignments,
                 Counts *counts, GError **error) {
  return count(instances, dependences, assignments, counts, NULL, error);
}

static void placed_clear(void *placed) { isl_point_free(((PlacedInstance *)placed)->point); }

GArray *instances_place(isl_union_set *instances, isl_union_map *dependences, Counts *counts) {
  g_autoptr(GArray) placed = g_array_new(FALSE, FALSE, sizeof(PlacedInstance));
  g_array_set_clear_func(placed, placed_clear);
  return count(instances, dependences, NULL, counts, placed, NULL) ? g_steal_pointer(&placed)
                                                                   : NULL;
}
