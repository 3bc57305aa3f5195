/* The race between a region's two forms, on a clock of our own. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static unsigned long ticks;

/* clang-format off */
#include "../../runtime/region_macros.h"
#include "../../runtime/region_state.h"
#define lw_clock() ticks
#include "../../runtime/region_race.h"
/* clang-format on */

/* How many of the entries run the new loops. */
static int new_laps(int entries, unsigned long work, unsigned long new_ticks,
                    unsigned long written_ticks) {
  struct lw_race races[lw_size_classes] = {0};
  int count = 0;
  for (int entry = 0; entry < entries; entry++) {
    LW_RACE(lap);
    const _Bool is_new = lw_begin_lap(&lap, races, work);
    ticks += is_new ? new_ticks : written_ticks;
    count += is_new;
  }
  return count;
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

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(slow_long_laps_soon_give_way),
                                     cmocka_unit_test(long_laps_that_gain_lose_one_entry),
                                     cmocka_unit_test(fast_kernels_are_not_interrupted),
                                     cmocka_unit_test(short_laps_race_after_a_warm_up)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
