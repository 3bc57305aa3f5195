/* These are estimates for a picture; nothing is decided by them. */
#include "launcher/record_work.h"

#include "frontend/counting.h"

#include <math.h>

enum { DEEPEST_CALL = 6, MOST_NODES = 100000, MOST_LOOPS = 64 };

static bool is_operation(const Node *node) {
  if (!node->type || (node->type->kind != TYPE_FLOATING && node->type->kind != TYPE_COMPLEX))
    return false;
  return node->kind == NODE_CALL || ((node->kind == NODE_BINARY || node->kind == NODE_ASSIGN) &&
                                     node->op >= OP_MULTIPLY && node->op <= OP_SUBTRACT);
}

static double constant_trips(const Node *loop) {
  Counting head;
  gint64 start, bound;
  return loop_counting(loop, &head) && node_integer_value(head.start, &start) &&
                 node_integer_value(head.bound, &bound)
             ? counting_trips(&head, (double)start, (double)bound)
             : NAN;
}

static double operations_in(const Node *node, int calls, int *budget) {
  if (!node || (!calls && node_repeats(node)))
    return 0;
  if (--*budget < 0 || calls > DEEPEST_CALL)
    return NAN;
  double count = is_operation(node);
  if (node->kind == NODE_CALL && !node->function->is_library)
    count = node->function->body ? operations_in(node->function->body, calls + 1, budget) : NAN;
  for (int i = 0; i < node->child_count; i++)
    count += operations_in(node->children[i], calls, budget);
  return node_repeats(node) && count ? count * constant_trips(node) : count;
}

double loop_operations(const Node *loop) {
  double count = 0;
  int budget = MOST_NODES;
  for (int i = 0; i < loop->child_count; i++)
    count += operations_in(loop->children[i], 0, &budget);
  return isnan(count) ? -1 : count;
}

typedef struct {
  GHashTable *moves; /* Variable -> a bit for each loop along which it changes */
  json_t *arrays;    /* by name */
  guint start;
  int loop_count;
} Survey;

static guint64 moves_of(const Survey *survey, const Node *node) {
  guint64 loops = node && node->kind == NODE_VARIABLE
                      ? GPOINTER_TO_SIZE(g_hash_table_lookup(survey->moves, node->variable))
                      : 0;
  for (int i = 0; node && i < node->child_count; i++)
    loops |= moves_of(survey, node->children[i]);
  return loops;
}

/* Such as "s.x.": the variable and the members on the way to a cell. */
static const Variable *append_root(GString *name, const Node *place) {
  if (place->kind == NODE_VARIABLE) {
    g_string_append(name, place->variable->name);
    return place->variable;
  }
  const Variable *root = place->child_count ? append_root(name, place->children[0]) : NULL;
  if (place->kind == NODE_MEMBER)
    g_string_append_printf(name, ".%s", place->text);
  return root;
}

static void note_access(Survey *survey, const Node *place, guint64 around) {
  guint64 loops = moves_of(survey, place) & around;
  g_autoptr(GString) name = g_string_new(NULL);
  const Variable *root = append_root(name, place);
  json_t *indexes = json_array();
  for (int loop = 0; loop < MOST_LOOPS; loop++)
    if (loops >> loop & 1)
      json_array_append_new(indexes, json_integer(loop));
  g_autoptr(json_t) array =
      json_pack("{si so}", "bytes", (int)place->type->bytes, "loops", indexes);
  bool is_own =
      root && root->owner && root->offset >= survey->start && root->type->kind != TYPE_POINTER;
  if (!is_own &&
      json_array_size(indexes) >
          json_array_size(json_object_get(json_object_get(survey->arrays, name->str), "loops")))
    json_object_set_nocheck(survey->arrays, name->str, array);
}

/* `around` has a bit for each enclosing loop, and `inner` for the last of them. */
static void survey_node(Survey *survey, const Node *node, guint64 around, guint64 inner) {
  if (!node)
    return;
  Counting head = {0};
  if (node_repeats(node)) {
    inner = survey->loop_count < MOST_LOOPS ? (guint64)1 << survey->loop_count : 0;
    around |= inner;
    survey->loop_count++;
    if (loop_counting(node, &head)) /* rows that start apart, as in a sparse matrix */
      g_hash_table_insert(
          survey->moves, (void *)head.counter,
          GSIZE_TO_POINTER(inner | (moves_of(survey, head.start) & moves_of(survey, head.bound))));
  }
  Variable *defined = node_defined_variable(node);
  bool steps = node->kind == NODE_INCREMENT || node->op != OP_NONE;
  if (defined)
    g_hash_table_insert(
        survey->moves, defined,
        GSIZE_TO_POINTER(steps ? around : moves_of(survey, node->children[node->child_count - 1])));
  if ((node->kind == NODE_INDEX || node->kind == NODE_MEMBER || node->kind == NODE_DEREFERENCE) &&
      (type_is_arithmetic(node->type) ||
       (node->type->kind == TYPE_RECORD && node->parent->kind != NODE_MEMBER)))
    note_access(survey, node, around);
  for (int i = head.counter ? LOOP_BODY : 0; i < node->child_count; i++)
    survey_node(survey, node->children[i], around, inner);
}

json_t *statements_arrays(const Node *first, const Node *last) {
  g_autoptr(GHashTable) moves = g_hash_table_new(NULL, NULL);
  g_autoptr(json_t) arrays = json_object();
  Survey survey = {moves, arrays, first->start, 0};
  for (int i = first->position; i <= last->position; i++)
    survey_node(&survey, first->parent->children[i], 0, 0);
  json_t *list = json_array(), *array;
  const char *name;
  json_object_foreach(arrays, name, array) json_array_append(list, array);
  return list;
}
