/* Counts the cells that a tile in the middle of the iteration space touches. */
#include "workbench/footprints.h"

#include "transform/parts.h"

#include <hwloc.h>
#include <math.h>

/* isl counts row by row. A part with more rows than this is taken to fill its bounding box. */
enum { MAX_COUNTED_ROWS = 512 };

static void *read_caches(void *unused G_GNUC_UNUSED) {
  static double bytes[3];
  static const hwloc_obj_type_t types[] = {HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L3CACHE};
  hwloc_topology_t topology;
  if (hwloc_topology_init(&topology) != 0)
    return bytes;
  for (gsize i = hwloc_topology_load(topology) == 0 ? G_N_ELEMENTS(types) : 0; i-- > 0;) {
    hwloc_obj_t cache = hwloc_get_obj_by_type(topology, types[i], 0);
    bytes[i] = cache ? (double)cache->attr->cache.size : 0;
  }
  hwloc_topology_destroy(topology);
  return bytes;
}

/* The counters of an instance that has each iterator in the middle of its range. */
static void find_middle(const Piece *piece, const Sizes *sizes, double *counters) {
  g_autoptr(isl_set) rest = sizes_apply(sizes, isl_set_copy(piece->domain));
  double iterators[MAX_DEPTH] = {0};
  for (int d = 0; d < piece->statement->depth; d++) {
    Interval range = set_interval(rest, d);
    double middle = floor((range.low + range.high) / 2);
    rest = isl_set_lower_bound_si(rest, isl_dim_set, d, (int)CLAMP(middle, G_MININT, G_MAXINT));
    iterators[d] = set_interval(rest, d).low;
    rest = isl_set_fix_si(rest, isl_dim_set, d, (int)CLAMP(iterators[d], G_MININT, G_MAXINT));
  }
  for (int level = 0; level < piece->depth; level++)
    counters[level] = linear_value(linear_new(sizes, piece->values[level]), iterators);
}

static isl_stat add_cells(isl_basic_set *part, void *total) {
  g_autoptr(isl_set) set = isl_set_from_basic_set(part);
  double rows = 1, box = 1;
  for (int d = 0; d < isl_set_dim(set, isl_dim_set); d++) {
    rows = box;
    box *= interval_length(set_interval(set, d));
  }
  bool is_counted = box > 1 && rows <= MAX_COUNTED_ROWS && !proven(isl_set_is_box(set));
  g_autoptr(isl_val) count = is_counted ? isl_set_count_val(set) : NULL;
  *(double *)total += count ? isl_val_get_d(count) : box;
  return isl_stat_ok;
}

static isl_set *instances_at(const Piece *piece, const Sizes *sizes, const double *counters,
                             int fixed) {
  isl_set *instances =
      isl_set_intersect_params(isl_set_copy(piece->domain), isl_set_copy(sizes->point));
  for (int level = 0; level < fixed; level++) {
    isl_aff *offset = isl_aff_add_constant_si(isl_aff_copy(piece->values[level]),
                                              -(int)CLAMP(counters[level], -G_MAXINT, G_MAXINT));
    instances = isl_set_intersect(instances, isl_pw_aff_zero_set(isl_pw_aff_from_aff(offset)));
  }
  return instances;
}

/* With the first `fixed` counters held at the middle. */
static double bytes_touched(const Plan *plan, Nest nest, const Sizes *sizes, int fixed) {
  const Piece *deepest = plan_piece(plan, nest.first);
  for (guint p = nest.first; p < nest.end; p++)
    deepest = plan_piece(plan, p)->depth > deepest->depth ? plan_piece(plan, p) : deepest;
  double counters[MAX_LEVELS] = {0}, bytes = 0;
  find_middle(deepest, sizes, counters);
  g_autoptr(GHashTable) touched = g_hash_table_new(NULL, NULL);
  for (guint p = nest.first; p < nest.end; p++) {
    const Piece *piece = plan_piece(plan, p);
    g_autoptr(isl_set) instances = instances_at(piece, sizes, counters, fixed);
    for_each (Access, access, piece->statement->accesses) {
      isl_set *cells = sizes_apply(
          sizes, isl_set_apply(isl_set_copy(instances), isl_map_copy(access->relation)));
      isl_set *known = g_hash_table_lookup(touched, access->array);
      g_hash_table_insert(touched, access->array, known ? isl_set_union(known, cells) : cells);
    }
  }
  for_each (Array, array, plan->scop->arrays) {
    g_autoptr(isl_set) cells =
        isl_set_make_disjoint(isl_set_coalesce(g_hash_table_lookup(touched, array)));
    double count = 0;
    if (cells)
      isl_set_foreach_basic_set(cells, add_cells, &count);
    bytes += count * element_bytes(array);
  }
  return bytes;
}

json_t *footprints_json(const Plan *plan, const Sizes *sizes) {
  static GOnce once = G_ONCE_INIT;
  const double *caches = g_once(&once, read_caches, NULL);
  g_autoptr(GArray) nests = plan_nests(plan);
  json_t *loops = json_object();
  for (guint i = 0; i < nests->len; i++) {
    Nest nest = g_array_index(nests, Nest, i);
    bool is_tiled = false;
    for (int level = 0; level <= nest.level; level++)
      is_tiled |= plan_piece(plan, nest.first)->loops[level]->tile > 0;
    int fixed = nest.level + (nest_loop(plan, nest)->tile > 0);
    if (is_tiled)
      json_object_set_new(loops, nest_label(plan, nest),
                          json_real(bytes_touched(plan, nest, sizes, fixed)));
  }
  return json_pack("{so s[fff] so}", "bytes", loops, "caches", caches[0], caches[1], caches[2],
                   "sizes", sizes_json(sizes));
}
