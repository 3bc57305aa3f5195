/* The functions that are the same for all new loops, compiled once when Loopwright is built.
   codegen/prebuilt.c puts their assembly into objects. They are for any x86-64, so what depends on
   the width of vectors, or on a macro of the user's, must be inline or in another header. */
#include "openmp_loader.inc"

#include "region_macros.h"
#undef LW_OUTLINE
#define LW_OUTLINE __attribute__((__noinline__))

#include "region_state.h"
#include "region_arithmetic.h"
#include "region_race.h"
#include "region_threads.h"
#include "region_tally.h"
#include "loop_ranges.h"
#include "loop_team.h"
#include "loop_pace.h"
#include "loop_buffers.h"
#include "loop_order.h"

/* These take the place of the loader's jumps. A team whose `if` clause fails runs at once, without
   the library, so its loop needs no second copy for small jobs. */
static __thread _Bool lw_runs_alone;

#define LW_REAL(name) ((__typeof__(lw_##name) *)loopwright_to_##name)
#define LW_STAND_IN(type, name, ...)                                                               \
  type lw_##name(__VA_ARGS__) __asm__(#name);                                                      \
  type lw_##name(__VA_ARGS__)

LW_STAND_IN(void, GOMP_parallel, void (*lw_each)(void *), void *lw_data, unsigned lw_size,
            unsigned lw_flags) {
  const _Bool lw_was_alone = lw_runs_alone;
  lw_runs_alone = lw_size == 1;
  if (lw_runs_alone)
    lw_each(lw_data);
  else
    LW_REAL(GOMP_parallel)(lw_each, lw_data, lw_size, lw_flags);
  lw_runs_alone = lw_was_alone;
}

LW_STAND_IN(int, omp_get_num_threads, void) {
  return lw_runs_alone ? 1 : LW_REAL(omp_get_num_threads)();
}

LW_STAND_IN(int, omp_get_thread_num, void) {
  return lw_runs_alone ? 0 : LW_REAL(omp_get_thread_num)();
}

/* Alone, the first chunk is the whole loop. */
#define LW_SCHEDULE(start, next)                                                                   \
  LW_STAND_IN(_Bool, start, long lw_first, long lw_end, long lw_step, long lw_chunk,               \
              long *lw_from, long *lw_to) {                                                        \
    if (!lw_runs_alone)                                                                            \
      return LW_REAL(start)(lw_first, lw_end, lw_step, lw_chunk, lw_from, lw_to);                  \
    *lw_from = lw_first;                                                                           \
    *lw_to = lw_end;                                                                               \
    return lw_step > 0 ? lw_first < lw_end : lw_first > lw_end;                                    \
  }                                                                                                \
  LW_STAND_IN(_Bool, next, long *lw_from, long *lw_to) {                                           \
    return !lw_runs_alone && LW_REAL(next)(lw_from, lw_to);                                        \
  }
LW_SCHEDULE(GOMP_loop_nonmonotonic_dynamic_start, GOMP_loop_nonmonotonic_dynamic_next)
LW_SCHEDULE(GOMP_loop_nonmonotonic_guided_start, GOMP_loop_nonmonotonic_guided_next)

#define LW_UNLESS_ALONE(name)                                                                      \
  LW_STAND_IN(void, name, void) {                                                                  \
    if (!lw_runs_alone)                                                                            \
      LW_REAL(name)();                                                                             \
  }
LW_UNLESS_ALONE(GOMP_loop_end_nowait)
LW_UNLESS_ALONE(GOMP_atomic_start)
LW_UNLESS_ALONE(GOMP_atomic_end)
