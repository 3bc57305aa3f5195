/* Which updates a loop may keep in accumulators. */
#include "transform/accumulators.h"

bool update_may_wrap_in_place(const Access *access) {
  return access->update > UPDATE_PRODUCT || access->place->type->bytes >= 4;
}

isl_multi_pw_aff *fixed_cell(const Piece *piece, const Access *access, int level) {
  g_autoptr(isl_pw_multi_aff) instance = access->index ? piece_instance(piece) : NULL;
  if (isl_pw_multi_aff_n_piece(instance) != 1)
    return NULL;
  g_autoptr(isl_multi_pw_aff) cell = isl_multi_pw_aff_pullback_multi_aff(
      isl_multi_pw_aff_copy(access->index), affine_tuple_of(instance));
  if (isl_multi_pw_aff_involves_dims(cell, isl_dim_in, level, piece->depth - level) !=
      isl_bool_false)
    return NULL;
  return isl_multi_pw_aff_drop_dims(g_steal_pointer(&cell), isl_dim_in, level,
                                    piece->depth - level);
}

static bool are_same_or_apart(isl_multi_pw_aff *a, isl_multi_pw_aff *b, bool is_same_update) {
  if (proven(isl_multi_pw_aff_plain_is_equal(a, b)))
    return is_same_update;
  g_autoptr(isl_map) first = isl_map_from_multi_pw_aff(isl_multi_pw_aff_copy(a));
  g_autoptr(isl_map) second = isl_map_from_multi_pw_aff(isl_multi_pw_aff_copy(b));
  return proven(isl_map_is_disjoint(first, second));
}

bool nest_may_accumulate(const Plan *plan, Nest nest, const Array *array) {
  g_autoptr(Arena) arena = arena_new();
  GPtrArray *cells = arena_list(arena), *accesses = arena_list(arena);
  for (guint i = nest.first; i < nest.end; i++) {
    const Piece *piece = plan_piece(plan, i);
    for (int level = 0; level < piece->depth; level++)
      if (piece->loops[level]->is_kernel || (level <= nest.level && piece->loops[level]->jam))
        return false;
    for_each (Access, access, piece->statement->accesses) {
      if (access->array != array)
        continue;
      isl_multi_pw_aff *cell =
          arena_own(arena, isl_multi_pw_aff, fixed_cell(piece, access, nest.level));
      if (!cell || !access->update || !access->is_bound)
        return false;
      for_each (Access, other, accesses)
        if (!are_same_or_apart(cell, cells->pdata[other_index], other->update == access->update))
          return false;
      g_ptr_array_add(cells, cell);
      g_ptr_array_add(accesses, access);
    }
  }
  return true;
}
