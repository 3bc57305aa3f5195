/* Closed forms for the closure of uniform and d-form relations (Kelly, Pugh, Rosser, Shpeisman). */
#include "closure/forms.h"

/* The distances between positions, at any value of the parameters. */
static isl_set *distances_of(const Graph *graph, isl_union_map *relation) {
  g_autoptr(isl_union_map) position = graph_position(graph);
  isl_union_set *distances = isl_union_map_deltas(relation_image(relation, position));
  return isl_set_project_out_all_params(isl_set_from_union_set(distances));
}

/* Takes `distances`. The pairs that far apart which start and end where the relation does. */
static isl_union_map *pairs_at(const Graph *graph, isl_union_map *relation, isl_set *distances) {
  g_autoptr(isl_union_map) instance = isl_union_map_reverse(graph_position(graph));
  g_autoptr(isl_union_map) moves = isl_union_map_from_map(isl_set_translation(distances));
  isl_union_map *pairs = relation_image(moves, instance);
  pairs = isl_union_map_intersect_domain(pairs, isl_union_set_coalesce(relation_domain(relation)));
  return isl_union_map_intersect_range(pairs, isl_union_set_coalesce(relation_range(relation)));
}

isl_union_map *form_uniform(const Graph *graph, isl_union_map *relation) {
  g_autoptr(isl_set) distances = distances_of(graph, relation);
  g_autoptr(isl_basic_set_list) pieces = isl_set_get_basic_set_list(distances);
  isl_size count = isl_basic_set_list_size(pieces);
  if (count <= 0)
    return NULL;
  /* { [k1, k2, ...] -> k1 d1 + k2 d2 + ... } */
  g_autoptr(isl_space) counts = isl_space_set_alloc(isl_set_get_ctx(distances), 0, (unsigned)count);
  g_autoptr(isl_multi_aff) sum = isl_multi_aff_zero(
      isl_space_map_from_domain_and_range(isl_space_copy(counts), isl_set_get_space(distances)));
  for (int k = 0; k < count; k++) {
    g_autoptr(isl_set) piece = isl_set_from_basic_set(isl_basic_set_list_get_at(pieces, k));
    if (!proven(isl_set_is_singleton(piece)) || isl_set_is_empty(piece) != isl_bool_false)
      return NULL;
    g_autoptr(isl_point) step = isl_set_sample_point(isl_set_copy(piece));
    for (int i = 0; i < (int)graph->depth + 2; i++) {
      isl_aff *term =
          isl_aff_set_coefficient_val(isl_multi_aff_get_at(sum, i), isl_dim_in, k,
                                      isl_point_get_coordinate_val(step, isl_dim_set, i));
      sum = isl_multi_aff_set_at(sum, i, term);
    }
  }
  isl_constraint *some = isl_constraint_set_constant_si(
      isl_constraint_alloc_inequality(isl_local_space_from_space(isl_space_copy(counts))), -1);
  for (int k = 0; k < count; k++)
    some = isl_constraint_set_coefficient_si(some, isl_dim_set, k, 1);
  isl_set *paths = isl_set_add_constraint(isl_set_nat_universe(isl_space_copy(counts)), some);
  return pairs_at(graph, relation,
                  isl_set_apply(paths, isl_map_from_multi_aff(isl_multi_aff_copy(sum))));
}

/* d[i] - factor * k, where k is the last dimension of `space`. */
static isl_aff *excess(isl_space *space, int i, isl_val *factor) {
  isl_aff *value = isl_aff_zero_on_domain_space(isl_space_copy(space));
  value = isl_aff_set_coefficient_si(value, isl_dim_in, i, 1);
  return isl_aff_set_coefficient_val(value, isl_dim_in, isl_space_dim(space, isl_dim_set) - 1,
                                     isl_val_neg(isl_val_copy(factor)));
}

/* Takes `paths`, and adds what is known of dimension i after k steps. */
static isl_set *bound_dimension(isl_set *paths, isl_set *distances, int i) {
  g_autoptr(isl_space) space = isl_set_get_space(paths);
  g_autoptr(isl_val) low = isl_set_dim_min_val(isl_set_copy(distances), i);
  g_autoptr(isl_val) high = isl_set_dim_max_val(isl_set_copy(distances), i);
  if (proven(isl_val_is_int(low)))
    paths =
        isl_set_intersect(paths, isl_pw_aff_nonneg_set(isl_pw_aff_from_aff(excess(space, i, low))));
  if (proven(isl_val_is_int(high)))
    paths = isl_set_intersect(
        paths, isl_pw_aff_nonneg_set(isl_pw_aff_from_aff(isl_aff_neg(excess(space, i, high)))));

  isl_stride_info *info = isl_set_get_stride_info(distances, i);
  g_autoptr(isl_val) stride = isl_stride_info_get_stride(info);
  g_autoptr(isl_aff) offset = isl_stride_info_get_offset(info);
  isl_stride_info_free(info);
  g_autoptr(isl_val) residue = isl_aff_get_constant_val(offset);
  if (isl_val_cmp_si(stride, 1) <= 0 || !proven(isl_aff_is_cst(offset)) ||
      !proven(isl_val_is_int(residue)))
    return paths;
  isl_aff *remainder = isl_aff_mod_val(excess(space, i, residue), isl_val_copy(stride));
  return isl_set_intersect(paths, isl_set_from_basic_set(isl_aff_zero_basic_set(remainder)));
}

isl_union_map *form_box(const Graph *graph, isl_union_map *relation) {
  g_autoptr(isl_set) distances = distances_of(graph, relation);
  if (!distances)
    return NULL;
  unsigned width = graph->depth + 2;
  isl_set *paths = isl_set_universe(isl_space_set_alloc(isl_set_get_ctx(distances), 0, width + 1));
  paths = isl_set_lower_bound_si(paths, isl_dim_set, width, 1);
  for (int i = 0; i < (int)width && paths; i++)
    paths = bound_dimension(paths, distances, i);
  return pairs_at(graph, relation, isl_set_project_out(paths, isl_dim_set, width, 1));
}
