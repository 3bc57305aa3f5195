/* Generated loops count in 64 bits, and a step must not make their bounds overflow. A bound is at
   most a size, which the run-time tests limit, times a minor of the counters' matrix; and that is
   at most the product of its rows' lengths. */
#include "transform/steps/edit.h"

#include <math.h>

static const double LARGEST_SCALE = 1 << 20, LARGEST_CONSTANT = 1L << 32;

static double absolute(isl_val *taken) {
  g_autoptr(isl_val) value = taken;
  return value ? fabs(isl_val_get_d(value)) : 0;
}

/* The sum of the function's coefficients; infinite if a constant or a divisor is too large. */
static double scale_of(isl_aff *function) {
  if (absolute(isl_aff_get_constant_val(function)) > LARGEST_CONSTANT ||
      absolute(isl_aff_get_denominator_val(function)) > LARGEST_SCALE)
    return INFINITY;
  double scale = 0;
  for (enum isl_dim_type type = isl_dim_param; type <= isl_dim_in; type++)
    for (int i = 0; i < isl_aff_dim(function, type); i++)
      scale += absolute(isl_aff_get_coefficient_val(function, type, i));
  for (int i = 0; i < isl_aff_dim(function, isl_dim_div); i++) {
    double factor = absolute(isl_aff_get_coefficient_val(function, isl_dim_div, i));
    g_autoptr(isl_aff) fraction = factor ? isl_aff_get_div(function, i) : NULL;
    scale += fraction ? factor * scale_of(fraction) : 0;
  }
  return scale;
}

static isl_stat widen_by_constraint(isl_constraint *taken, void *scale) {
  g_autoptr(isl_constraint) constraint = taken;
  g_autoptr(isl_aff) function = isl_constraint_get_aff(constraint);
  *(double *)scale = fmax(*(double *)scale, scale_of(function));
  return isl_stat_ok;
}

static isl_stat widen_by_part(isl_basic_set *taken, void *scale) {
  g_autoptr(isl_basic_set) part = taken;
  return isl_basic_set_foreach_constraint(part, widen_by_constraint, scale);
}

bool require_small_numbers(Edit *edit) {
  for_each (Piece, piece, edit->plan->pieces) {
    double scale = 1;
    if (piece->domain != piece->statement->domain) {
      g_autoptr(isl_set) part = isl_set_compute_divs(
          isl_set_gist(isl_set_copy(piece->domain), isl_set_copy(piece->statement->domain)));
      isl_set_foreach_basic_set(part, widen_by_part, &scale);
    }
    for (int level = 0; level < piece->depth; level++)
      scale *= fmax(scale_of(piece->values[level]), 1);
    if (scale > LARGEST_SCALE)
      return refuse(edit, REFUSAL_SHAPE,
                    "the numbers are so large that the loops round %s could overflow",
                    statement_label(edit->plan->scop, piece->statement));
  }
  return true;
}
