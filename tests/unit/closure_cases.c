/* Closures, slices and steps of relations whose answers are known. */
#include "closure/check.h"
#include "closure/forest.h"
#include "closure/slices.h"
#include "closure/steps.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

static const ClosureOptions defaults = {0};

static void assert_map(isl_union_map *map, const char *text) {
  g_autoptr(isl_union_map) expected = isl_union_map_read_from_str(isl_union_map_get_ctx(map), text);
  if (!proven(isl_union_map_is_equal(map, expected)))
    fail_msg("expected %s\nfound %s", text, isl_union_map_to_str(map));
}

static void assert_closure(isl_ctx *ctx, const char *text, unsigned skipped, const char *method,
                           const char *expected) {
  g_autoptr(isl_union_map) relation = isl_union_map_read_from_str(ctx, text);
  g_autoptr(Closure) closure = closure_of(relation, &(ClosureOptions){.skipped = skipped});
  assert_int_equal(closure->accuracy, ACCURACY_EXACT);
  assert_string_equal(closure->method, method);
  assert_map(closure->map, expected);
}

static void test_each_fallback_can_be_exact(void **state) {
  assert_closure(*state, "{ [i] -> [i + 2]; [i] -> [i + 5] }", METHOD_ISL, "uniform distances",
                 "{ [i] -> [j] : j = i + 2 or j >= i + 4 }");
  assert_closure(*state, "{ [i] -> [j] : 3 <= j - i <= 4 }", METHOD_ISL, "d-form",
                 "{ [i] -> [j] : 3 <= j - i <= 4 or j >= i + 6 }");
  assert_closure(*state, "[n] -> { [i] -> [n - i] }", METHOD_ISL, "fixed point",
                 "[n] -> { [i] -> [n - i]; [i] -> [i] }");
  assert_closure(*state, "{ A[i] -> A[i + 1]; A[i] -> B[2i] }", METHOD_ISL, "by component",
                 "{ A[i] -> A[j] : j > i; A[i] -> B[j] : j >= 2i and j mod 2 = 0 }");
}

/* [0, i] walks on for ever, and so always seems to be on its way to [2, 0]. */
static void test_an_endless_path_arrives_nowhere(void **state) {
  g_autoptr(isl_union_map) relation =
      isl_union_map_read_from_str(*state, "{ [0, i] -> [0, i + 1]; [1, i] -> [2, j] }");
  g_autoptr(isl_union_map) false_pair = isl_union_map_read_from_str(*state, "{ [0, 0] -> [2, 0] }");
  for (unsigned skipped = 0; skipped <= METHOD_ISL; skipped++) {
    g_autoptr(Closure) closure = closure_of(relation, &(ClosureOptions){.skipped = skipped});
    assert_true(closure->accuracy == ACCURACY_OVER ||
                proven(isl_union_map_is_disjoint(closure->map, false_pair)));
  }
}

static void test_checkers_refuse(void **state) {
  g_autoptr(isl_union_set) instances = isl_union_set_read_from_str(*state, "{ S[0:9] }");
  g_autoptr(isl_union_map) dependences =
      isl_union_map_read_from_str(*state, "{ S[i = 0:6] -> S[i + 3] }");
  const struct {
    const char *function;
    bool slices, steps;
  } cases[] = {
      {"{ S[i] -> [i mod 3] }", true, false},
      {"{ S[i] -> [floor(i / 3)] }", false, true},
      {"{ S[i] -> [floor(i / 4)] }", false, false},
      {"{ S[i] -> [i mod 3] : i != 4 }", false, false},
      {"{ S[i] -> [i] : i != 4 }", false, false},
      {"{ S[i] -> [i : i + 1] }", false, false},
      {"{ S[i] -> A[i] : i < 3; S[i] -> B[i] : i >= 3 }", false, false},
      {"{ }", false, false},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(isl_union_map) function = isl_union_map_read_from_str(*state, cases[i].function);
    assert_int_equal(check_slices(instances, dependences, function, &defaults), cases[i].slices);
    assert_int_equal(check_steps(instances, dependences, function, &defaults), cases[i].steps);
  }
}

static void test_several_sources_share_a_slice(void **state) {
  g_autoptr(isl_union_map) dependences = isl_union_map_read_from_str(
      *state, "[n] -> { A[i] -> B[j] : 0 <= i < 2n and j = floor(i / 2) }");
  g_autoptr(isl_union_set) instances = relation_ends(dependences);
  g_autoptr(Slices) slices = slices_find(instances, dependences, &defaults);
  assert_int_equal(slices->accuracy, ACCURACY_EXACT);
  g_autoptr(isl_union_map) representative = slices_representatives(slices, dependences, &defaults);
  assert_map(representative,
             "[n] -> { A[i] -> A[i - (i mod 2)] : 0 <= i < 2n; B[j] -> A[2j] : 0 <= j < n }");
}

