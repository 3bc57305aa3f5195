/* Where an argument is a constant on one path, as after a clamp or in each copy of an unrolled
   loop, a compiler may compute that path's result itself, and round it otherwise than the library.
   Whether it does depends on the shape of the loop, so the new one starts only if the two agree. */
#include "body/passes.h"
#include "frontend/counting.h"
#include "model/rounding.h"

enum { MOST_CONSTANTS = 256, DEEPEST = 8 };

typedef struct {
  Body *body;
  const Stmt *stmt;     /* the one in hand */
  GPtrArray *tested;    /* Node */
  GHashTable *counters; /* Local -> its constant in one copy of an unrolled loop */
} Survey;

static bool is_counter(const Local *local) {
  for_each (Stmt, definition, local->definitions)
    if (local->variable.type->kind != TYPE_FLOATING && stmt_reads(definition, local))
      return true;
  return false;
}

static GPtrArray *constants_of(const Survey *survey, Node *node, int depth);

static void add_constants(GPtrArray *all, const GPtrArray *more) {
  for_each (Node, constant, more)
    if (all->len <= MOST_CONSTANTS &&
        !g_ptr_array_find_with_equal_func(all, constant, nodes_are_equal, NULL))
      g_ptr_array_add(all, constant);
}

/* The operation on each choice of constants for its operands, from the one at `first` on. */
static GPtrArray *combinations(const Survey *survey, Node *node, int first, int depth) {
  Body *body = survey->body;
  GPtrArray *all = arena_list(body->arena);
  if (first == node->child_count) {
    g_ptr_array_add(all, node);
    return all;
  }
  GPtrArray *own = constants_of(survey, node->children[first], depth);
  GPtrArray *rest = own->len ? combinations(survey, node, first + 1, depth) : own;
  for_each (Node, partial, rest)
    for_each (Node, constant, own) {
      Node *whole = make_node(body, node->kind, node->type, node->child_count, partial->children);
      whole->op = node->op;
      whole->function = node->function;
      whole->children[first] = constant;
      if (all->len <= MOST_CONSTANTS)
        g_ptr_array_add(all, whole);
    }
  return all;
}

static bool is_changeable(const Node *node, const void *data G_GNUC_UNUSED) {
  return node->kind == NODE_VARIABLE && !type_is_constant(node->type) &&
         !(node_local(node) && node_local(node)->table);
}

/* Whether the compiler may know all that the object holds. */
static bool is_table(Body *body, const Object *object) {
  if (object->variable)
    return variable_is_table(object->variable);
  for_each (Stmt, stmt, body->statements)
    if (object->is_private && stmt->target && node_is_memory(stmt->target) &&
        cell_object(body, stmt->target) == object && node_find(stmt->value, is_changeable, NULL))
      return false;
  return object->is_private;
}

/* A cell of a table, at a place that unrolling makes constant. */
static bool is_known_entry(const Survey *survey, Node *cell, int depth) {
  if (!g_hash_table_size(survey->counters) ||
      !is_table(survey->body, cell_object(survey->body, cell)))
    return false;
  for (; cell->child_count; cell = cell->children[0])
    if (cell->kind == NODE_INDEX && !constants_of(survey, cell->children[1], depth)->len)
      return false;
  return true;
}

/* The expressions that it may equal on some path, and whose values the compiler may know. */
static GPtrArray *constants_of(const Survey *survey, Node *node, int depth) {
  Body *body = survey->body;
  GPtrArray *all = arena_list(body->arena);
  const Local *local = node_scalar(node);
  if (g_hash_table_contains(survey->counters, local)) {
    g_ptr_array_add(all, g_hash_table_lookup(survey->counters, local));
  } else if (local) {
    if (local->outer && !local->definitions->len &&
        variable_may_be_constant(body->source, node_function(body->origin), local->outer))
      g_ptr_array_add(all, node);
    for_each (Stmt, definition, local->definitions)
      if (depth < DEEPEST && !is_counter(local) && definition->value &&
          !stmt_reads(definition, local))
        add_constants(all, constants_of(survey, definition->value, depth + 1));
  } else if (node->kind == NODE_CONDITIONAL) {
    add_constants(all, constants_of(survey, node->children[1], depth));
    add_constants(all, constants_of(survey, node->children[2], depth));
  } else if (node_is_memory(node)) {
    if (type_is_arithmetic(node->type) && ((node->kind == NODE_VARIABLE && node->type->is_const) ||
                                           is_known_entry(survey, node, depth)))
      g_ptr_array_add(all, node);
  } else if (type_is_arithmetic(node->type)) {
    return combinations(survey, node, 0, depth);
  }
  return all;
}

static bool is_local(const Node *node, const void *data G_GNUC_UNUSED) { return node_local(node); }

/* The table may not exist yet, and the path that reads this entry may never be taken. */
static bool is_entry(const Node *node, const void *data G_GNUC_UNUSED) {
  return node->kind != NODE_VARIABLE && node_is_memory(node);
}

/* It would fault here, even on a path that is never taken. */
static bool divides_by_unknown(const Node *node, const void *data G_GNUC_UNUSED) {
  gint64 divisor;
  return (node->op == OP_DIVIDE || node->op == OP_REMAINDER) && node->type->kind <= TYPE_BOOL &&
         !(node_integer(node->children[1], &divisor) && divisor > 0);
}

