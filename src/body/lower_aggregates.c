/* Lowers structs, arrays and their initializers. Small ones are moved a scalar at a time. */
#include "body/lowering.h"

enum { MAX_LEAVES = 32 };

static bool find_member(const Body *body, const Type *record, const char *name, Member *found,
                        guint *position) {
  g_autoptr(GArray) members = record_members(body, record);
  for (guint i = name ? 0 : *position; i < members->len; i++) {
    *found = g_array_index(members, Member, i);
    *position = i;
    if (!name || g_str_equal(found->name, name))
      return !found->is_bit_field && found->name[0];
  }
  return false;
}

Node *lower_member(Lowering *lowering, const Node *node) {
  Node *record = lower_value(lowering, node->children[0]);
  Member member;
  guint position = 0;
  if (lowering->body->obstacle ||
      !find_member(lowering->body, record->type, node->text, &member, &position))
    return refuse(lowering, node, "it uses a bit-field");
  return make_member(lowering->body, record, &member);
}

static bool add_leaves(Body *body, Node *cell, GPtrArray *leaves) {
  const Type *type = cell->type;
  if (type->is_volatile || type->is_union || type->bytes <= 0 || leaves->len == MAX_LEAVES)
    return false;
  if (type_is_scalar(type)) {
    g_ptr_array_add(leaves, cell);
    return type->spelling;
  }
  bool is_plain = type->kind != TYPE_OTHER;
  for (long i = 0; type->kind == TYPE_ARRAY && i < type->length && is_plain; i++)
    is_plain = add_leaves(
        body, make_index(body, cell, make_integer(body, integer_type(4, true), i)), leaves);
  g_autoptr(GArray) members = type->kind == TYPE_RECORD ? record_members(body, type) : NULL;
  for (guint i = 0; members && i < members->len && is_plain; i++) {
    const Member *member = &g_array_index(members, Member, i);
    is_plain = !member->is_bit_field && member->name[0] && !member->type->is_const &&
               add_leaves(body, make_member(body, cell, member), leaves);
  }
  return is_plain;
}

GPtrArray *cell_leaves(Body *body, Node *cell) {
  GPtrArray *leaves = arena_list(body->arena);
  return add_leaves(body, cell, leaves) ? leaves : NULL;
}

Node *bytes_at(Body *body, Node *pointer) {
  Node *bytes = make_cast(body, pointer_type(body, integer_type(1, false)), pointer);
  return make_node(body, NODE_DEREFERENCE, bytes->type->element, 1, &bytes);
}

static void emit_bytes(Lowering *lowering, StmtKind kind, Node *target, Node *value) {
  Body *body = lowering->body;
  Stmt *stmt = emit(lowering, kind);
  stmt->target = bytes_at(body, make_address(body, target));
  stmt->value = value;
  stmt->size = make_integer(body, integer_type(8, false), target->type->bytes);
}

/* The same cell, by an address that no store can change. */
static Node *pinned(Lowering *lowering, Node *cell) {
  Body *body = lowering->body;
  Node *address = make_address(body, cell);
  return node_references(body, address)->len
             ? make_dereference(body, temporary(lowering, "cell", address->type, address))
             : cell;
}

static bool has_padding(const Type *type, const GPtrArray *leaves) {
  long bytes = 0;
  for_each (Node, leaf, leaves)
    bytes += leaf->type->bytes;
  return bytes != type->bytes;
}

void store(Lowering *lowering, Node *target, Node *value) {
  Body *body = lowering->body;
  if (body->obstacle)
    return;
  if (type_is_scalar(target->type)) {
    g_ptr_array_add(
        lowering->list,
        stmt_assignment(body, target, make_cast(body, target->type, value), lowering->origin));
    return;
  }
  target = pinned(lowering, target);
  value = pinned(lowering, value);
  if (body->obstacle)
    return;
  GPtrArray *to = cell_leaves(body, target), *from = cell_leaves(body, value);
  if (!to || !from || to->len != from->len ||
      (has_padding(target->type, to) && !node_local(node_root(target)) &&
       !node_local(node_root(value)))) {
    emit_bytes(lowering, STMT_COPY, target, bytes_at(body, make_address(body, value)));
    return;
  }
  for_each (Node, leaf, to)
    store(lowering, leaf, from->pdata[leaf_index]);
}

