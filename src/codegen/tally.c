/* Trips are worked out on entry, from the heads of the loops, so nothing is added inside them. The
   counter of an outer loop stands at the middle of its range. Only what cannot fault is read. */
#include "codegen/tally.h"

#include "frontend/counting.h"
#include "frontend/print.h"

enum { LONGEST_TEXT = 600 };

typedef struct {
  Arena *arena;
  const Node *first, *last;
  GHashTable *middles; /* the counter of an enclosing loop -> C for its middle value */
  GString *loops;
  int count;
} Counter;

guint64 tally_key(const Source *source, const Node *first) {
  Location at = source_locate(source, first);
  g_autofree char *name = g_path_get_basename(at.path);
  g_autofree char *place = g_strdup_printf("%s %s", name, node_function(first)->name);
  return (guint64)(g_str_hash(place) % G_MAXINT32 + 1) << 32 | (at.line << 10 | at.column % 1024);
}

static bool is_fixed(const Counter *counter, const Variable *variable) {
  for (int i = counter->first->position; i <= counter->last->position; i++)
    if (node_find(counter->first->parent->children[i], node_defines, variable))
      return false;
  return variable->offset < counter->first->start;
}

/* The head of the first loop is read whatever happens. */
static bool is_surely_read(const Counter *counter, const Node *node) {
  Counting head;
  return loop_counting(counter->first, &head) &&
         !node_find(counter->first->children[LOOP_CONDITION], node_guards, NULL) &&
         !node_find(head.start, node_guards, NULL) &&
         (node_find(head.start, node_is_like, node) || node_find(head.bound, node_is_like, node));
}

static bool varies(const Node *node, const void *counter) {
  return (node->kind == NODE_VARIABLE && !is_fixed(counter, node->variable)) ||
         node->kind == NODE_CALL || node->kind == NODE_OPAQUE || node->kind == NODE_ASSIGN ||
         node->kind == NODE_INCREMENT || (node->type && node->type->is_volatile);
}

static bool is_readable(const Counter *counter, const Node *place) {
  gint64 index;
  if (place->kind == NODE_VARIABLE)
    return true;
  const Node *base = place->child_count ? node_without_implicit_casts(place->children[0]) : place;
  if (place->kind == NODE_MEMBER)
    return is_readable(counter, base);
  if (place->kind == NODE_INDEX && base->type->kind == TYPE_ARRAY &&
      node_integer_value(place->children[1], &index) && index >= 0 && index < base->type->length)
    return is_readable(counter, base);
  return is_surely_read(counter, place);
}

/* C of type long; or NULL. Its arithmetic wraps. */
static const char *value_text(const Counter *counter, const Node *node) {
  gint64 constant;
  if (node_integer_value(node, &constant))
    return constant == (int)constant ? arena_printf(counter->arena, "(%ldL)", (long)constant)
                                     : NULL;
  if (node->type->kind != TYPE_INTEGER)
    return NULL;
  if (node->kind == NODE_CAST)
    return value_text(counter, node->children[0]);
  if (node->kind == NODE_VARIABLE && g_hash_table_contains(counter->middles, node->variable))
    return g_hash_table_lookup(counter->middles, node->variable);
  if (node->kind == NODE_BINARY) {
    const char *left = value_text(counter, node->children[0]);
    const char *right = left ? value_text(counter, node->children[1]) : NULL;
    bool wraps = node->op == OP_ADD || node->op == OP_SUBTRACT || node->op == OP_MULTIPLY;
    bool divides =
        node->op == OP_DIVIDE && node_integer_value(node->children[1], &constant) && constant > 0;
    return right && (wraps || divides) && strlen(left) + strlen(right) < LONGEST_TEXT
               ? arena_printf(counter->arena, "(long)(%s%s %s %s)", wraps ? "(unsigned long)" : "",
                              left, operator_spelling(node->op), right)
               : NULL;
  }
  bool is_place = node->kind == NODE_VARIABLE || node->kind == NODE_MEMBER ||
                  node->kind == NODE_INDEX || node->kind == NODE_DEREFERENCE;
  if (!is_place || node_find(node, varies, counter) || !is_readable(counter, node))
    return NULL;
  g_autofree char *text = operand_text(node, NULL, NULL);
  return arena_printf(counter->arena, "(long)%s", text);
}

/* `outer` is 1 + the index of the loop round the node, or 0. */
static void count_loops(Counter *counter, const Node *node, int outer) {
  if (!node)
    return;
  Counting head;
  const char *start = NULL, *bound = NULL;
  if (node_repeats(node)) {
    if (loop_counting(node, &head) && (start = value_text(counter, head.start)))
      bound = value_text(counter, head.bound);
    g_string_append_printf(counter->loops, ", %d, ", outer);
    outer = ++counter->count;
    if (bound)
      g_string_append_printf(counter->loops, "(long)((unsigned long)%s - %s + %ld) / %ld",
                             head.step > 0 ? bound : start, head.step > 0 ? start : bound,
                             ABS(head.step) - !head.is_inclusive, ABS(head.step));
    else
      g_string_append_c(counter->loops, '0');
  }
  if (bound && strlen(start) + strlen(bound) < LONGEST_TEXT)
    g_hash_table_insert(
        counter->middles, (void *)head.counter,
        (char *)arena_printf(counter->arena, "((long)((unsigned long)%s + %s) / 2)", start, bound));
  for (int i = 0; i < node->child_count; i++)
    count_loops(counter, node->children[i], outer);
  if (bound)
    g_hash_table_remove(counter->middles, head.counter);
}

void write_tally_opening(Writer *writer, const Source *source, const Node *first,
                         const Node *last) {
  if (!source->is_preprocessed)
    return;
  g_autoptr(Arena) arena = arena_new();
  g_autoptr(GString) loops = g_string_new(NULL);
  Counter counter = {arena, first, last, arena_table(arena), loops, 0};
  for (int i = first->position; i <= last->position; i++)
    count_loops(&counter, first->parent->children[i], 0);
  writer_line(writer, "LW_TALLY(%#" G_GINT64_MODIFIER "xUL, %d%s);", tally_key(source, first),
              counter.count, loops->len ? loops->str : ", 0");
}

const char *tally_test(Arena *arena, const Source *source, Ending ending, const char *test) {
  return source->is_preprocessed ? arena_printf(arena, "LW_PASSES(%d, %s)", ending, test) : test;
}
