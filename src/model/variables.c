/* What the integer and pointer variables hold as the region runs. */
#include "model/builder.h"
#include "support/intern.h"

bool is_summarising(const Builder *builder) {
  return builder->call || (builder->statement && builder->statement->is_box);
}

bool lives_in_statement(const Builder *builder, const Variable *variable) {
  return g_hash_table_contains(builder->private, variable);
}

void keep_private(Builder *builder, const Variable *variable) {
  if (g_hash_table_add(builder->private, (void *)variable) && builder->statement) {
    builder->statement->frame_bytes += MAX(variable->type->bytes, 0);
    builder->statement->has_own_objects |= variable->type->kind > TYPE_POINTER || variable->escapes;
  }
}

/* A followed pointer is printed as `&p[0]`, which an opaque struct or a function does not allow. */
static bool may_be_subscripted(const Builder *builder, const Variable *pointer) {
  const Type *target = pointer->type->element;
  bool is_opaque = target->kind == TYPE_RECORD ? target->bytes < 0
                                               : target->kind == TYPE_OTHER && target->bytes <= 1 &&
                                                     g_strcmp0(target->spelling, "void") != 0;
  return !is_opaque || lives_in_statement(builder, pointer);
}

bool is_followed(const Builder *builder, const Variable *variable) {
  const Type *type = variable->type;
  bool has_value = (type->kind == TYPE_POINTER && may_be_subscripted(builder, variable)) ||
                   (type->kind == TYPE_INTEGER && type->is_portable);
  if (!has_value || type->is_volatile || variable->storage >= STORAGE_STATIC ||
      variable->is_address_taken)
    return false;
  return lives_in_statement(builder, variable) ||
         (g_hash_table_contains(builder->assigned, variable) &&
          !g_hash_table_contains(builder->widenings->in_memory, variable));
}

bool value_is_known(Value value) {
  for (int i = 0; value.place && i < value.place->step_count; i++)
    if (!value.place->steps[i].member && !value.place->steps[i].index)
      return false;
  return value.number || value.place;
}

Value value_shifted(Builder *builder, Value value, const Polynomial *amount, long times) {
  if (!value.place)
    return (Value){polynomial_add(builder, value.number, amount, times), NULL};
  long zero;
  if (polynomial_is_constant(amount, &zero) && zero == 0)
    return value;
  int last = value.place->step_count - 1;
  if (last < 0 || value.place->steps[last].member)
    return (Value){0};
  Place *place = arena_make(builder->arena, Place);
  *place = *value.place;
  place->steps[last].index = polynomial_add(builder, place->steps[last].index, amount, times);
  place->steps[last].limit = 0;
  return (Value){NULL, place};
}

static bool have_same_shape(const Place *a, const Place *b) {
  if (a->root != b->root || a->step_count != b->step_count)
    return false;
  for (int i = 0; i < a->step_count; i++)
    if (a->steps[i].member != b->steps[i].member)
      return false;
  return true;
}

const Polynomial *value_difference(Builder *builder, Value a, Value b) {
  if (!a.place && !b.place)
    return polynomial_add(builder, a.number, b.number, -1);
  if (!a.place || !b.place || !have_same_shape(a.place, b.place))
    return NULL;
  const Polynomial *difference = polynomial_constant(builder, 0);
  for (int i = 0; i < a.place->step_count; i++) {
    long apart;
    if (!polynomial_is_constant(difference, &apart) || apart)
      return NULL;
    if (!a.place->steps[i].member)
      difference = polynomial_add(builder, a.place->steps[i].index, b.place->steps[i].index, -1);
    else if (i + 1 == a.place->step_count)
      return NULL;
  }
  return difference;
}

/* With no set to choose by, only what the two have in common is kept. */
static Value value_choose(Builder *builder, isl_set *where, Value there, Value elsewhere) {
  if (!there.place && !elsewhere.place)
    return (Value){where ? polynomial_choose(builder, where, there.number, elsewhere.number) : NULL,
                   NULL};
  if (!there.place || !elsewhere.place || !have_same_shape(there.place, elsewhere.place))
    return (Value){0};
  Place *place = arena_make(builder->arena, Place);
  *place = *there.place;
  for (int i = 0; i < place->step_count; i++) {
    const Polynomial *other = elsewhere.place->steps[i].index;
    place->steps[i].limit = 0;
    if (other != place->steps[i].index)
      place->steps[i].index =
          where ? polynomial_choose(builder, where, place->steps[i].index, other) : NULL;
  }
  return (Value){NULL, place};
}

