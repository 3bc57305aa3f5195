/* Changes the size of tiles that any step or tactic has made. */
#include "transform/tile_size.h"

#include "transform/parts.h"

/* The value with its rounding left out: floor(i / 32) becomes i / 32. */
static isl_aff *unrounded(isl_aff *value) {
  isl_aff *exact = isl_aff_copy(value);
  int count = isl_aff_dim(value, isl_dim_div);
  for (int k = 0; k < count; k++)
    exact = isl_aff_set_coefficient_si(exact, isl_dim_div, k, 0);
  for (int k = 0; k < count; k++)
    exact =
        isl_aff_add(exact, isl_aff_scale_val(isl_aff_get_div(value, k),
                                             isl_aff_get_coefficient_val(value, isl_dim_div, k)));
  return exact;
}

static void resize(Plan *plan, Piece *piece, int level, int size) {
  g_autoptr(isl_aff) old = isl_aff_copy(piece->values[level]);
  isl_aff *counter = affine_times(unrounded(old), piece->loops[level]->tile);
  piece_set_value(plan, piece, level, isl_aff_floor(isl_aff_scale_down_ui(counter, size)));
  /* A wavefront round the tiles counts the sum of their counters. */
  int wave = level - 1;
  while (wave >= 0 && !piece->loops[wave]->is_wavefront && piece->loops[wave]->tile)
    wave--;
  if (wave < 0 || !piece->loops[wave]->is_wavefront || wave + 2 >= piece->depth)
    return;
  g_autoptr(isl_aff) rest = isl_aff_sub(isl_aff_copy(piece->values[wave]), isl_aff_copy(old));
  g_autoptr(isl_aff) other = isl_aff_copy(piece->values[wave + 1 + (level == wave + 1)]);
  if (level <= wave + 2 && values_are_equal(rest, other))
    piece_set_value(plan, piece, wave,
                    isl_aff_add(isl_aff_copy(other), isl_aff_copy(piece->values[level])));
}

void plan_resize_tiles(Plan *plan, Nest nest, int size) {
  for (guint p = nest.first; p < nest.end; p++)
    resize(plan, plan_piece(plan, p), nest.level, size);
  nest_loop(plan, nest)->tile = size;
}