static void clear(Lowering *lowering, Node *target) {
  Node *zero = make_integer(lowering->body, integer_type(4, true), 0);
  GPtrArray *leaves = cell_leaves(lowering->body, target);
  if (!leaves) {
    emit_bytes(lowering, STMT_FILL, target, zero);
    return;
  }
  for_each (Node, leaf, leaves)
    store(lowering, leaf, zero);
}

static bool is_zero(const Node *node) {
  node = node_without_implicit_casts(node);
  return node->kind == NODE_LITERAL && node->type->kind == TYPE_INTEGER && !node->value;
}

/* The part that the next initializer is for; NULL if that is not plain to see. */
static Node *next_part(Lowering *lowering, Node *target, const char *name, guint *position) {
  Body *body = lowering->body;
  Member member;
  if (target->type->kind == TYPE_ARRAY)
    return name || *position >= target->type->length
               ? NULL
               : make_index(body, target, make_integer(body, integer_type(4, true), *position));
  return find_member(body, target->type, name, &member, position) && !type_is_constant(member.type)
             ? make_member(body, target, &member)
             : NULL;
}

/* Compilers evaluate a list in the order of its parts, and drop a value that a later one replaces.
 */
static bool has_effects(const Node *list) {
  for (int i = 0; i < list->child_count; i++) {
    const Node *item = list->children[i];
    item = item->construct == CONSTRUCT_DESIGNATED ? item->children[item->child_count - 1] : item;
    if (node_has_side_effects(item) || node_errors(item))
      return true;
  }
  return false;
}

void initialize(Lowering *lowering, Node *target, const Node *initializer) {
  Body *body = lowering->body;
  if (initializer->kind != NODE_LIST) {
    Node *value = lower_value(lowering, initializer);
    if (target->type->kind == TYPE_ARRAY ||
        (target->type->kind <= TYPE_BOOL && value->type->kind >= TYPE_POINTER) ||
        type_is_scalar(target->type) != (value->type->kind != TYPE_RECORD) ||
        (target->type->kind == TYPE_RECORD && !type_equal(target->type, value->type)))
      body_obstruct(body, initializer, "its initializer lacks braces, or is a string");
    store(lowering, target, value);
    return;
  }
  if (type_is_scalar(target->type) && initializer->child_count == 1) {
    initialize(lowering, target, initializer->children[0]);
    return;
  }
  clear(lowering, target);
  if (initializer->child_count == 1 && is_zero(initializer->children[0]))
    return;
  g_autoptr(GHashTable) set = g_hash_table_new(NULL, NULL);
  for (guint i = 0, position = 0; (int)i < initializer->child_count && !body->obstacle; i++) {
    const Node *value = initializer->children[i];
    bool is_named = value->construct == CONSTRUCT_DESIGNATED;
    guint least = position;
    gint64 index = position;
    bool is_placed =
        !is_named || value->spelling ||
        (target->type->kind == TYPE_ARRAY && node_integer_value(value->children[0], &index));
    position = (guint)index;
    Node *part = type_is_scalar(target->type) || !is_placed
                     ? NULL
                     : next_part(lowering, target, is_named ? value->spelling : NULL, &position);
    if (!part || !g_hash_table_add(set, GUINT_TO_POINTER(position)) ||
        (position < least && has_effects(initializer))) {
      body_obstruct(body, value, "its initializer is not plain to follow");
      return;
    }
    initialize(lowering, part, is_named ? value->children[value->child_count - 1] : value);
    position++;
  }
}

Node *lower_table(Lowering *lowering, const Node *initializer) {
  Body *body = lowering->body;
  if (initializer->kind != NODE_LIST) {
    guint before = lowering->list->len;
    Node *value = lower_value(lowering, initializer);
    return lowering->list->len == before && value->type->kind != TYPE_POINTER &&
                   !stmt_locals(body, &(Stmt){.kind = STMT_IF, .value = value})->len
               ? value
               : refuse(lowering, initializer, "it uses a table that cannot be declared again");
  }
  Node *list = make_node(body, NODE_LIST, initializer->type, initializer->child_count,
                         initializer->children);
  for (int i = 0; i < list->child_count; i++)
    list->children[i] = lower_table(lowering, initializer->children[i]);
  return list;
}
