/* Resolves lvalues to a root and steps, and records the accesses to them. */
#include "model/builder.h"
#include "support/intern.h"

const Root *root_base(const Root *root) {
  while (root->whole)
    root = root->whole;
  return root;
}

static const Root *intern_root(Builder *builder, const void *key, Root model) {
  Root *root = g_hash_table_lookup(builder->roots, key);
  if (!root) {
    root = arena_make(builder->arena, Root);
    *root = model;
    root->serial = (int)g_hash_table_size(builder->roots);
    g_hash_table_insert(builder->roots, (void *)key, root);
  }
  return root;
}

/* A pointer variable is two roots: the cell that holds it, and what it points to. */
static const Root *object_root(Builder *builder, Variable *variable) {
  const char *name = variable->name;
  return intern_root(
      builder, variable,
      (Root){.text = name, .label = name, .type = variable->type, .variable = variable});
}

const Root *root_of(Builder *builder, Variable *variable) {
  Root pointee = *object_root(builder, variable);
  pointee.is_pointer = true;
  return intern_root(builder, &variable->type, pointee);
}

static Place *extend(Builder *builder, const Place *place, Step step, const Type *type) {
  if (place->step_count == MAX_STEPS)
    return NULL;
  Place *longer = arena_make(builder->arena, Place);
  *longer = *place;
  longer->steps[longer->step_count++] = step;
  longer->type = type;
  return longer;
}

Value pointer_to_first(Builder *builder, const Place *place, const Type *container) {
  Step first = {.index = polynomial_constant(builder, 0), .container = container};
  return (Value){NULL, extend(builder, place, first, container->element)};
}

static const Place *whole_place(Builder *builder, const Root *root) {
  Place *place = arena_make(builder->arena, Place);
  *place = (Place){.root = root, .type = root->type};
  return place;
}

static const Place *variable_place(Builder *builder, const Node *node) {
  Variable *variable = node->variable;
  if (variable->storage == STORAGE_THREAD)
    obstruct(builder, node, "each thread has its own `%s`", variable->name);
  else if (variable->may_be_absent)
    obstruct(builder, node, "`%s` is weak, and may not exist", variable->name);
  else if (builder->call && variable->storage == STORAGE_STATIC &&
           source_unnameable(builder->scop->source, variable->name, node, builder->scop->first))
    obstruct(builder, node, "`%s` uses `%s`, which cannot be named where the loop is",
             builder->call->function->name, variable->name);
  return is_obstructed(builder) ? NULL : whole_place(builder, object_root(builder, variable));
}

/* A member at a fixed address is a root of its own, so that `s->size` and `s->data[i]` are apart.
 */
static const Place *member_place(Builder *builder, const Node *node) {
  const Node *record = node->children[0];
  const Place *place = place_of(builder, record);
  if (!place)
    return NULL;
  const Root *root = place->root;
  bool is_private =
      root->variable && !root->is_pointer && lives_in_statement(builder, root->variable);
  if (!is_private && (record->type->is_union || node->is_bit_field)) {
    obstruct(builder, node, "`%s` is a %s", text_of(builder, node),
             node->is_bit_field ? "bit-field" : "member of a union");
    return NULL;
  }
  long offset;
  bool is_arrow = root->is_pointer && place->step_count == 1 && record->kind == NODE_DEREFERENCE &&
                  polynomial_is_constant(place->steps[0].index, &offset) && offset == 0;
  if (is_private || (!is_arrow && place->step_count))
    return extend(builder, place, (Step){.member = node->text}, node->type);
  const char *joint = is_arrow ? "->" : ".";
  const char *key = arena_printf(builder->arena, "%d.%s", root->serial, node->text);
  Root member = {.text = arena_printf(builder->arena, "%s%s%s", root->text, joint, node->text),
                 .label = arena_printf(builder->arena, "%s%s%s", root->label, joint, node->text),
                 .type = node->type,
                 .whole = root};
  return whole_place(builder, intern_root(builder, intern(key), member));
}

static bool is_moved_pointer(const Node *node, const void *assigned) {
  return node->kind == NODE_VARIABLE && node->type->kind == TYPE_POINTER &&
         g_hash_table_contains((GHashTable *)assigned, node->variable);
}

static void refuse_place(Builder *builder, const Node *node) {
  if (is_obstructed(builder))
    return;
  const Node *pointer = node_find(node, is_moved_pointer, builder->assigned);
  if (pointer)
    obstruct(builder, node, "it changes the pointer `%s` in a way that cannot be followed",
             pointer->variable->name);
  else
    obstruct(builder, node, "which memory `%s` names cannot be worked out", text_of(builder, node));
  builder->obstacle->depends_on_data = true;
}