static bool has_paths(const Node *node, int depth) {
  const Local *local = node_scalar(node);
  const Stmt *definition = local ? local_definition(local) : NULL;
  if (definition)
    return definition->value && depth < DEEPEST && has_paths(definition->value, depth + 1);
  bool has = local ? local->definitions->len : node->kind == NODE_CONDITIONAL;
  for (int i = 0; i < node->child_count && !has; i++)
    has = has_paths(node->children[i], depth);
  return has;
}

/* What a compiler makes of a call whose arguments we know only at run time; or NULL. */
static Node *rounded_correctly(Body *body, const Node *call) {
  const char *name = call->function->name;
  /* clang has no built-in j0l, y1l or exp10l. */
  if (call->type->kind != TYPE_FLOATING || call->type->bytes > 8 ||
      g_regex_match_simple("^(__|[jy][01]|exp10)", name, 0, 0))
    return NULL;
  const char *longer = arena_printf(body->arena, "__builtin_%.*sl",
                                    (int)strlen(name) - (call->type->bytes == 4), name);
  return make_plain_call(body, longer, call->type, call->child_count, call->children);
}

static void test_call(Body *body, const Node *at, Node *call) {
  Node *known = node_find(call, is_local, NULL) ? rounded_correctly(body, call) : call;
  if (!known || node_find(call, divides_by_unknown, NULL) || node_find(call, is_entry, NULL)) {
    obstruct_by_constant(body, at);
    return;
  }
  Node **arguments = g_newa(Node *, call->child_count);
  for (int i = 0; i < call->child_count; i++)
    arguments[i] = make_hidden(body, call->children[i]);
  Node *both[] = {known, node_with_children(body, call, arguments)};
  g_ptr_array_add(body->surprises,
                  make_plain_call(body, "LW_FOLDS_OTHERWISE", integer_type(4, true), 2, both));
}

/* Tests each choice of constants for its arguments. Returns whether there is one. */
static bool test_constants(const Survey *survey, const Node *node) {
  GPtrArray *calls = combinations(survey, (Node *)node, 0, 0);
  if (calls->len > MOST_CONSTANTS)
    obstruct_by_constant(survey->body, node);
  for_each (Node, call, calls)
    if (!g_ptr_array_find_with_equal_func(survey->tested, call, nodes_are_equal, NULL)) {
      g_ptr_array_add(survey->tested, call);
      test_call(survey->body, node, call);
    }
  return calls->len;
}

typedef struct {
  const Local *counter;
  GHashTable *seen; /* Local */
} Descent;

static bool leads_to_counter(const Node *node, const void *data) {
  const Descent *descent = data;
  Local *local = node_scalar(node);
  if (!local || local == descent->counter || !g_hash_table_add(descent->seen, local))
    return local == descent->counter;
  for_each (Stmt, definition, local->definitions)
    if (node_find(definition->value, leads_to_counter, descent))
      return true;
  return false;
}

static bool comes_from(const Node *node, const Local *counter) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  return node_find(node, leads_to_counter, &(Descent){counter, seen});
}

/* The same in each copy of the short loops from `loop` outwards, of which there are `copies` so
   far. */
static bool test_copies(const Survey *survey, const Node *call, const Stmt *loop, long copies) {
  if (!loop)
    return (copies > 1 || call->value == MAY_BE_KNOWN || has_paths(call, 0)) &&
           test_constants(survey, call);
  Counting head;
  gint64 start;
  long trips = loop->kind == STMT_LOOP && loop->value && loop->value->child_count == 2
                   ? loop_unrolled_trips(loop->origin, &head, &start)
                   : 0;
  Local *counter = trips ? node_scalar(node_without_casts(loop->value->children[0])) : NULL;
  if (!counter || trips * copies > MOST_CONSTANTS || !comes_from(call, counter))
    return test_copies(survey, call, loop->parent, copies);
  bool is_known = true;
  for (long i = 0; i < trips && is_known; i++) {
    g_hash_table_insert(survey->counters, counter,
                        make_integer(survey->body, counter->variable.type, start + i * head.step));
    is_known = test_copies(survey, call, loop->parent, trips * copies);
  }
  g_hash_table_remove(survey->counters, counter);
  return is_known;
}

static bool check_call(const Node *node, const void *data) {
  const Survey *survey = data;
  if (!call_may_be_rounded(node))
    return false;
  if (node_means(node, MEANS_POWER) && has_paths(node->children[1], 0)) {
    GPtrArray *exponents = constants_of(survey, node->children[1], 0);
    for_each (Node, exponent, exponents)
      if (!power_is_left_to_library(exponent))
        obstruct_by_constant(survey->body, node);
  }
  if (!test_copies(survey, node, survey->stmt->parent, 1) && node->value == MAY_BE_KNOWN)
    obstruct_by_constant(survey->body, node);
  return false;
}

void body_check_paths(Body *body) {
  Survey survey = {body, NULL, arena_list(body->arena), arena_table(body->arena)};
  const Node *call = unrolled_call_in(body->source, body->origin);
  if (call)
    body_obstruct(body, call, UNROLLED_CALL, call->function->name);
  for_each (Stmt, stmt, body->statements) {
    survey.stmt = stmt;
    /* No test would help: beside new loops, even the one as written may be unrolled otherwise. */
    if (stmt->kind == STMT_LOOP && loop_may_fold_calls(body->source, stmt->origin))
      body_obstruct(
          body, stmt->origin,
          "the compiler may unroll a loop in it, and then round its mathematics otherwise");
    node_find(stmt->value, check_call, &survey);
    node_find(stmt->target, check_call, &survey);
  }
}
