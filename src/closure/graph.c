/* The graph of a relation's statements, its components, and an order on all instances. */
#include "closure/graph.h"

#include <limits.h>

#define UNSET UINT_MAX

static void node_free(gpointer data) {
  GraphNode *node = data;
  isl_space_free(node->space);
  g_ptr_array_unref(node->out);
  g_ptr_array_unref(node->in);
  g_free(node);
}

static void edge_free(gpointer data) {
  GraphEdge *edge = data;
  isl_map_free(edge->map);
  g_free(edge);
}

void graph_free(Graph *graph) {
  isl_space_free(graph->parameters);
  g_ptr_array_unref(graph->nodes);
  g_ptr_array_unref(graph->edges);
  g_free(graph);
}

static const char *space_name(isl_space *space) {
  const char *name = isl_space_get_tuple_name(space, isl_dim_set);
  return name ? name : "";
}

static guint space_hash(gconstpointer space) { return g_str_hash(space_name((isl_space *)space)); }

static gboolean space_equal(gconstpointer one, gconstpointer other) {
  return proven(isl_space_has_equal_tuples((isl_space *)one, (isl_space *)other));
}

/* Takes `space`. */
static GraphNode *node_for(Graph *graph, GHashTable *known, isl_space *space) {
  GraphNode *node = g_hash_table_lookup(known, space);
  if (node) {
    isl_space_free(space);
    return node;
  }
  node = g_new(GraphNode, 1);
  *node = (GraphNode){.space = isl_space_align_params(space, isl_space_copy(graph->parameters)),
                      .component = UNSET,
                      .group = UNSET,
                      .out = g_ptr_array_new(),
                      .in = g_ptr_array_new()};
  node->depth = (unsigned)isl_space_dim(node->space, isl_dim_set);
  graph->depth = MAX(graph->depth, node->depth);
  g_hash_table_insert(known, node->space, node);
  g_ptr_array_add(graph->nodes, node);
  return node;
}

/* By name, with S2 before S10. */
static int node_compare(gconstpointer one, gconstpointer other) {
  const GraphNode *a = *(GraphNode *const *)one, *b = *(GraphNode *const *)other;
  const char *first = space_name(a->space), *second = space_name(b->space);
  int order = (int)strlen(first) - (int)strlen(second);
  order = order ? order : strcmp(first, second);
  return order ? order : (int)a->depth - (int)b->depth;
}

static void list_by_finish(GraphNode *node, bool *seen, GPtrArray *finished) {
  if (seen[node->index])
    return;
  seen[node->index] = true;
  for (guint i = 0; i < node->out->len; i++)
    list_by_finish(((GraphEdge *)node->out->pdata[i])->to, seen, finished);
  g_ptr_array_add(finished, node);
}

static void mark_component(GraphNode *node, unsigned component) {
  if (node->component != UNSET)
    return;
  node->component = component;
  for (guint i = 0; i < node->in->len; i++)
    mark_component(((GraphEdge *)node->in->pdata[i])->from, component);
}

static void mark_group(GraphNode *node, unsigned group) {
  if (node->group != UNSET)
    return;
  node->group = group;
  for (guint i = 0; i < node->in->len; i++)
    mark_group(((GraphEdge *)node->in->pdata[i])->from, group);
  for (guint i = 0; i < node->out->len; i++)
    mark_group(((GraphEdge *)node->out->pdata[i])->to, group);
}

/* Kosaraju's two passes, which meet the components in topological order. */
static void find_components(Graph *graph) {
  g_autofree bool *seen = g_new0(bool, graph->nodes->len + 1);
  g_autoptr(GPtrArray) finished = g_ptr_array_new();
  for (guint i = graph->nodes->len; i-- > 0;)
    list_by_finish(graph->nodes->pdata[i], seen, finished);
  for (guint i = finished->len; i-- > 0;) {
    GraphNode *node = finished->pdata[i];
    if (node->component == UNSET)
      mark_component(node, graph->components++);
    if (node->group == UNSET)
      mark_group(node, graph->groups++);
  }
}

