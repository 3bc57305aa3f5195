#include "driver/small_calls.h"
#include "frontend/counting.h"
#include <math.h>

enum { MOST_ITERATIONS = 512, MOST_TRIPS = 32, MOST_CALLERS = 4 };

typedef struct {
  Arena *arena;
  CallTable *calls;
} Census;

static bool note_call(const Node *node, const void *data) {
  const Census *census = data;
  if (node->kind != NODE_CALL || !node->function->body)
    return false;
  if (!g_hash_table_contains(census->calls, node->function))
    g_hash_table_insert(census->calls, node->function, arena_list(census->arena));
  g_ptr_array_add(g_hash_table_lookup(census->calls, node->function), (void *)node);
  return false;
}

CallTable *calls_find(Arena *arena, const Source *source) {
  Census census = {arena, arena_table(arena)};
  for_each (Function, function, source->functions)
    node_find(function->body, note_call, &census);
  return census.calls;
}

typedef struct {
  const Node *call;
  bool uses_argument;
} CallSite;

/* Roughly how large an integer is in this call; infinite unless constants tell. */
static double magnitude(CallSite *site, const Node *node) {
  gint64 value;
  guint index;
  if (node_integer_value(node, &value))
    return fabs((double)value);
  if (node->kind == NODE_CAST)
    return magnitude(site, node->children[0]);
  if (node->kind == NODE_BINARY && node->op <= OP_SUBTRACT) {
    double a = magnitude(site, node->children[0]), b = magnitude(site, node->children[1]);
    return node->op == OP_MULTIPLY ? a * b : node->op == OP_ADD ? a + b : MAX(a, b);
  }
  if (node->kind != NODE_VARIABLE)
    return INFINITY;
  const Node *call = site->call;
  if (g_ptr_array_find(call->function->parameters, node->variable, &index)) {
    site->uses_argument = true;
    return (int)index < call->child_count && node_integer_value(call->children[index], &value)
               ? fabs((double)value)
               : INFINITY;
  }
  Counting head;
  for (const Node *part = node; part->parent; part = part->parent)
    if (part->parent->kind == NODE_LOOP && part->position == LOOP_BODY &&
        loop_counting(part->parent, &head) && head.counter == node->variable)
      return magnitude(site, head.step > 0 ? head.bound : head.start);
  return INFINITY;
}

static bool may_be_slow(const Node *node, const void *data G_GNUC_UNUSED) {
  return node->kind == NODE_CALL ? !node->function->pure : node_repeats(node);
}

/* Of the deepest loop at or under `node`. */
static double most_iterations(CallSite *site, const Node *node) {
  if (!node)
    return 1;
  if (node->kind == NODE_CALL && !node->function->pure &&
      (!node->function->body || node_find(node->function->body, may_be_slow, NULL)))
    return INFINITY;
  double most = 1;
  for (int i = 0; i < node->child_count; i++)
    most = fmax(most, most_iterations(site, node->children[i]));
  Counting head;
  if (!node_repeats(node))
    return most;
  return loop_counting(node, &head)
             ? most * fmax(1, fmax(magnitude(site, head.start), magnitude(site, head.bound)))
             : INFINITY;
}

static bool is_repeated(CallTable *calls, const Node *call, int depth) {
  for (const Node *node = call; node; node = node->parent)
    if (node_repeats(node))
      return true;
  const GPtrArray *outer = g_hash_table_lookup(calls, node_function(call));
  for (guint i = 0; outer && depth < MOST_CALLERS && i < outer->len; i++)
    if (is_repeated(calls, outer->pdata[i], depth + 1))
      return true;
  return false;
}

const Node *small_call_of(CallTable *calls, const Node *loop) {
  const Function *function = node_function(loop);
  const GPtrArray *own = g_hash_table_lookup(calls, function);
  if (!own || loop->usual_trips > MOST_TRIPS)
    return NULL;
  for_each (Node, call, own) {
    CallSite site = {call, false};
    if (most_iterations(&site, loop) <= MOST_ITERATIONS && site.uses_argument &&
        is_repeated(calls, call, 0))
      return call;
  }
  return NULL;
}
