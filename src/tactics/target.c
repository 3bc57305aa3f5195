/* A common processor of today, with the cache sizes of this one where the system tells them. */
#include "tactics/target.h"
#include <glib.h>
#include <hwloc.h>

static void read_size(hwloc_topology_t topology, hwloc_obj_type_t type, long *bytes) {
  hwloc_obj_t cache = hwloc_get_obj_by_type(topology, type, 0);
  if (cache && cache->attr->cache.size)
    *bytes = (long)cache->attr->cache.size;
}

static void *describe(void *unused G_GNUC_UNUSED) {
  static Target target = {.l1_bytes = 32 << 10,
                          .l2_bytes = 512 << 10,
                          .line_bytes = 64,
                          .vector_bytes = 32,
                          .vector_registers = 16,
                          .guard_price = 2000,
                          .packing_price = 30000,
                          .library_price = 12000000,
                          .team_price = 200000};
  hwloc_topology_t topology;
  if (hwloc_topology_init(&topology) != 0)
    return &target;
  if (hwloc_topology_load(topology) == 0) {
    read_size(topology, HWLOC_OBJ_L1CACHE, &target.l1_bytes);
    read_size(topology, HWLOC_OBJ_L2CACHE, &target.l2_bytes);
  }
  hwloc_topology_destroy(topology);
  return &target;
}

const Target *target_here(void) {
  static GOnce once = G_ONCE_INIT;
  return g_once(&once, describe, NULL);
}