static void test_tree_shapes(void **state) {
  const char *relations[] = {
      [FOREST_CHAINS] = "{ [i] -> [2i]; [i] -> [4i] }",
      [FOREST_SPREADING] = "{ [i] -> [2i : 2i + 1] }",
      [FOREST_GATHERING] = "{ [i] -> [floor(i / 2)] }",
      "{ [i] -> [2i]; [i] -> [3i] }",
      "[n] -> { [i] -> [n - i] }",
  };
  g_autoptr(isl_union_set) instances = isl_union_set_read_from_str(*state, "[n] -> { [1:n] }");
  for (int shape = 0; shape < (int)G_N_ELEMENTS(relations); shape++) {
    g_autoptr(isl_union_map) pairs = isl_union_map_read_from_str(*state, relations[shape]);
    g_autoptr(isl_union_map) dependences = relation_within(pairs, instances);
    g_autoptr(Forest) forest = forest_find(instances, dependences, &defaults);
    assert_int_equal(forest ? (int)forest->shape : -1, shape <= FOREST_GATHERING ? shape : -1);
  }
}

static void test_steps_over_tiles(void **state) {
  g_autoptr(isl_union_set) instances =
      isl_union_set_read_from_str(*state, "[n] -> { S[0:n, 0:n] }");
  g_autoptr(isl_union_map) pairs =
      isl_union_map_read_from_str(*state, "{ S[i, j] -> S[i + 1, j]; S[i, j] -> S[i, j + 1] }");
  g_autoptr(isl_union_map) dependences = relation_within(pairs, instances);
  g_autoptr(isl_union_map) tile =
      isl_union_map_read_from_str(*state, "{ S[i, j] -> T[floor(i / 32), floor(j / 32)] }");
  g_autoptr(isl_union_set) tiles =
      isl_union_set_apply(isl_union_set_copy(instances), isl_union_map_copy(tile));
  g_autoptr(isl_union_map) between = relation_between(dependences, tile);
  g_autoptr(Closure) steps = steps_find(tiles, between, &defaults);
  assert_non_null(steps);
  assert_int_equal(steps->accuracy, ACCURACY_EXACT);
  assert_map(steps->map, "[n] -> { T[a, b] -> [a + b] : 0 <= 32a <= n and 0 <= 32b <= n }");
}

/* D = AB; F = DE; ...: row i of each product needs only row i of the one before. */
static void test_a_chain_of_products_splits_by_row(void **state) {
  g_autoptr(isl_union_map) dependences = isl_union_map_empty_ctx(*state);
  g_autoptr(isl_union_set) instances = isl_union_set_empty_ctx(*state);
  g_autoptr(isl_union_map) rows = isl_union_map_empty_ctx(*state);
  for (int p = 0; p < 100; p++) {
    g_autofree char *row = g_strdup_printf(
        "[n] -> { Z%d[i, j] -> [i] : 0 <= i, j < n; S%d[i, j, k] -> [i] : 0 <= i, j, k < n }", p,
        p);
    g_autofree char *pairs =
        g_strdup_printf("[n] -> { Z%d[i, j] -> S%d[i, j, 0]; S%d[i, j, k] -> S%d[i, j, k + 1];"
                        " S%d[i, k, n - 1] -> S%d[i, j, k] }",
                        p, p, p, p, p, p + 1);
    rows = isl_union_map_union(rows, isl_union_map_read_from_str(*state, row));
    dependences = isl_union_map_union(dependences, isl_union_map_read_from_str(*state, pairs));
  }
  instances = isl_union_set_union(instances, relation_domain(rows));
  g_autoptr(isl_union_map) within = relation_within(dependences, instances);
  g_autoptr(Slices) slices = slices_by_lattice(instances, within, &defaults);
  assert_true(slices->several);
  assert_true(proven(isl_union_map_is_equal(slices->label, rows)));
}

static int open_context(void **state) {
  *state = budget_context_new();
  return 0;
}

static int close_context(void **state) {
  isl_ctx_free(*state);
  return 0;
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_each_fallback_can_be_exact),
      cmocka_unit_test(test_an_endless_path_arrives_nowhere),
      cmocka_unit_test(test_checkers_refuse),
      cmocka_unit_test(test_several_sources_share_a_slice),
      cmocka_unit_test(test_tree_shapes),
      cmocka_unit_test(test_steps_over_tiles),
      cmocka_unit_test(test_a_chain_of_products_splits_by_row),
  };
  return cmocka_run_group_tests(tests, open_context, close_context);
}
