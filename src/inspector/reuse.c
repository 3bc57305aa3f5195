/* Whether the levels of a sweep stay valid from one iteration of an enclosing loop to the next:
   they do if nothing in that loop can change what the inspector read. The sweep's own writes are
   tested at run time. Others must differ from the indexes in type, or be to another declared
   object. */
#include "inspector/sweep.h"

#include <string.h>

typedef struct {
  Sweep *sweep;
  const Node *loop;
  GPtrArray *overwrites;
  GHashTable *callees;
  bool is_in_callee;
} Reuse;

static bool is_in_union(const Node *place) {
  for (; place != place_whole(place); place = place->children[0])
    if (place->children[0]->type->is_union)
      return true;
  return false;
}

static bool types_may_alias(const Type *a, const Type *b) {
  if (a->kind > TYPE_POINTER || b->kind > TYPE_POINTER || a->bytes == 1 || b->bytes == 1)
    return true;
  bool are_floating = (a->kind == TYPE_FLOATING || a->kind == TYPE_COMPLEX) &&
                      (b->kind == TYPE_FLOATING || b->kind == TYPE_COMPLEX);
  return are_floating || (a->kind == b->kind && a->bytes == b->bytes);
}

static bool may_change_load(const Reuse *reuse, const Node *target, const Node *load) {
  const Node *written = place_whole(target), *read = place_whole(load);
  if (written->kind == NODE_VARIABLE && read->kind == NODE_VARIABLE &&
      !written->variable->may_be_alias && !read->variable->may_be_alias)
    return written->variable == read->variable;
  if (!reuse->sweep->source->dialect.strict_aliasing || is_in_union(target) ||
      types_may_alias(target->type, load->type))
    return true;
  reuse->sweep->relies_on_types = true;
  return false;
}

static bool may_change_input(const Reuse *reuse, const Node *target) {
  const Sweep *sweep = reuse->sweep;
  const Variable *variable = place_whole(target)->variable;
  if (variable && variable->storage < STORAGE_STATIC && reuse->is_in_callee)
    return false;
  if (variable && g_hash_table_contains(sweep->needed, variable))
    return !sweep_owns(sweep, variable);
  if (variable && variable->storage < STORAGE_STATIC && !variable->is_address_taken &&
      variable->type->kind <= TYPE_POINTER)
    return false;
  for_each (Node, load, sweep->loads)
    if (may_change_load(reuse, target, load))
      return true;
  return false;
}

/* printf can store through a pointer, by %n. */
static bool only_prints(const Node *call) {
  for (int i = 0; i < call->child_count; i++) {
    const Type *type = call->children[i]->type;
    if (type_is_indexable(type) && type->element->kind == TYPE_INTEGER &&
        type->element->is_portable)
      return false;
  }
  return call_matches(call, "f?printf|f?puts|putchar|fflush|clock|omp_get_wtime|exit|abort");
}

/* A call of memcpy or its like whose target can be tested in a statement before it. */
static bool is_testable_overwrite(const Reuse *reuse, const Node *call) {
  const Source *source = reuse->sweep->source;
  return call_matches(call, "mem(cpy|move|set)") && call->child_count == 3 &&
         !reuse->is_in_callee && call->parent->kind == NODE_BLOCK &&
         source_is_separable(source, call, call) &&
         g_str_has_prefix(source->text + call->start, "mem") &&
         can_be_repeated(call->children[0]) && can_be_repeated(call->children[2]) &&
         call->children[0]->end < call->children[1]->start &&
         call->children[1]->end < call->children[2]->start;
}

static bool disturbs(const Node *node, const void *data);

static bool call_disturbs(const Reuse *reuse, const Node *call) {
  const Function *callee = call->function;
  if (callee->is_library && is_testable_overwrite(reuse, call)) {
    g_ptr_array_add(reuse->overwrites, (void *)call);
    return false;
  }
  if (callee->is_library)
    return !call_is_pure(reuse->sweep->source, call, true) && !only_prints(call);
  Reuse inside = *reuse;
  inside.is_in_callee = true;
  return !callee->body || callee->is_imported || function_doubt(reuse->sweep->source, callee) ||
         (g_hash_table_add(reuse->callees, (void *)callee) &&
          node_find(callee->body, disturbs, &inside));
}

/* The lengths of its arrays and a `cleanup` attribute are code too. */
static bool declaration_disturbs(const Reuse *reuse, const Variable *variable) {
  if (type_is_indexable(variable->type) && !variable->type->spelling && !variable->lengths)
    return true;
  for (guint i = 0; variable->lengths && i < variable->lengths->len; i++)
    if (node_find(variable->lengths->pdata[i], disturbs, reuse))
      return true;
  return variable->may_be_alias || (g_hash_table_contains(reuse->sweep->named, variable) &&
                                    !sweep_owns(reuse->sweep, variable));
}

static bool disturbs(const Node *node, const void *data) {
  const Reuse *reuse = data;
  const Sweep *sweep = reuse->sweep;
  if (!reuse->is_in_callee && node_is_within(node, sweep->loop))
    return false;
  switch (node->kind) {
  case NODE_ASSIGN:
  case NODE_INCREMENT:
    return may_change_input(reuse, node->children[0]);
  case NODE_DECLARATION:
    return declaration_disturbs(reuse, node->variable);
  case NODE_CALL:
    return call_disturbs(reuse, node);
  case NODE_OPAQUE:
    return node->construct != CONSTRUCT_STRING && node->construct != CONSTRUCT_SIZE;
  case NODE_LABEL:
    return true;
  case NODE_CASE: /* its switch may be outside, and jump past the levels' declaration */
    while (node != reuse->loop && node->kind != NODE_SWITCH)
      node = node->parent;
    return node == reuse->loop;
  default:
    return is_place(node) && node->type->is_volatile; /* it may wait for another thread */
  }
}

static bool can_be_wrapped(const Sweep *sweep, const Node *loop) {
  const Source *source = sweep->source;
  Pins pins = pins_new(sweep->arena);
  return source_pragma_before(source, loop) == PRAGMA_NONE &&
         source_is_separable(source, loop, loop) && !source_pin(source, loop, loop, &pins);
}

const Node *sweep_time_loop(Sweep *sweep, GPtrArray *overwrites) {
  const Node *best = sweep->loop;
  for (const Node *node = best->parent; node; node = node->parent) {
    if (!node_repeats(node))
      continue;
    Reuse reuse = {sweep, node, arena_list(sweep->arena), arena_table(sweep->arena), false};
    if (node_find(node, disturbs, &reuse) || !can_be_wrapped(sweep, node))
      break;
    best = node;
    g_ptr_array_set_size(overwrites, 0);
    g_ptr_array_extend(overwrites, reuse.overwrites, NULL, NULL);
  }
  return best;
}
