/* Small operations on relations between statement instances.

   Throughout src/closure, arguments are borrowed and results belong to the caller. The functions of
   this file run under the caller's budget; the others set their own, so call them outside one. */
#pragma once

#include "support/isl.h"

/* { x -> z : x -> y in `first` and y -> z in `second` } */
isl_union_map *relation_then(isl_union_map *first, isl_union_map *second);
isl_union_map *relation_union(isl_union_map *one, isl_union_map *other);
isl_union_map *relation_reverse(isl_union_map *relation);
isl_union_set *relation_domain(isl_union_map *relation);
isl_union_set *relation_range(isl_union_map *relation);

/* The instances at either end of a pair. */
isl_union_set *relation_ends(isl_union_map *relation);
/* The pairs with both ends in `instances`. */
isl_union_map *relation_within(isl_union_map *relation, isl_union_set *instances);
/* { f(x) -> f(y) : x -> y in `relation` } */
isl_union_map *relation_image(isl_union_map *relation, isl_union_map *f);
/* The image without the pairs x -> x: the dependences between tiles, if `f` gives the tile. */
isl_union_map *relation_between(isl_union_map *relation, isl_union_map *f);

/* The ultimate sources: instances that start a dependence and end none. */
isl_union_set *relation_sources(isl_union_map *relation);
/* The instances that neither start nor end one. */
isl_union_set *relation_isolated(isl_union_map *relation, isl_union_set *instances);

/* Whether it is proven that no x -> x is in the relation. */
bool relation_irreflexive(isl_union_map *relation);
/* Whether the set is proven finite at each value of the parameters. */
bool instances_finite(isl_union_set *instances);
/* Whether each element of the domain is proven to have a finite image. */
bool relation_finite_images(isl_union_map *relation);
