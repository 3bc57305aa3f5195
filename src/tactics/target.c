/* A common processor of today, with the cache sizes of this one where the system tells them. */
#include "tactics/target.h"
#include <glib.h>
#include <hwloc.h>

static void read_size(hwloc_topology_t topology, hwloc_obj_type_t type, long *bytes) {
  hwloc_obj_t cache = hwloc_get_obj_by_type(topology, type, 0);
  if (cache && cache->attr->cache.size)
    *bytes = (long)cache->attr->cache.size;
}

static void read_caches(Target *target) {
  hwloc_topology_t topology;
  if (hwloc_topology_init(&topology) != 0)
    return;
  if (hwloc_topology_load(topology) == 0) {
    read_size(topology, HWLOC_OBJ_L1CACHE, &target->l1_bytes);
    read_size(topology, HWLOC_OBJ_L2CACHE, &target->l2_bytes);
  }
  hwloc_topology_destroy(topology);
}

/* The sizes with no formula were found by measurement, and matter little within a factor of two. */
static Tiles tiles_for(const Target *target) {
  enum { CELL = 8, STREAMS = 8, COLUMNS = 256 };
  int bits = CLAMP((int)g_bit_storage(target->l1_bytes / CELL) - 1, 10, 14);
  return (Tiles){.square = 1 << (bits - 2) / 2,
                 .strip = (1 << bits) / STREAMS,
                 .narrow_strip = 4 * target->line_bytes / CELL,
                 .shared_strip = 1 << bits,
                 .product = {40 * KERNEL_ROWS, COLUMNS},
                 .ragged = 16 * KERNEL_ROWS,
                 .panel_bytes = CLAMP(target->l2_bytes / 2 / COLUMNS, 1024, 2048),
                 .stencil = {[2] = {64}, [3] = {16, 32}, [4] = {8, 32, 8}},
                 .sweep = {64, 512}};
}

static void *describe(void *unused G_GNUC_UNUSED) {
  static Target target = {.l1_bytes = 32 << 10,
                          .l2_bytes = 512 << 10,
                          .line_bytes = 64,
                          .vector_bytes = 32,
                          .summed_bytes = 1,
                          .guard_price = 2000,
                          .lone_price = 15000,
                          .packing_price = 30000,
                          .library_price = 12000000,
                          .team_price = 200000};
  read_caches(&target);
  target.tiles = tiles_for(&target);
  return &target;
}

const Target *target_here(void) {
  static GOnce once = G_ONCE_INIT;
  return g_once(&once, describe, NULL);
}
