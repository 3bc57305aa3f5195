/* Gives all of a Scop's isl objects one list of parameters, without the iterators that stood among
   them while it was built. Operations on spaces, unlike those on sets, do not align by themselves.
 */
#include "model/builder.h"

static void align_set(Builder *builder, isl_set **set, isl_space *space) {
  *set = keep_set(builder, isl_set_align_params(isl_set_drop_unused_params(isl_set_copy(*set)),
                                                isl_space_copy(space)));
}

static isl_pw_aff *aligned(isl_pw_aff *function, void *space) {
  return isl_pw_aff_align_params(isl_pw_aff_drop_unused_params(function), isl_space_copy(space));
}

static void align_function(Builder *builder, isl_pw_aff **function, isl_space *space) {
  if (*function)
    *function = keep_function(builder, aligned(isl_pw_aff_copy(*function), space));
}

static isl_multi_pw_aff *aligned_index(Builder *builder, isl_multi_pw_aff *index,
                                       isl_space *space) {
  for (int i = 0; i < MAX_INNER_DEPTH && index; i++) {
    int position = isl_multi_pw_aff_find_dim_by_id(index, isl_dim_param, builder->iterators[i]);
    if (position >= 0)
      index = isl_multi_pw_aff_drop_dims(index, isl_dim_param, position, 1);
  }
  return isl_multi_pw_aff_align_params(index, isl_space_copy(space));
}

static void align_access(Builder *builder, Access *access, isl_space *space) {
  align_set(builder, &access->domain, space);
  access->place = value_map(builder, (Value){NULL, access->place}, aligned, space).place;
  isl_map *relation = isl_map_drop_unused_params(isl_map_copy(access->relation));
  access->relation =
      arena_own(builder->arena, isl_map, isl_map_align_params(relation, isl_space_copy(space)));
  if (access->index)
    access->index = arena_own(builder->arena, isl_multi_pw_aff,
                              aligned_index(builder, isl_multi_pw_aff_copy(access->index), space));
}

static void align_statement(Builder *builder, Statement *statement, isl_space *space) {
  align_set(builder, &statement->domain, space);
  for_each (Access, access, statement->accesses)
    align_access(builder, access, space);
  for_each (LocalCopy, copy, statement->local_copies)
    copy->initial = value_map(builder, copy->initial, aligned, space);
  GHashTableIter iterator;
  void *entry;
  g_hash_table_iter_init(&iterator, statement->bindings);
  while (g_hash_table_iter_next(&iterator, NULL, &entry))
    ((Binding *)entry)->value = value_map(builder, ((Binding *)entry)->value, aligned, space);
}

void align_parameters(Builder *builder) {
  Scop *scop = builder->scop;
  /* Every parameter has the range of its type. */
  g_autoptr(isl_space) space = isl_set_get_space(without_iterators(builder, builder->type_ranges));
  align_set(builder, &scop->context, space);
  align_set(builder, &scop->known_sizes, space);
  for_each (Factor, factor, builder->factors)
    align_function(builder, &factor->value, space);
  for_each (Statement, statement, scop->statements)
    align_statement(builder, statement, space);
  for_each (Array, array, scop->arrays)
    for_each (Dimension, dimension, array->dimensions) {
      align_function(builder, &dimension->low, space);
      align_function(builder, &dimension->high, space);
    }
  for_each (FinalValue, final, scop->final_values) {
    final->value = value_map(builder, final->value, aligned, space);
    align_set(builder, &final->condition, space);
  }
}
