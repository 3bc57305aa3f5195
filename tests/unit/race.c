/* The race between a region's two forms, and the look at the load, on clocks of our own. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static unsigned long ticks;

/* clang-format off */
#include "../../runtime/region_macros.h"
#include "../../runtime/region_state.h"
#define lw_clock() ticks
#define lw_system(call, who, answer, none) answer_for(call, answer)
static void answer_for(long call, long *words);
#include "../../runtime/region_race.h"
/* clang-format on */

static long passed, run, stops; /* the first two in microseconds */

static void answer_for(long call, long *words) {
  if (call == lw_gettime)
    words[1] = passed * 1000;
  else
    words[1] = run, words[17] = stops;
}

static _Bool is_crowded_after(long milliseconds, long of_own, long preemptions) {
  ticks += milliseconds * lw_millisecond();
  passed += 1000 * milliseconds, run += 1000 * of_own, stops += preemptions;
  return lw_is_crowded();
}

static void only_a_shared_core_is_crowded(void **state) {
  (void)state;
  assert_false(is_crowded_after(100, 10, 9)); /* the first look has nothing to compare with */
  assert_false(is_crowded_after(30, 29, 5));
  assert_false(is_crowded_after(500, 40, 2)); /* it slept */
  assert_true(is_crowded_after(32, 16, 4));
  assert_true(is_crowded_after(2, 2, 0)); /* too soon for another look */
  assert_true(is_crowded_after(24, 4, 1));
  assert_false(is_crowded_after(24, 24, 1));
}

/* How many of the entries run the new loops. */
static int go_on(struct lw_race *races, int entries, unsigned long work, unsigned long new_ticks,
                 unsigned long written_ticks) {
  int count = 0;
  for (int entry = 0; entry < entries; entry++) {
    LW_RACE(lap);
    const _Bool is_new = lw_begin_lap(&lap, races, work);
    ticks += is_new ? new_ticks : written_ticks;
    count += is_new;
  }
  return count;
}

static int new_laps(int entries, unsigned long work, unsigned long new_ticks,
                    unsigned long written_ticks) {
  return go_on((struct lw_race[lw_size_classes]){0}, entries, work, new_ticks, written_ticks);
}

static void slow_long_laps_soon_give_way(void **state) {
  (void)state;
  const unsigned long lap = 10 * lw_millisecond();
  assert_in_range(new_laps(16, lap, lap, lap / 2), 3, 5);
}

static void long_laps_that_gain_lose_one_entry(void **state) {
  (void)state;
  const unsigned long lap = 10 * lw_millisecond();
  assert_int_equal(new_laps(100, lap, lap, 2 * lap), 99);
}

static void fast_kernels_are_not_interrupted(void **state) {
  (void)state;
  const unsigned long lap = 10 * lw_millisecond();
  assert_int_equal(new_laps(1000, 100 * lap, lap, 50 * lap), 1000);
}

static void short_laps_race_after_a_warm_up(void **state) {
  (void)state;
  assert_int_equal(new_laps(100, 5000, 5000, 4000), lw_warm_up + lw_laps + 5);
  assert_in_range(new_laps(100000, 5000, 5000, 4000), 0, 60);
  assert_in_range(new_laps(100000, 5000, 4000, 5000), 100000 - 60, 100000);
}

static void one_stall_decides_nothing(void **state) {
  (void)state;
  struct lw_race races[lw_size_classes] = {0};
  go_on(races, lw_warm_up + 1, 5000, 2500, 5000);
  go_on(races, 1, 5000, 500000, 5000);
  assert_int_equal(go_on(races, 100, 5000, 2500, 5000), 100 - (lw_laps + 1));
}

static void new_loops_come_back_after_a_busy_spell(void **state) {
  (void)state;
  const unsigned long lap = lw_millisecond() / 10;
  struct lw_race races[lw_size_classes] = {0};
  go_on(races, 100000, lap, lap / 2, lap);
  assert_in_range(go_on(races, 1000000, lap, 2 * lap, lap), 0, 900000);
  assert_in_range(go_on(races, 10000, lap, lap / 2, lap), 8500, 10000);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(only_a_shared_core_is_crowded),
                                     cmocka_unit_test(slow_long_laps_soon_give_way),
                                     cmocka_unit_test(long_laps_that_gain_lose_one_entry),
                                     cmocka_unit_test(fast_kernels_are_not_interrupted),
                                     cmocka_unit_test(short_laps_race_after_a_warm_up),
                                     cmocka_unit_test(one_stall_decides_nothing),
                                     cmocka_unit_test(new_loops_come_back_after_a_busy_spell)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
