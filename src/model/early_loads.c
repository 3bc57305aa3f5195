/* Which loads the prologue may make. Its overlap tests come last, so until then it may hold a stale
   value: one that the region would have replaced before using it. Such a value must neither form
   an address nor show that a load is reached. */
#include "model/builder.h"

static bool is_exposed(const Variable *variable) {
  return variable->storage >= STORAGE_STATIC || variable->is_address_taken ||
         variable->type->kind > TYPE_POINTER;
}

static bool has_computed_address(const Place *place) {
  const Root *base = root_base(place->root);
  bool is_computed = !base->variable || (base->is_pointer && is_exposed(base->variable));
  for (int s = 0; s < place->step_count; s++) {
    long index;
    is_computed |=
        !place->steps[s].member && !polynomial_is_constant(place->steps[s].index, &index);
  }
  return is_computed;
}

static bool domain_may_rest_on_loads(const Builder *builder) {
  for_each (Preliminary, line, builder->scop->prologue) {
    int position =
        line->name ? isl_set_find_dim_by_name(builder->domain, isl_dim_param, line->name) : -1;
    if (position >= 0 && !g_hash_table_contains(builder->unloaded, line->text) &&
        isl_set_involves_dims(builder->domain, isl_dim_param, position, 1))
      return true;
  }
  return false;
}

static bool is_member_of_first(const Place *place) {
  long index = 0;
  for (int s = 0; s < place->step_count; s++)
    if (!place->steps[s].member &&
        (s || !polynomial_is_constant(place->steps[s].index, &index) || index))
      return false;
  return true;
}

static bool surely_exists(const Builder *builder, const Place *place) {
  const Root *base = root_base(place->root);
  return !base->is_pointer ||
         (g_hash_table_contains(builder->entered_structs, base) && is_member_of_first(place));
}

/* Otherwise a store that stands later in those loops may run first. */
static bool is_reached_in_every_iteration(Builder *builder) {
  for (int d = 0; d < builder->depth && builder->running[d]; d++)
    if (!proven(isl_set_is_subset(both(builder, builder->running[d], builder->scop->context),
                                  without_iterators_from(builder, builder->domain, d + 1))))
      return false;
  return true;
}

bool may_load_early(Builder *builder, const Node *node, const Place *place, Array *array) {
  const Root *base = root_base(place->root);
  if (!place->step_count && !base->is_pointer)
    return true;
  bool needs_fresh_values = builder->has_early_loads &&
                            (has_computed_address(place) ||
                             (!surely_exists(builder, place) && domain_may_rest_on_loads(builder)));
  if ((needs_fresh_values && builder->may_be_stale) || !may_evaluate_early(builder, node))
    return false;
  if (needs_fresh_values && !is_reached_in_every_iteration(builder))
    g_ptr_array_add(builder->delayed_loads, array);
  if (base->is_pointer && base->type->element->kind == TYPE_RECORD && is_member_of_first(place))
    g_hash_table_add(builder->entered_structs, (void *)base);
  return true;
}

static bool may_follow_store(const Builder *builder, const Place *place) {
  for_each (Array, array, builder->scop->arrays)
    if (array->is_stored && places_may_alias(builder, array->shape, place))
      return true;
  return false;
}

void note_early_load(Builder *builder, const Node *node, const Place *place, Array *array) {
  const Root *base = root_base(place->root);
  if (!array->early_read)
    array->early_read = text_of(builder, node);
  builder->has_early_loads |= !base->variable || base->is_pointer || is_exposed(base->variable);
  builder->may_be_stale |= may_follow_store(builder, place);
}

static bool any_may_be_replaced(const Builder *builder) {
  for_each (Array, array, builder->scop->arrays)
    if (array->early_read && may_follow_store(builder, array->shape))
      return true;
  return false;
}

/* A variable may leave the loop with what its last iteration has loaded. */
void note_loop_end(Builder *builder) {
  builder->may_be_stale = builder->may_be_stale || any_may_be_replaced(builder);
}

void check_early_loads(Builder *builder) {
  for_each (Array, array, builder->scop->arrays)
    if (array->is_written && array->early_read)
      widen(builder, builder->widenings->changing, array->key);
  if (any_may_be_replaced(builder))
    for_each (Array, array, builder->delayed_loads)
      widen(builder, builder->widenings->changing, array->key);
}