VariableState state_of(const Builder *builder, const Variable *variable) {
  const VariableState *state = g_hash_table_lookup(builder->states, variable);
  return state ? *state : (VariableState){.known = builder->nothing, .lost = builder->nothing};
}

VariableState state_everywhere(const Builder *builder, Value value) {
  return (VariableState){value, builder->universe, builder->nothing, false};
}

void variable_set_state(Builder *builder, Variable *variable, VariableState state) {
  VariableState *copy = arena_make(builder->arena, VariableState);
  *copy = state;
  g_hash_table_insert(builder->states, variable, copy);
}

VariableState state_overlay(Builder *builder, VariableState newer, VariableState older) {
  isl_set *touched = either(builder, newer.known, newer.lost);
  isl_set *kept = without(builder, older.known, touched);
  VariableState merged = {older.value, kept,
                          either(builder, newer.lost, without(builder, older.lost, touched)),
                          older.is_carried};
  if (newer.known == builder->nothing)
    return merged;
  merged.value = newer.value;
  merged.known = newer.known;
  if (is_impossible(builder, kept))
    return merged;
  Value value = value_choose(builder, newer.known, newer.value, older.value);
  if (value_is_known(value))
    return (VariableState){value, either(builder, kept, newer.known), merged.lost,
                           merged.is_carried};
  merged.lost = either(builder, merged.lost, kept);
  return merged;
}

Value entry_value(Builder *builder, Variable *variable) {
  if (variable->type->kind == TYPE_POINTER) {
    Place *place = arena_make(builder->arena, Place);
    *place = (Place){.root = root_of(builder, variable), .type = variable->type};
    return pointer_to_first(builder, place, variable->type);
  }
  const char *name = variable->name;
  isl_pw_aff *value = parameter(builder, name, name, name, variable->type);
  g_hash_table_add(builder->unloaded, (char *)intern(name));
  return (Value){polynomial_of(builder, isl_pw_aff_copy(value)), NULL};
}

static isl_pw_aff *unchanged(isl_pw_aff *function, void *data G_GNUC_UNUSED) { return function; }

static Value value_simplify(Builder *builder, Value value) {
  if (!value.place)
    return (Value){polynomial_simplify(builder, value.number), NULL};
  Place *place = (Place *)value_map(builder, value, unchanged, NULL).place;
  for (int i = 0; i < place->step_count; i++)
    place->steps[i].index = polynomial_simplify(builder, place->steps[i].index);
  return (Value){NULL, place};
}

bool variable_peek(Builder *builder, Variable *variable, Value *value) {
  VariableState state = state_of(builder, variable);
  *value = state.value;
  if (!is_impossible(builder, both(builder, builder->domain, state.lost)))
    return false;
  if (!is_impossible(builder, without(builder, builder->domain, state.known))) {
    if (state.is_carried || g_hash_table_contains(builder->declared_depths, variable))
      return false;
    Value entry = entry_value(builder, variable);
    *value = state.known == builder->nothing
                 ? entry
                 : value_choose(builder, state.known, state.value, entry);
    if (!value_is_known(*value))
      return false;
  }
  *value = value_simplify(builder, *value);
  return true;
}

static bool is_zero_throughout(Builder *builder, const Polynomial *number) {
  for (int t = 0; number && t < number->count; t++) {
    isl_set *differs = isl_pw_aff_non_zero_set(isl_pw_aff_copy(number->terms[t].coefficient));
    if (!is_impossible(builder, both(builder, builder->domain, keep_set(builder, differs))))
      return false;
  }
  return number;
}

bool variable_holds(Builder *builder, Variable *variable, Value expected) {
  Value value;
  return variable_peek(builder, variable, &value) &&
         is_zero_throughout(builder, value_difference(builder, value, expected));
}

