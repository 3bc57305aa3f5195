/* What tile sizes are chosen for. */
#pragma once

typedef struct {
  long first_cache_bytes, second_cache_bytes; /* of one core */
} Machine;

/* This machine, as hwloc reports it. */
const Machine *machine_here(void);
