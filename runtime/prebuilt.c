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

/* These take the place of the loader's jumps. A team whose `if` clause fails runs at once, without
   the library, so its loop needs no second copy for small jobs. */
static __thread _Bool lw_runs_alone;

typedef void lw_part(void *);
void lw_parallel(lw_part *, void *, unsigned, unsigned) __asm__("GOMP_parallel");
int lw_team_size(void) __asm__("omp_get_num_threads");

void lw_parallel(lw_part *lw_each, void *lw_data, unsigned lw_size, unsigned lw_flags) {
  const _Bool lw_was_alone = lw_runs_alone;
  lw_runs_alone = lw_size == 1;
  if (lw_runs_alone)
    lw_each(lw_data);
  else
    ((__typeof__(lw_parallel) *)loopwright_to_GOMP_parallel)(lw_each, lw_data, lw_size, lw_flags);
  lw_runs_alone = lw_was_alone;
}

int lw_team_size(void) {
  return lw_runs_alone ? 1 : ((int (*)(void))loopwright_to_omp_get_num_threads)();
}

int lw_thread(void) {
  return lw_runs_alone ? 0 : ((int (*)(void))loopwright_to_omp_get_thread_num)();
}
