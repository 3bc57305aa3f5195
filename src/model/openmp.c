/* A team of one thread is a valid way to run any OpenMP construct. Where it also leaves what the
   loops would leave without their directives, they are modelled as plain loops. */
#include "model/builder.h"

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
  const char *reducer;
  GHashTable *updates;
} Reduction;

/* Each thread rounds its own part of a floating-point sum, which we could not reproduce. The parts
   show too if the clause joins them by another operator than the loop's. */
static bool shows_partial_result(const Node *node, const void *data) {
  static const char *const reducers[] = {
      [UPDATE_SUM] = "+",   [UPDATE_PRODUCT] = "*", [UPDATE_AND] = "&",
      [UPDATE_OR] = "|",    [UPDATE_XOR] = "^",     [UPDATE_MIN] = "min",
      [UPDATE_MAX] = "max", [UPDATE_NORM] = "max",  [UPDATE_LIBRARY_NORM] = "max"};
  const Reduction *reduction = data;
  Update update = GPOINTER_TO_INT(g_hash_table_lookup(reduction->updates, node));
  return node->kind == NODE_VARIABLE && node->variable == reduction->variable &&
         (update < (node->type->kind == TYPE_INTEGER ? UPDATE_SUM : UPDATE_MIN) ||
          !g_str_equal(reducers[update], reduction->reducer));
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
        variable->storage >= STORAGE_STATIC || node_find(statement, node_defines, variable))
      return false;
  g_autoptr(GHashTable) updates = g_hash_table_new(NULL, NULL);
  node_find(statement, collect_updates, updates);
  for_each (Variable, variable, construct->reductions)
    if (variable->is_address_taken || variable->storage >= STORAGE_STATIC ||
        node_find(statement, shows_partial_result,
                  &(Reduction){variable, construct->reducers->pdata[variable_index], updates}))
      return false;
  return true;
}

typedef struct {
  const OpenmpConstruct *construct;
  const Node *body;
} SharedLoop;

/* A team's variable that outlives an iteration tells which iterations its thread has run. */
static bool carries_value(const Node *node, const void *data) {
  const SharedLoop *loop = data;
  const Variable *variable = node_defined_variable(node);
  return variable && !node_find(loop->body, node_declares, variable) &&
         !g_ptr_array_find(loop->construct->reductions, variable, NULL) &&
         !g_ptr_array_find(loop->construct->privates, variable, NULL) &&
         !g_ptr_array_find(loop->construct->last_privates, variable, NULL) &&
         variable_is_live_after(variable, loop->body);
}

static bool shows_team(const OpenmpConstruct *construct, const Node *statement) {
  if (!construct->is_for)
    return construct->is_parallel && construct->reductions->len;
  for (int d = 1; d < construct->collapse; d++)
    statement = loop_nested_in(statement);
  const Node *body = statement->children[LOOP_BODY];
  return !construct->is_parallel && node_find(body, carries_value, &(SharedLoop){construct, body});
}

static bool sets_lasting_variable(const Node *node, const void *data G_GNUC_UNUSED) {
  const Variable *variable = node_defined_variable(node);
  return variable && variable->storage >= STORAGE_STATIC;
}

bool openmp_hides_globals(const OpenmpConstruct *construct, const Node *statement) {
  const GPtrArray *lists[] = {construct->privates, construct->first_privates,
                              construct->last_privates, construct->reductions};
  for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
    for_each (Variable, variable, lists[i])
      if (variable->storage >= STORAGE_STATIC)
        return true;
  for (int d = 0; d < construct->collapse && statement->kind == NODE_LOOP;
       d++, statement = loop_nested_in(statement))
    if (node_find(statement->children[LOOP_INIT], sets_lasting_variable, NULL))
      return true;
  return false;
}

OpenmpPlace openmp_place_inside(const Source *source, const Node *statement, OpenmpPlace place) {
  g_autoptr(Arena) arena = arena_new();
  OpenmpConstruct construct = source_openmp_before(source, statement, arena);
  if (!(construct.is_parallel || construct.collapse) || construct.has_other_clause ||
      !copies_are_invisible(&construct, statement) || shows_team(&construct, statement))
    return OPENMP_UNMODELLED;
  if (construct.is_parallel)
    return place != OPENMP_OUTSIDE ? OPENMP_UNMODELLED
           : construct.is_for      ? OPENMP_SHARED_LOOP
                                   : OPENMP_TEAM;
  if (construct.is_for)
    return place == OPENMP_TEAM ? OPENMP_SHARED_LOOP : OPENMP_UNMODELLED;
  return place;
}