Graph *graph_new(isl_union_map *relation, isl_union_set *instances) {
  Graph *graph = g_new0(Graph, 1);
  graph->parameters = isl_union_map_get_space(relation);
  graph->nodes = g_ptr_array_new_with_free_func(node_free);
  graph->edges = g_ptr_array_new_with_free_func(edge_free);
  g_autoptr(GHashTable) known = g_hash_table_new(space_hash, space_equal);
  if (instances) {
    graph->parameters =
        isl_space_align_params(graph->parameters, isl_union_set_get_space(instances));
    g_autoptr(isl_set_list) sets = isl_union_set_get_set_list(instances);
    for (int i = 0; i < isl_set_list_size(sets); i++) {
      g_autoptr(isl_set) set = isl_set_list_get_at(sets, i);
      node_for(graph, known, isl_set_get_space(set));
    }
  }
  g_autoptr(isl_map_list) maps = isl_union_map_get_map_list(relation);
  for (int i = 0; i < isl_map_list_size(maps); i++) {
    GraphEdge *edge = g_new(GraphEdge, 1);
    edge->map =
        isl_map_align_params(isl_map_list_get_at(maps, i), isl_space_copy(graph->parameters));
    edge->from = node_for(graph, known, isl_space_domain(isl_map_get_space(edge->map)));
    edge->to = node_for(graph, known, isl_space_range(isl_map_get_space(edge->map)));
    g_ptr_array_add(edge->from->out, edge);
    g_ptr_array_add(edge->to->in, edge);
    g_ptr_array_add(graph->edges, edge);
  }
  g_ptr_array_sort(graph->nodes, node_compare);
  for (guint i = 0; i < graph->nodes->len; i++)
    ((GraphNode *)graph->nodes->pdata[i])->index = i;
  find_components(graph);
  return graph;
}

isl_multi_aff *graph_node_position(const Graph *graph, const GraphNode *node) {
  isl_space *space = isl_space_add_unnamed_tuple_ui(isl_space_copy(node->space), graph->depth + 2);
  isl_multi_aff *position = isl_multi_aff_zero(space);
  for (unsigned i = 0; i < graph->depth + 2; i++) {
    isl_aff *value = isl_multi_aff_get_at(position, (int)i);
    if (i == 0 || i == graph->depth + 1)
      value = isl_aff_set_constant_si(value, (int)(i == 0 ? node->component : node->index));
    else if (i <= node->depth)
      value = isl_aff_set_coefficient_si(value, isl_dim_in, (int)i - 1, 1);
    position = isl_multi_aff_set_at(position, (int)i, value);
  }
  return position;
}

isl_union_map *graph_position(const Graph *graph) {
  isl_union_map *position = isl_union_map_empty(isl_space_copy(graph->parameters));
  for (guint i = 0; i < graph->nodes->len; i++)
    position = isl_union_map_add_map(
        position, isl_map_from_multi_aff(graph_node_position(graph, graph->nodes->pdata[i])));
  return position;
}

isl_union_map *graph_forward(const Graph *graph, isl_union_map *relation) {
  if (graph->nodes->len == 0)
    return isl_union_map_copy(relation);
  isl_multi_union_pw_aff *order = isl_multi_union_pw_aff_from_union_map(graph_position(graph));
  return isl_union_map_coalesce(
      isl_union_map_lex_lt_at_multi_union_pw_aff(isl_union_map_copy(relation), order));
}

isl_union_map *graph_first(const Graph *graph, isl_union_map *relation) {
  g_autoptr(isl_union_map) position = graph_position(graph);
  isl_union_map *first = isl_union_map_lexmin(relation_then(relation, position));
  if (!first) /* the images may have no lower bound */
    budget_excuse(isl_union_map_get_ctx(position));
  return isl_union_map_coalesce(isl_union_map_apply_range(first, relation_reverse(position)));
}