/* The largest value of a narrow unsigned integer; 0 for anything else. */
static long largest_value(const Node *node) {
  while (node->kind == NODE_CAST && node->type->kind == TYPE_INTEGER && node->type->bytes >= 4)
    node = node->children[0];
  const Type *type = node->type;
  return type->kind == TYPE_INTEGER && type->is_portable && !type->is_signed && type->bytes <= 2
             ? (1L << 8 * type->bytes) - 1
             : 0;
}

static Value subscripted(Builder *builder, Value pointer, const Polynomial *index,
                         const Node *subscript) {
  Value cell = value_shifted(builder, pointer, as_offset(builder, index, subscript->type), 1);
  int last = pointer.place->step_count - 1;
  long offset;
  if (!index && cell.place && polynomial_is_constant(pointer.place->steps[last].index, &offset) &&
      offset == 0)
    ((Place *)cell.place)->steps[last].limit = largest_value(subscript);
  return cell;
}

const Place *place_of(Builder *builder, const Node *node) {
  const Place *place = NULL;
  if (node->kind == NODE_VARIABLE) {
    place = variable_place(builder, node);
  } else if (node->kind == NODE_MEMBER) {
    place = member_place(builder, node);
  } else if (node->kind == NODE_INDEX || node->kind == NODE_DEREFERENCE) {
    Value pointer = evaluate(builder, node->children[0], true);
    if (node->kind == NODE_INDEX) {
      const Node *subscript = node->children[1];
      const Polynomial *index = evaluate(builder, subscript, true).number;
      if (pointer.place)
        pointer = subscripted(builder, pointer, index, subscript);
    }
    place = pointer.place;
  } else {
    evaluate(builder, node, false);
  }
  if (!place)
    refuse_place(builder, node);
  return place;
}

static Array *array_of(Builder *builder, const Place *place) {
  g_autoptr(GString) key = g_string_new(NULL), name = g_string_new(place->root->label);
  g_string_printf(key, "%d", place->root->serial);
  for (int i = 0; i < place->step_count; i++) {
    const char *member = place->steps[i].member;
    g_string_append_printf(key, "/%s", member ? member : "");
    if (member)
      g_string_append_printf(name, "[].%s", member);
  }
  const char *interned = intern(key->str);
  Array *array = g_hash_table_lookup(builder->arrays, interned);
  if (array)
    return array;
  array = arena_make(builder->arena, Array);
  *array = (Array){.name = intern(name->str),
                   .shape = place,
                   .accesses = arena_list(builder->arena),
                   .dimensions = arena_list(builder->arena)};
  g_hash_table_insert(builder->arrays, (char *)interned, array);
  g_ptr_array_add(builder->scop->arrays, array);
  /* Roots may be numbered differently after a restart, so widenings go by the spelling. */
  array->key = intern(arena_printf(builder->arena, "%s/%d/%d", array->name, place->step_count,
                                   place->root->is_pointer));
  return array;
}

bool place_is_private(const Builder *builder, const Place *place) {
  const Root *base = root_base(place->root);
  return base->variable && !base->is_pointer && lives_in_statement(builder, base->variable);
}

static bool needs_own_text(const Node *node, const void *data) {
  const Builder *builder = data;
  Variable *variable = node->kind == NODE_VARIABLE ? node->variable : node_defined_variable(node);
  if (variable)
    return lives_in_statement(builder, variable) ||
           g_hash_table_contains(builder->copied, variable) ||
           (node->kind != NODE_VARIABLE && !is_followed(builder, variable));
  return node->kind == NODE_ASSIGN || node->kind == NODE_INCREMENT ||
         (node->kind == NODE_CALL && builder->statement_writes_in_calls);
}

