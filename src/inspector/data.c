/* What a sweep's data is: private or shared, and known to the inspector or not. The inspector knows
   the counters and all that the sweep does not write, and what follows from those alone. */
#include "inspector/sweep.h"

#include <string.h>

enum { MAX_POINTER_HOPS = 8 };

bool is_place(const Node *node) {
  return node->kind >= NODE_VARIABLE && node->kind <= NODE_DEREFERENCE;
}

const Node *place_whole(const Node *place) {
  while (place->kind == NODE_MEMBER ||
         (is_place(place) && place->child_count && place->children[0]->type->kind == TYPE_ARRAY))
    place = place->children[0];
  return place;
}

static bool is_declared_in(const Variable *variable, const Node *node) {
  return variable->owner && variable->offset >= node->start && variable->offset < node->end;
}

bool sweep_owns(const Sweep *sweep, const Variable *variable) {
  if (variable == sweep->headers[0].counter || variable == sweep->headers[1].counter ||
      (variable->storage < STORAGE_STATIC && is_declared_in(variable, sweep->loop)))
    return true;
  return variable->type->kind <= TYPE_POINTER && node_find(sweep->body, node_defines, variable) &&
         !variable_is_live_after(variable, sweep->body);
}

/* A local scalar whose address is never taken can change only by its name. */
bool is_shared_memory(const Sweep *sweep, const Node *place) {
  const Node *whole = place_whole(place);
  if (whole->kind != NODE_VARIABLE)
    return is_place(whole);
  const Variable *variable = whole->variable;
  bool is_aggregate = variable->type->kind == TYPE_ARRAY || variable->type->kind == TYPE_RECORD;
  return (variable->storage >= STORAGE_STATIC || variable->is_address_taken ||
          (is_aggregate && !variable->is_register)) &&
         !sweep_owns(sweep, variable);
}

/* A private pointer goes by the name of what it is set from. */
static const char *array_name(const Sweep *sweep, const Node *node, int hops) {
  if (node->kind == NODE_VARIABLE) {
    const Node *setting = node_find(sweep->body, node_defines, node->variable);
    const Node *value = setting ? setting->children[setting->child_count - 1] : NULL;
    return value && node->type->kind == TYPE_POINTER && hops < MAX_POINTER_HOPS
               ? array_name(sweep, value, hops + 1)
               : node->variable->name;
  }
  if (node->child_count == 0)
    return "memory";
  bool is_second = node->kind == NODE_CONDITIONAL ||
                   (node->kind == NODE_BINARY && !type_is_indexable(node->children[0]->type));
  const char *name = array_name(sweep, node->children[is_second], hops);
  return node->kind == NODE_MEMBER ? TEXT(sweep, "%s.%s", name, node->text) : name;
}

static const Node *last_member(const Node *place) {
  while (place->kind != NODE_MEMBER && place != place_whole(place))
    place = place->children[0];
  return place->kind == NODE_MEMBER ? place : NULL;
}

static bool is_same_member(const Node *a, const Node *b) {
  return a && b ? a->text == b->text && type_equal(a->children[0]->type, b->children[0]->type)
                : a == b;
}

guint sweep_array(Sweep *sweep, const Node *place) {
  const char *name = array_name(sweep, place, 0);
  for_each (SweptArray, array, sweep->arrays)
    if (g_str_equal(array->name, name) && array->type->kind == place->type->kind &&
        array->type->bytes == place->type->bytes &&
        is_same_member(array->member, last_member(place)))
      return array_index;
  SweptArray *array = arena_make(sweep->arena, SweptArray);
  *array = (SweptArray){.name = name, .type = place->type, .member = last_member(place)};
  g_ptr_array_add(sweep->arrays, array);
  return sweep->arrays->len - 1;
}

static SweptArray *array_at(Sweep *sweep, const Node *place) {
  guint index = sweep_array(sweep, place);
  return sweep->arrays->pdata[index];
}

/* Different members of one kind of struct never meet, though their arrays interleave. */
guint32 array_clashes(const Sweep *sweep, guint index) {
  const Node *member = ((const SweptArray *)sweep->arrays->pdata[index])->member;
  guint32 clashes = 0;
  for_each (SweptArray, other, sweep->arrays) {
    bool is_apart = member && other->member && member->text != other->member->text &&
                    type_equal(member->children[0]->type, other->member->children[0]->type);
    clashes |= (guint32)(other->is_written && other_index != index && !is_apart) << other_index;
  }
  return clashes;
}

