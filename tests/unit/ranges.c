/* The tests before a shared loop may be too cautious, but must never miss what counting finds. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#include <cmocka.h>
#include <glib.h>

#define LW_OUTLINE G_GNUC_UNUSED static
#define LW_INLINE static inline
#define LW_MIN MIN
#define LW_MAX MAX
#define LW_FLOOR_DIV(a, d) (((a) - ((a) < 0 ? (d) - 1 : 0)) / (d))
#include "../../runtime/loop_ranges.h"

enum { TRIALS = 20000, TERMS = 3 };

static struct lw_range some_range(GRand *random, int width) {
  long least = g_rand_int_range(random, -width, width);
  return lw_between(least, least + g_rand_int_range(random, 0, width));
}

static bool reaches(const struct lw_term *terms, int count, long target) {
  if (!count)
    return !target;
  for (long i = terms->lw_numbers.lw_least; i <= terms->lw_numbers.lw_most; i++)
    if (reaches(terms + 1, count - 1, target - i * terms->lw_factor))
      return true;
  return false;
}

static void sums_of_terms_are_never_missed(void **state G_GNUC_UNUSED) {
  static const long factors[] = {1, -1, 2, 3, 8, 12, -12, 24, 48, 100, 300};
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  int missed = 0, refuted = 0;
  for (int trial = 0; trial < TRIALS; trial++) {
    struct lw_term given[TERMS], sorted[TERMS + 1];
    int count = 0;
    for (int i = 0; i < TERMS; i++) {
      given[i] = (struct lw_term){factors[g_rand_int_range(random, 0, G_N_ELEMENTS(factors))],
                                  some_range(random, 12)};
      count = lw_add_term(sorted, count, given[i].lw_factor, given[i].lw_numbers);
    }
    long target = g_rand_int_range(random, -200, 200);
    bool is_reached = reaches(given, TERMS, target), may = lw_may_reach(sorted, count, target);
    assert_true(may || !is_reached);
    missed += !is_reached;
    refuted += !may;
  }
  assert_in_range(refuted, missed * 9 / 10, missed);
}

static void stretches_hold_a_hull_together(void **state G_GNUC_UNUSED) {
  g_autoptr(GRand) random = g_rand_new_with_seed(2);
  for (int trial = 0; trial < TRIALS; trial++) {
    struct lw_range ends[2 * TERMS], hull = some_range(random, 6);
    for (int i = 0; i < 2 * TERMS; i++)
      ends[i] = lw_just(g_rand_int_range(random, -8, 12));
    bool is_held = true;
    for (long at = hull.lw_least; at <= hull.lw_most; at++) {
      bool is_in_one = false;
      for (int i = 0; i < 2 * TERMS; i += 2)
        is_in_one |= ends[i].lw_least <= at && at < ends[i + 1].lw_least;
      is_held &= is_in_one;
    }
    assert_int_equal(lw_lies_in(hull, TERMS, ends), is_held);
  }
}

static void huge_products_are_unbounded(void **state G_GNUC_UNUSED) {
  struct lw_range product = lw_times(lw_between(-3, 1L << 40), lw_between(5, 1L << 40));
  assert_int_equal(product.lw_least, -(3L << 40));
  assert_int_equal(product.lw_most, LW_HUGE);
  product = lw_times(lw_just(1L << 40), lw_just(-(1L << 40)));
  assert_int_equal(product.lw_least, -LW_HUGE);
  assert_int_equal(product.lw_most, LW_HUGE);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(sums_of_terms_are_never_missed),
                                     cmocka_unit_test(stretches_hold_a_hull_together),
                                     cmocka_unit_test(huge_products_are_unbounded)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
