/* A team of one thread is a valid way to run any OpenMP construct. Where it also leaves what the
   loops would leave without their directives, they are modelled as plain loops. */
#include "frontend/openmp.h"
#include "model/builder.h"

static bool assigns(const Node *node, const void *variable) {
  return node_defined_variable(node) == variable;
}

static bool sets_live_variable(const Node *node, const void *construct) {
  const Variable *variable = node_defined_variable(node);
  return variable && node->kind != NODE_DECLARATION && variable_is_live_after(variable, construct);
}

static bool collect_updates(const Node *node, const void *updates) {
  note_updates(node, (GHashTable *)updates);
  return false;
}

typedef struct {
  const Variable *variable;
  GHashTable *updates;
} Reduction;

/* Each thread rounds its own part of a floating-point sum, which we could not reproduce. */
static bool shows_partial_result(const Node *node, const void *data) {
  const Reduction *reduction = data;
  Update update = GPOINTER_TO_INT(g_hash_table_lookup(reduction->updates, node));
  return node->kind == NODE_VARIABLE && node->variable == reduction->variable &&
         update < (node->type->kind == TYPE_INTEGER ? UPDATE_SUM : UPDATE_MIN);
}

const Node *loop_nested_in(const Node *loop) {
  const Node *body = loop->children[LOOP_BODY];
  while (body->kind == NODE_BLOCK && body->child_count == 1)
    body = body->children[0];
  return body;
}

/* Private copies, the counters among them, leave their originals as they were. */
static bool copies_are_invisible(const OpenmpConstruct *construct, const Node *statement) {
  const Node *loop = statement;
  for (int d = 0; d < construct->collapse; d++, loop = loop_nested_in(loop))
    if (loop->kind != NODE_LOOP ||
        node_find(loop->children[LOOP_INIT], sets_live_variable, statement))
      return false;
  for_each (Variable, variable, construct->privates)
    if (variable_is_live_after(variable, statement))
      return false;
  for_each (Variable, variable, construct->first_privates)
    if (variable->type->kind >= TYPE_ARRAY || variable->is_address_taken ||
        variable->storage >= STORAGE_STATIC || node_find(statement, assigns, variable))
      return false;
  g_autoptr(GHashTable) updates = g_hash_table_new(NULL, NULL);
  node_find(statement, collect_updates, updates);
  for_each (Variable, variable, construct->reductions)
    if (variable->is_address_taken || variable->storage >= STORAGE_STATIC ||
        node_find(statement, shows_partial_result, &(Reduction){variable, updates}))
      return false;
  return true;
}

OpenmpPlace openmp_place_inside(const Source *source, const Node *statement, OpenmpPlace place) {
  g_autoptr(Arena) arena = arena_new();
  OpenmpConstruct construct = source_openmp_before(source, statement, arena);
  if (!(construct.is_parallel || construct.collapse) || construct.has_other_clause ||
      !copies_are_invisible(&construct, statement))
    return OPENMP_UNMODELLED;
  if (construct.is_parallel)
    return place != OPENMP_OUTSIDE ? OPENMP_UNMODELLED
           : construct.is_for      ? OPENMP_SHARED_LOOP
                                   : OPENMP_TEAM;
  if (construct.is_for)
    return place == OPENMP_TEAM ? OPENMP_SHARED_LOOP : OPENMP_UNMODELLED;
  return place;
}
