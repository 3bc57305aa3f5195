/* The graph of a relation's statements: one node for each space, one edge for each map. */
#pragma once

#include "closure/relation.h"

typedef struct {
  isl_space *space;
  unsigned index, depth;
  unsigned component; /* strongly connected; no edge leads to a lower one */
  unsigned group;     /* connected in either direction: separate nests are separate groups */
  GPtrArray *out;     /* of GraphEdge */
  GPtrArray *in;
} GraphNode;

typedef struct {
  GraphNode *from, *to;
  isl_map *map;
} GraphEdge;

typedef struct {
  isl_space *parameters; /* those of every node and edge */
  GPtrArray *nodes, *edges;
  unsigned components, groups, depth;
} Graph;

/* `instances`, or NULL, may add statements that the relation lacks. Call outside a budget. */
Graph *graph_new(isl_union_map *relation, isl_union_set *instances);
void graph_free(Graph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Graph, graph_free)

/* Places all statements in one space, and so in one order:
   { S[i, j] -> [component, i, j, 0, ..., index] } */
isl_union_map *graph_position(const Graph *graph);
isl_multi_aff *graph_node_position(const Graph *graph, const GraphNode *node);
/* The pairs of `relation` that go forward in that order. */
isl_union_map *graph_forward(const Graph *graph, isl_union_map *relation);
/* For each element of the domain, the first of its images in that order. */
isl_union_map *graph_first(const Graph *graph, isl_union_map *relation);
