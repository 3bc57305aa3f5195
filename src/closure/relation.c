/* Small operations on relations between statement instances. */
#include "closure/relation.h"

isl_union_map *relation_then(isl_union_map *first, isl_union_map *second) {
  return isl_union_map_apply_range(isl_union_map_copy(first), isl_union_map_copy(second));
}

isl_union_map *relation_union(isl_union_map *one, isl_union_map *other) {
  return isl_union_map_union(isl_union_map_copy(one), isl_union_map_copy(other));
}

isl_union_map *relation_reverse(isl_union_map *relation) {
  return isl_union_map_reverse(isl_union_map_copy(relation));
}

isl_union_set *relation_domain(isl_union_map *relation) {
  return isl_union_map_domain(isl_union_map_copy(relation));
}

isl_union_set *relation_range(isl_union_map *relation) {
  return isl_union_map_range(isl_union_map_copy(relation));
}

isl_union_set *relation_ends(isl_union_map *relation) {
  return isl_union_set_coalesce(
      isl_union_set_union(relation_domain(relation), relation_range(relation)));
}

isl_union_map *relation_within(isl_union_map *relation, isl_union_set *instances) {
  isl_union_map *from =
      isl_union_map_intersect_domain(isl_union_map_copy(relation), isl_union_set_copy(instances));
  return isl_union_map_intersect_range(from, isl_union_set_copy(instances));
}

isl_union_map *relation_image(isl_union_map *relation, isl_union_map *f) {
  return isl_union_map_apply_domain(relation_then(relation, f), isl_union_map_copy(f));
}

static isl_union_map *identity_on_spaces(isl_union_map *relation) {
  isl_union_map *spaces = isl_union_map_universe(isl_union_map_copy(relation));
  return isl_union_set_identity(isl_union_map_domain(spaces));
}

isl_union_map *relation_between(isl_union_map *relation, isl_union_map *f) {
  isl_union_map *image = relation_image(relation, f);
  isl_union_map *identity = identity_on_spaces(image);
  return isl_union_map_coalesce(isl_union_map_subtract(image, identity));
}

isl_union_set *relation_sources(isl_union_map *relation) {
  return isl_union_set_coalesce(
      isl_union_set_subtract(relation_domain(relation), relation_range(relation)));
}

isl_union_set *relation_isolated(isl_union_map *relation, isl_union_set *instances) {
  return isl_union_set_coalesce(
      isl_union_set_subtract(isl_union_set_copy(instances), relation_ends(relation)));
}

bool relation_irreflexive(isl_union_map *relation) {
  g_autoptr(isl_union_map) identity = identity_on_spaces(relation);
  return proven(isl_union_map_is_disjoint(relation, identity));
}

/* isl's test counts an unbounded existential variable too, which errs on the safe side. */
static isl_bool set_finite(isl_set *set, void *unused G_GNUC_UNUSED) {
  g_autoptr(isl_set) hull = isl_set_remove_divs(isl_set_copy(set));
  return isl_set_is_bounded(hull);
}

bool instances_finite(isl_union_set *instances) {
  return proven(isl_union_set_every_set(instances, set_finite, NULL));
}

static isl_bool images_finite(isl_map *map, void *unused G_GNUC_UNUSED) {
  isl_size inputs = isl_map_dim(map, isl_dim_in);
  if (inputs < 0)
    return isl_bool_error;
  g_autoptr(isl_set) image = isl_map_range(isl_map_move_dims(
      isl_map_flatten(isl_map_copy(map)), isl_dim_param, 0, isl_dim_in, 0, (unsigned)inputs));
  return set_finite(image, NULL);
}

bool relation_finite_images(isl_union_map *relation) {
  return proven(isl_union_map_every_map(relation, images_finite, NULL));
}