static bool is_floating(const Node *node, const void *data G_GNUC_UNUSED) {
  return node->type->kind == TYPE_FLOATING || node->type->kind == TYPE_COMPLEX;
}

/* A compiler may fuse or reorder such arithmetic, and do so differently in the inspector. */
static bool may_round_otherwise(const Sweep *sweep, const Node *node) {
  if (node->kind == NODE_CALL)
    return is_floating(node, NULL) || node_reaches(node->function->body, is_floating, NULL);
  return (node->kind == NODE_BINARY || node->kind == NODE_ASSIGN || node->kind == NODE_INCREMENT) &&
         node->op != OP_NONE &&
         (is_floating(node, NULL) ||
          (node->kind == NODE_ASSIGN && is_floating(node->children[1], NULL))) &&
         (node->op == OP_ADD || node->op == OP_SUBTRACT || node->type->kind == TYPE_COMPLEX ||
          sweep->source->dialect.fast_math);
}

bool address_is_unknown(Sweep *sweep, const Node *place) {
  if (place->kind == NODE_VARIABLE)
    return sweep_owns(sweep, place->variable);
  if (place->kind == NODE_MEMBER)
    return !is_place(place->children[0]) || address_is_unknown(sweep, place->children[0]);
  return value_is_unknown(sweep, place->children[0]) ||
         (place->kind == NODE_INDEX && value_is_unknown(sweep, place->children[1]));
}

bool value_is_unknown(Sweep *sweep, const Node *node) {
  if (node->kind == NODE_ADDRESS)
    return !is_place(node->children[0]) || address_is_unknown(sweep, node->children[0]);
  if (node->kind == NODE_VARIABLE && sweep_owns(sweep, node->variable))
    return g_hash_table_contains(sweep->unknown, node->variable) ||
           node->type->kind > TYPE_POINTER || node->variable->is_address_taken ||
           !node->type->spelling;
  if (is_place(node))
    return address_is_unknown(sweep, node) ||
           (node->type->kind != TYPE_ARRAY && is_shared_memory(sweep, node) &&
            array_at(sweep, node)->is_written);
  bool is_unknown = node->kind == NODE_OPAQUE || node->kind == NODE_LIST ||
                    (node->kind == NODE_CAST && !node->is_implicit && !node->type->spelling) ||
                    may_round_otherwise(sweep, node);
  for (int i = 0; i < node->child_count && !is_unknown; i++)
    is_unknown = value_is_unknown(sweep, node->children[i]);
  return is_unknown;
}

/* `is_guarded` means that unknown data decides whether `node` runs. */
static void spread(Sweep *sweep, const Node *node, bool is_guarded) {
  if (!node)
    return;
  const Variable *variable = node_defined_variable(node);
  const Node *value = variable ? node->children[node->child_count - 1] : NULL;
  if (variable &&
      (is_guarded || may_round_otherwise(sweep, node) || (value && value_is_unknown(sweep, value))))
    g_hash_table_add(sweep->unknown, (void *)variable);
  const Node *test = node->kind == NODE_IF     ? node->children[0]
                     : node->kind == NODE_LOOP ? node->children[LOOP_CONDITION]
                                               : NULL;
  if (node->kind == NODE_DO || (test && value_is_unknown(sweep, test)))
    g_hash_table_add(sweep->unknown, (void *)node);
  if (is_guarded && (node->kind == NODE_BREAK || node->kind == NODE_CONTINUE)) {
    const Node *loop = node;
    while (!node_is_loop(loop))
      loop = loop->parent;
    g_hash_table_add(sweep->unknown, (void *)loop);
    if (!node_is_within(loop, sweep->body))
      sweep_refuse(sweep, node, "computed data decides on a `continue`");
  }
  for (int i = 0; i < node->child_count; i++)
    spread(sweep, node->children[i], is_guarded || g_hash_table_contains(sweep->unknown, node));
}

static bool note_write(const Node *node, const void *data) {
  Sweep *sweep = (Sweep *)data;
  if ((node->kind == NODE_ASSIGN || node->kind == NODE_INCREMENT) &&
      is_shared_memory(sweep, node->children[0]))
    array_at(sweep, node->children[0])->is_written = true;
  return false;
}