Array *record_access(Builder *builder, const Node *node, const Place *place, bool is_write) {
  if (node->type->is_volatile || place->type->is_volatile)
    obstruct(builder, node, "`%s` is volatile or atomic, so its accesses keep their order",
             text_of(builder, node));
  if (is_obstructed(builder))
    return NULL;
  if (place_is_private(builder, place)) {
    const Variable *variable = root_base(place->root)->variable;
    note_touch(builder, (Touch){node, variable, variable->owner, is_write, NULL});
    return NULL;
  }
  Statement *statement = builder->statement;
  Array *array = array_of(builder, place);
  note_touch(builder, (Touch){node, array, NULL, is_write, NULL});
  builder->header_has_effects |= is_write && !statement;
  builder->statement_writes_in_calls |= is_write && builder->call;
  array->is_stored |= is_write;
  if (builder->is_dry_run)
    return array;
  Access *access = arena_make(builder->arena, Access);
  *access = (Access){
      .statement = statement,
      .node = builder->call ? builder->call : node,
      .array = array,
      .place = value_over_loops(builder, (Value){NULL, place}, builder->depth).place,
      .domain = set_over_loops(builder, builder->domain, builder->depth),
      .update = GPOINTER_TO_INT(g_hash_table_lookup(builder->updates, node)),
      .is_write = is_write,
      .is_certain = !builder->is_uncertain && value_is_known((Value){NULL, place}),
      .is_bound = statement && !builder->call && value_is_known((Value){NULL, place}) &&
                  !node_find(node, needs_own_text, builder),
      .is_internal = !is_write && g_hash_table_contains(builder->written_so_far, array),
  };
  g_ptr_array_add(array->accesses, access);
  array->is_written |= is_write;
  array->is_addressed |= !access->is_bound;
  if (!statement)
    return array;
  g_ptr_array_add(statement->accesses, access);
  if (builder->callee && !statement->is_box && place->step_count &&
      value_is_known((Value){NULL, place}) && !node_has_side_effects(node))
    g_hash_table_insert(builder->callee->places, (void *)node, (void *)access->place);
  if (is_write && !place->step_count)
    g_hash_table_add(builder->written_so_far, array);
  if (access->is_bound) {
    Binding *binding = arena_make(builder->arena, Binding);
    binding->access = access;
    binding->value = value_over_loops(builder, (Value){NULL, place}, statement->depth);
    g_hash_table_insert(statement->bindings, (void *)node, binding);
  }
  return array;
}

/* C for a place that is the same throughout the region; else NULL. */
static const char *fixed_text(Builder *builder, const Place *place) {
  g_autoptr(GString) text = g_string_new(place->root->text);
  for (int i = 0; i < place->step_count; i++) {
    const Step *step = &place->steps[i];
    const char *index = step->member ? "" : invariant_text(builder, step->index);
    if (!index)
      return NULL;
    g_string_append_printf(text, step->member ? ".%s" : "[%s]",
                           step->member ? step->member : index);
  }
  return intern(text->str);
}

static const char *name_for(const Node *node, const Place *place) {
  return node->kind == NODE_MEMBER ? node->text : place->root->label;
}

static Value load_pointer(Builder *builder, const Node *node, const Place *place, Array *array) {
  if (place->step_count)
    return pointer_to_first(builder, place, place->type);
  const Root *cell = place->root;
  const Root *root = cell->variable ? root_of(builder, cell->variable)
                                    : g_hash_table_lookup(builder->roots, &cell->type);
  if (!root && may_load_early(builder, node, place, array)) {
    const char *type = arena_printf(builder->arena, "__typeof__(%s) ", cell->text);
    const char *name = define(builder, name_for(node, place), type, cell->text, cell->label);
    root = intern_root(
        builder, &cell->type,
        (Root){.text = name, .label = cell->label, .type = cell->type, .is_pointer = true});
  }
  return root ? pointer_to_first(builder, whole_place(builder, root), root->type) : (Value){0};
}

static Value load_integer(Builder *builder, const Node *node, const Place *place, Array *array) {
  const char *text = place_row_step(place) < 0 ? fixed_text(builder, place) : NULL;
  if (!text || !(g_hash_table_contains(builder->parameters, text) ||
                 may_load_early(builder, node, place, array)))
    return (Value){0};
  isl_pw_aff *value =
      parameter(builder, name_for(node, place), text, text_of(builder, node), place->type);
  return (Value){polynomial_of(builder, isl_pw_aff_copy(value)), NULL};
}

/* A load gives a value only if the region never writes that array, which is checked afterwards. */
Value place_load(Builder *builder, const Node *node, const Place *place, bool wanted) {
  Array *array = record_access(builder, node, place, false);
  const Variable *variable = root_base(place->root)->variable;
  if (!array || g_hash_table_contains(builder->widenings->changing, array->key) ||
      (variable && !root_base(place->root)->is_pointer &&
       g_hash_table_contains(builder->assigned, variable)))
    return (Value){0};
  Value value = {0};
  if (place->type->kind == TYPE_POINTER)
    value = load_pointer(builder, node, place, array);
  else if (wanted && place->type->is_portable)
    value = load_integer(builder, node, place, array);
  if (value.number || value.place)
    note_early_load(builder, node, place, array);
  return value;
}