Value variable_read(Builder *builder, Variable *variable) {
  Value value;
  if (variable_peek(builder, variable, &value))
    return value;
  if (!lives_in_statement(builder, variable))
    widen(builder, builder->widenings->in_memory, variable);
  return (Value){0};
}

static const Node *innermost_body(const Builder *builder) {
  return builder->depth ? builder->loops[builder->depth - 1]->node->children[LOOP_BODY] : NULL;
}

void variable_write(Builder *builder, Variable *variable, Value value, const Node *where) {
  VariableState state = state_everywhere(builder, value);
  if (is_summarising(builder)) {
    variable_set_state(builder, variable, state);
    return;
  }
  if (!value_is_known(value) || builder->is_uncertain) {
    /* In a box a pointer keeps at least its root; in memory it could point anywhere. */
    const Node *body = innermost_body(builder);
    if (value.place && body && node_is_within(where, body))
      widen_to_box(builder, body, "a pointer's offset depends on data");
    else
      widen(builder, builder->widenings->in_memory, variable);
  } else if (builder->is_conditional && where->kind != NODE_DECLARATION) {
    state.known = builder->domain;
    state = state_overlay(builder, state, state_of(builder, variable));
  }
  variable_set_state(builder, variable, state);
}

static bool replaces(const Node *node, const void *variable) {
  return node_defined_variable(node) == variable && node->op != OP_ADD && node->op != OP_SUBTRACT;
}

/* In a box: the variable has changed by an amount that depends on data. */
void variable_forget(Builder *builder, Variable *variable, const Node *changed_in) {
  VariableState state = state_of(builder, variable);
  state.value = state.value.place && !node_find(changed_in, replaces, variable)
                    ? value_shifted(builder, state.value, NULL, 1)
                    : (Value){0};
  variable_set_state(builder, variable, state);
}

static bool collect_assigned(const Node *node, const void *list) {
  Variable *variable = node_defined_variable(node);
  if (variable && !g_ptr_array_find((GPtrArray *)list, variable, NULL))
    g_ptr_array_add((GPtrArray *)list, variable);
  return false;
}

GPtrArray *variables_assigned_in(Builder *builder, const Node *node) {
  GPtrArray *variables = arena_list(builder->arena);
  node_find(node, collect_assigned, variables);
  return variables;
}

static GHashTable *copy_table(Builder *builder, GHashTable *table) {
  GHashTable *copy = arena_table(builder->arena);
  GHashTableIter iterator;
  void *key, *value;
  g_hash_table_iter_init(&iterator, table);
  while (g_hash_table_iter_next(&iterator, &key, &value))
    g_hash_table_insert(copy, key, value);
  return copy;
}

Branch branch_enter(Builder *builder, isl_set *where, bool is_exact) {
  Branch branch = {builder->written_so_far, builder->domain, builder->is_uncertain,
                   builder->is_conditional, NULL};
  if (is_summarising(builder))
    branch.states = copy_table(builder, builder->states);
  builder->written_so_far = copy_table(builder, builder->written_so_far);
  builder->domain = both(builder, builder->domain, where);
  builder->is_uncertain |= !is_exact;
  builder->is_conditional = true;
  builder->branches++;
  return branch;
}

/* In a box, what the branch assigned is known afterwards only as far as both sides agree. */
static void merge_states(Builder *builder, GHashTable *before) {
  GHashTable *after = builder->states;
  builder->states = before;
  GHashTableIter iterator;
  void *variable, *changed;
  g_hash_table_iter_init(&iterator, after);
  while (g_hash_table_iter_next(&iterator, &variable, &changed)) {
    if (changed == g_hash_table_lookup(before, variable))
      continue;
    VariableState state = state_of(builder, variable);
    if (state.known != builder->universe)
      state = (VariableState){.known = builder->nothing, .lost = builder->universe};
    state.value = value_choose(builder, NULL, state.value, ((VariableState *)changed)->value);
    variable_set_state(builder, variable, state);
  }
}

void branch_leave(Builder *builder, const Branch *branch) {
  if (branch->states)
    merge_states(builder, branch->states);
  builder->written_so_far = branch->written_so_far;
  builder->domain = branch->domain;
  builder->is_uncertain = branch->was_uncertain;
  builder->is_conditional = branch->was_conditional;
  builder->branches--;
}