void sweep_find_unknown(Sweep *sweep) {
  node_find(sweep->body, note_write, sweep);
  sweep->written_count = sweep->arrays->len;
  for (guint known = G_MAXUINT; known != g_hash_table_size(sweep->unknown);) {
    known = g_hash_table_size(sweep->unknown);
    spread(sweep, sweep->body, false);
  }
}

typedef struct {
  const Sweep *sweep;
  GHashTable *followed; /* variables */
} Search;

static bool comes_from_table(const Node *node, const void *data);

typedef struct {
  const Search *search;
  const Variable *variable;
} Setting;

static bool sets_from_table(const Node *node, const void *data) {
  const Setting *setting = data;
  return node_defines(node, setting->variable) &&
         node_find(node->children[node->child_count - 1], comes_from_table, setting->search);
}

static bool comes_from_table(const Node *node, const void *data) {
  const Search *search = data;
  if (node->kind == NODE_VARIABLE)
    return g_hash_table_add(search->followed, node->variable) &&
           node_find(search->sweep->body, sets_from_table, &(Setting){search, node->variable});
  if (!is_place(node) || node->type->kind != TYPE_INTEGER)
    return false;
  /* `grid->width` is one number, and no table. */
  while (node->kind == NODE_MEMBER)
    node = node->children[0];
  return node->kind == NODE_INDEX || (node->kind == NODE_DEREFERENCE &&
                                      (node->children[0]->kind != NODE_VARIABLE ||
                                       sweep_owns(search->sweep, node->children[0]->variable)));
}

static bool is_indirect_access(const Node *node, const void *data) {
  Sweep *sweep = (Sweep *)data;
  if (!is_place(node) || node->type->kind == TYPE_ARRAY || !is_shared_memory(sweep, node) ||
      node->parent->kind == NODE_MEMBER || !array_at(sweep, node)->is_written)
    return false;
  g_autoptr(GHashTable) followed = g_hash_table_new(NULL, NULL);
  for (int i = 0; i < node->child_count; i++)
    if (node_find(node->children[i], comes_from_table, &(Search){sweep, followed}))
      return true;
  return false;
}

bool sweep_is_indirect(Sweep *sweep) { return node_find(sweep->body, is_indirect_access, sweep); }

/* It is read for more than its own update. */
static bool is_gathering(const Node *node, const void *data) {
  const Sweep *sweep = data;
  for (const Node *user = node; user != sweep->loop; user = user->parent)
    if ((user->kind == NODE_ASSIGN || user->kind == NODE_INCREMENT) &&
        node_equal(user->children[0], node))
      return false;
  return is_indirect_access(node, sweep);
}

bool sweep_is_recurrence(Sweep *sweep) { return node_find(sweep->body, is_gathering, sweep); }

typedef struct {
  const Sweep *sweep;
  const Node *part;
} Part;

/* Whether a value that an iteration finds outside a part of it may choose addresses inside. */
static bool steers(const Node *node, const void *data) {
  const Part *part = data;
  GHashTable *unknown = part->sweep->unknown;
  if (node->kind != NODE_VARIABLE || !sweep_owns(part->sweep, node->variable) ||
      g_hash_table_contains(unknown, node->variable) ||
      node_find(part->part, node_defines, node->variable))
    return false;
  while (!node_is_statement(node->parent) && !is_place(node->parent))
    node = node->parent;
  const Variable *set =
      node_defined_variable(node->parent->kind == NODE_DECLARATION ? node->parent : node);
  return is_place(node->parent) || (set && !g_hash_table_contains(unknown, set)) ||
         (node->parent->kind == NODE_LOOP && node->position == LOOP_CONDITION);
}

static bool is_same_every_time(const Node *node, const void *data) {
  const Sweep *sweep = data;
  return node != sweep->loop &&
         (node->kind == NODE_LOOP || node == sweep->loop->children[LOOP_BODY]) &&
         node_find(node, is_indirect_access, sweep) &&
         !node_find(node, steers, &(Part){sweep, node});
}

bool sweep_only_repeats(Sweep *sweep) { return node_find(sweep->loop, is_same_every_time, sweep); }
