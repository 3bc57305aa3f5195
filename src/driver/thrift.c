/* Only a light loop with none inside it is ever left. Memory bounds it, so it can gain no more than
   threads give, and those only when it is very long. */
#include "driver/thrift.h"

#define UNLESS_PROFILED ", and no profile shows that it takes time"

/* How often a place runs, as far as this file shows. */
typedef enum { RUNS_ONCE = 1, RUNS_UNKNOWN, RUNS_OFTEN } Frequency;

struct Thrift {
  Sharer *sharer;
  CallTable *calls;
  GHashTable *frequencies; /* Function -> Frequency */
  bool has_main, has_nests;
  bool is_vectorized;
};

Thrift *thrift_new(Arena *arena, const Source *source, Sharer *sharer, CallTable *calls) {
  Thrift *thrift = arena_make(arena, Thrift);
  *thrift = (Thrift){sharer, calls, .frequencies = arena_table(arena),
                     .is_vectorized = source->dialect.vectorizes};
  for_each (Function, function, source->functions) {
    thrift->has_main |= g_str_equal(function->name, "main");
    thrift->has_nests |= sharer_nest_depth(function->body) > 1;
  }
  return thrift;
}

static const Node *loop_around(const Node *node) {
  do
    node = node->parent;
  while (node && !node_repeats(node));
  return node;
}

static Frequency frequency_at(Thrift *thrift, const Node *place) {
  const Function *function = node_function(place);
  if (loop_around(place) || function->has_labels)
    return RUNS_OFTEN;
  Frequency most = GPOINTER_TO_INT(g_hash_table_lookup(thrift->frequencies, function));
  if (most)
    return most;
  g_hash_table_insert(thrift->frequencies, (void *)function, GINT_TO_POINTER(RUNS_OFTEN));
  const GPtrArray *calls = g_hash_table_lookup(thrift->calls, function);
  most = g_str_equal(function->name, "main") || (calls && (function->is_static || thrift->has_main))
             ? RUNS_ONCE
             : RUNS_UNKNOWN;
  for (guint i = 0; calls && i < calls->len; i++) {
    Frequency frequency = frequency_at(thrift, calls->pdata[i]);
    most = MAX(most, frequency);
  }
  g_hash_table_insert(thrift->frequencies, (void *)function, GINT_TO_POINTER(most));
  return most;
}

static bool has_effects(const Node *node, const void *data G_GNUC_UNUSED) {
  return node->kind == NODE_CALL && node->function->is_library && !node->function->pure &&
         !g_str_has_prefix(node->function->name, "__");
}

/* A function of a library that does little but this loop is there to be called often. */
static bool is_beside_the_work(Thrift *thrift, const Node *loop) {
  const Node *body = node_function(loop)->body;
  Frequency frequency = frequency_at(thrift, loop);
  return frequency == RUNS_ONCE ? thrift->has_nests
                                : frequency == RUNS_UNKNOWN && (sharer_nest_depth(body) > 1 ||
                                                                node_find(body, has_effects, NULL));
}

static bool is_counter_of(const Node *node, const void *data) {
  const Node *loop = data;
  return node->kind == NODE_VARIABLE && loop->kind == NODE_LOOP &&
         (node_find(loop->children[LOOP_CONDITION], node_defines, node->variable) ||
          node_find(loop->children[LOOP_STEP], node_defines, node->variable));
}

static bool is_cell_of_row(const Node *node, const void *loop) {
  return node->kind == NODE_INDEX && node_find(node, is_counter_of, loop) &&
         node_find(node, is_counter_of, loop_around(loop));
}

static bool branches(const Node *node, const void *data G_GNUC_UNUSED) {
  return node->kind == NODE_IF || node->kind == NODE_CONDITIONAL || node->kind == NODE_CALL;
}

/* No matrix has rows long enough for threads. */
static bool walks_plain_row(const Thrift *thrift, const Node *loop) {
  return thrift->is_vectorized && loop_around(loop) && node_find(loop, is_cell_of_row, loop) &&
         !node_find(loop, branches, NULL);
}

const char *thrift_objection(Thrift *thrift, const Node *loop) {
  if (sharer_skims_records(thrift->sharer, loop))
    return "it does little with each struct" UNLESS_PROFILED;
  const char *reason = sharer_nest_depth(loop) > 1 ? NULL
                       : walks_plain_row(thrift, loop)
                           ? "it does little along one row" UNLESS_PROFILED
                       : is_beside_the_work(thrift, loop)
                           ? "it does little, in no loop that repeats it" UNLESS_PROFILED
                           : NULL;
  return reason && sharer_is_light(thrift->sharer, loop) ? reason : NULL;
}
