/* Small operations on affine functions and sets. */
#include "support/affine.h"

long greatest_common_divisor(long a, long b) {
  return b ? greatest_common_divisor(b, a % b) : ABS(a);
}

bool value_to_long(isl_val *value, long *result) {
  bool fits = proven(isl_val_is_int(value)) && isl_val_cmp_si(value, G_MAXINT64 / 2) < 0 &&
              isl_val_cmp_si(value, G_MININT64 / 2) > 0;
  if (fits)
    *result = isl_val_get_num_si(value);
  isl_val_free(value);
  return fits;
}

static isl_stat take_piece(isl_set *domain, isl_aff *piece, void *result) {
  isl_set_free(domain);
  *(isl_aff **)result = piece;
  return isl_stat_ok;
}

isl_aff *affine_single_piece(isl_pw_aff *function) {
  isl_aff *piece = NULL;
  if (isl_pw_aff_n_piece(function) == 1)
    isl_pw_aff_foreach_piece(function, take_piece, (void *)&piece);
  return piece;
}

bool affine_is_constant(isl_pw_aff *function, long *value) {
  g_autoptr(isl_aff) piece = affine_single_piece(function);
  return piece && proven(isl_aff_is_cst(piece)) &&
         value_to_long(isl_aff_get_constant_val(piece), value);
}

long affine_content(isl_pw_aff *function) {
  g_autoptr(isl_aff) piece = affine_single_piece(function);
  long divisor = 0, value, sign = 0;
  if (!piece || isl_aff_dim(piece, isl_dim_div) ||
      !value_to_long(isl_aff_get_constant_val(piece), &divisor))
    return 1;
  for (enum isl_dim_type type = isl_dim_param; type <= isl_dim_in; type++)
    for (int i = 0; i < isl_aff_dim(piece, type); i++) {
      if (!value_to_long(isl_aff_get_coefficient_val(piece, type, i), &value))
        return 1;
      if (!sign && value)
        sign = value > 0 ? 1 : -1;
      divisor = greatest_common_divisor(divisor, value);
    }
  return sign ? sign * divisor : divisor;
}

isl_pw_aff *set_extreme(isl_set *set, int dimension, bool greatest, isl_set *context,
                        long otherwise) {
  isl_set *line = isl_set_intersect_params(isl_set_copy(set), isl_set_copy(context));
  int count = isl_set_dim(line, isl_dim_set);
  line = isl_set_project_out(line, isl_dim_set, dimension + 1, count - dimension - 1);
  line = isl_set_project_out(line, isl_dim_set, 0, dimension);
  return line_extreme(isl_set_coalesce(isl_set_remove_divs(line)), greatest, context, otherwise);
}

isl_pw_aff *line_extreme(isl_set *line, bool greatest, isl_set *context, long otherwise) {
  if (!proven(greatest ? isl_set_dim_has_upper_bound(line, isl_dim_set, 0)
                       : isl_set_dim_has_lower_bound(line, isl_dim_set, 0))) {
    isl_set_free(line);
    return NULL;
  }
  isl_pw_aff *extreme = greatest ? isl_set_dim_max(line, 0) : isl_set_dim_min(line, 0);
  isl_set *rest =
      isl_set_subtract(isl_set_copy(context), isl_pw_aff_domain(isl_pw_aff_copy(extreme)));
  isl_val *filler = isl_val_int_from_si(isl_set_get_ctx(context), otherwise);
  extreme = isl_pw_aff_union_add(extreme, isl_pw_aff_val_on_domain(rest, filler));
  return isl_pw_aff_coalesce(isl_pw_aff_gist(isl_pw_aff_coalesce(extreme), isl_set_copy(context)));
}

isl_aff *affine_variable(isl_space *space, int dimension) {
  return isl_aff_var_on_domain(isl_local_space_from_space(space), isl_dim_set, dimension);
}

isl_aff *affine_times(isl_aff *function, long factor) {
  return function
             ? isl_aff_scale_val(function, isl_val_int_from_si(isl_aff_get_ctx(function), factor))
             : NULL;
}

long affine_coefficient(isl_aff *function, int dimension) {
  long value = 0;
  value_to_long(isl_aff_get_coefficient_val(function, isl_dim_in, dimension), &value);
  return value;
}

isl_set *set_widths(isl_set *set) {
  return isl_map_deltas(isl_map_from_domain_and_range(isl_set_copy(set), isl_set_copy(set)));
}

long set_largest(isl_set *set, int dimension) {
  long value;
  return value_to_long(isl_set_dim_max_val(isl_set_copy(set), dimension), &value) ? value
                                                                                  : G_MAXINT64;
}

static isl_stat take_tuple(isl_set *domain, isl_multi_aff *piece, void *result) {
  isl_set_free(domain);
  *(isl_multi_aff **)result = piece;
  return isl_stat_error; /* one is enough */
}

isl_multi_aff *affine_tuple_of(isl_pw_multi_aff *function) {
  isl_multi_aff *piece = NULL;
  isl_pw_multi_aff_foreach_piece(function, take_tuple, (void *)&piece);
  return piece;
}
