/* Reads the cache sizes. */
#include "tactics/machine.h"
#include <glib.h>
#include <hwloc.h>

static void read_size(hwloc_topology_t topology, hwloc_obj_type_t type, long *bytes) {
  hwloc_obj_t cache = hwloc_get_obj_by_type(topology, type, 0);
  if (cache && cache->attr->cache.size)
    *bytes = (long)cache->attr->cache.size;
}

static void *describe(void *unused G_GNUC_UNUSED) {
  static Machine machine = {32 << 10, 512 << 10}; /* where the system does not say */
  hwloc_topology_t topology;
  if (hwloc_topology_init(&topology) != 0)
    return &machine;
  if (hwloc_topology_load(topology) == 0) {
    read_size(topology, HWLOC_OBJ_L1CACHE, &machine.first_cache_bytes);
    read_size(topology, HWLOC_OBJ_L2CACHE, &machine.second_cache_bytes);
  }
  hwloc_topology_destroy(topology);
  return &machine;
}

const Machine *machine_here(void) {
  static GOnce once = G_ONCE_INIT;
  return g_once(&once, describe, NULL);
}
