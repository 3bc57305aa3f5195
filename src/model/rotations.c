/* Pointers that trade places in each iteration, as the buffers of a time loop do. The loop's body
   is then modelled once for each phase of the cycle, in which every pointer is fixed. */
#include "model/builder.h"

/* The variable that `p = q` copies; NULL for any other node. */
static Variable *copied_variable(const Node *node) {
  const Node *value = node->kind == NODE_DECLARATION                     ? node->children[0]
                      : node->kind == NODE_ASSIGN && node->op == OP_NONE ? node->children[1]
                                                                         : NULL;
  value = value ? node_without_implicit_casts(value) : NULL;
  return value && value->kind == NODE_VARIABLE ? value->variable : NULL;
}

/* `origins` maps a variable to the one whose value it has taken, or to NULL if it is not known. */
static Variable *origin_of(GHashTable *origins, Variable *variable) {
  void *origin;
  return g_hash_table_lookup_extended(origins, variable, NULL, &origin) ? origin : variable;
}

static bool follow_copy(const Node *node, const void *origins) {
  Variable *target = node_defined_variable(node);
  if (target)
    g_hash_table_insert((GHashTable *)origins, target,
                        origin_of((GHashTable *)origins, copied_variable(node)));
  return false;
}

static bool are_alike(const Type *a, const Type *b) {
  return a->kind == TYPE_POINTER && b->kind == TYPE_POINTER &&
         (have_same_varying_rows(a, b) ||
          (a->spelling && g_strcmp0(a->spelling, b->spelling) == 0));
}

/* The cycle that passes through `first`, if there is one. */
static bool find_cycle(Builder *builder, GHashTable *origins, Variable *first, Rotation *rotation) {
  Variable *variable = first;
  for (int i = 0; i < MAX_PHASES; i++) {
    if (!variable || !are_alike(variable->type, first->type) || !is_followed(builder, variable) ||
        !variable_peek(builder, variable, &rotation->starts[i]) || !rotation->starts[i].place ||
        !value_is_known(rotation->starts[i]))
      return false;
    rotation->variables[i] = variable;
    rotation->period = i + 1;
    if ((variable = origin_of(origins, variable)) == first)
      return i > 0;
  }
  return false;
}

static bool is_set_by_condition(const Rotation *rotation, const Node *loop) {
  for (int i = 0; i < rotation->period; i++)
    if (node_find(loop->children[LOOP_CONDITION], node_defines, rotation->variables[i]))
      return true;
  return false;
}

GPtrArray *rotations_guess(Builder *builder, const Node *loop) {
  GPtrArray *rotations = arena_list(builder->arena);
  GHashTable *origins = arena_table(builder->arena), *placed = arena_table(builder->arena);
  node_find(loop->children[LOOP_BODY], follow_copy, origins);
  GPtrArray *assigned = variables_assigned_in(builder, loop->children[LOOP_BODY]);
  for_each (Variable, variable, assigned) {
    Rotation found;
    if (origin_of(origins, variable) == variable || !origin_of(origins, variable) ||
        g_hash_table_contains(placed, variable) ||
        g_hash_table_contains(builder->widenings->irregular, variable) ||
        !find_cycle(builder, origins, variable, &found) || is_set_by_condition(&found, loop) ||
        (rotations->len && found.period != rotations_period(rotations)))
      continue;
    g_ptr_array_add(rotations, arena_keep(builder->arena, g_memdup2(&found, sizeof found), g_free));
    for (int i = 0; i < found.period; i++)
      g_hash_table_add(placed, found.variables[i]);
  }
  return rotations;
}

int rotations_period(const GPtrArray *rotations) {
  return rotations->len ? ((Rotation *)rotations->pdata[0])->period : 1;
}

static Value value_in_phase(const Rotation *rotation, int member, int phase) {
  return rotation->starts[(member + phase) % rotation->period];
}

isl_set *in_phase(Builder *builder, isl_pw_aff *count, int period, int phase) {
  isl_pw_aff *shifted = isl_pw_aff_add_constant_val(isl_pw_aff_copy(count),
                                                    isl_val_int_from_si(builder->ctx, -phase));
  return keep_set(builder, isl_pw_aff_zero_set(isl_pw_aff_mod_val(
                               shifted, isl_val_int_from_si(builder->ctx, period))));
}

void rotations_enter(Builder *builder, const GPtrArray *rotations, int phase) {
  for_each (Rotation, rotation, rotations)
    for (int i = 0; i < rotation->period; i++)
      variable_set_state(builder, rotation->variables[i],
                         state_everywhere(builder, value_in_phase(rotation, i, phase)));
}

void rotations_check(Builder *builder, const GPtrArray *rotations, int phase) {
  for_each (Rotation, rotation, rotations)
    for (int i = 0; i < rotation->period; i++)
      if (!variable_holds(builder, rotation->variables[i], value_in_phase(rotation, i, phase)))
        for (int member = 0; member < rotation->period; member++)
          widen(builder, builder->widenings->irregular, rotation->variables[member]);
}

void rotations_finish(Builder *builder, const GPtrArray *rotations, isl_pw_aff *trips) {
  for_each (Rotation, rotation, rotations)
    for (int i = 0; i < rotation->period; i++) {
      Variable *variable = rotation->variables[i];
      variable_set_state(builder, variable,
                         (VariableState){.known = builder->nothing, .lost = builder->nothing});
      for (int phase = 0; phase < rotation->period && outlives_region(builder, variable); phase++)
        add_final_value(builder, variable, value_in_phase(rotation, i, phase),
                        in_phase(builder, trips, rotation->period, phase));
    }
}
