/* The functions that are the same for all new loops, compiled once when Loopwright is built.
   launcher/prebuilt.c puts their assembly into objects. They are for any x86-64, so what depends on
   the width of vectors, or on a macro of the user's, must be inline or in another header. */
#include "openmp_loader.inc"

#define LW_OUTLINE __attribute__((__noinline__))

/* clang-format off */
#include "region_macros.h"
#include "region_state.h"
#include "region_race.h"
#include "region_tally.h"
#include "loop_ranges.h"
#include "loop_team.h"
#include "loop_buffers.h"
#include "loop_order.h"
/* clang-format on */

int lw_has_openmp(void) { return LOOPWRIGHT_HAS_OPENMP; }
