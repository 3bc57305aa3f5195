/* Compares all of src/closure with brute force on seeded random relations.
   Usage: unit_closure_random [FIRST_SEED [COUNT [OPERATIONS]]] */
#include "closure/count.h"
#include "closure/forest.h"
#include "closure/slices.h"
#include "closure/steps.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

/* Instances are A[i], A[i, j], B[i] or B[i, j], numbered so that a set of them is one word. */
enum { POINTS = 64, LONG_SIDE = 16, SHORT_SIDE = 4, NONE = -1 };
typedef guint64 Points;
typedef struct {
  Points to[POINTS];
} Pairs;

#define EACH(x, points)                                                                            \
  for (int x = 0; x < POINTS; x++)                                                                 \
    if ((points) >> x & 1)

static Points only(int x) { return (Points)1 << x; }

typedef struct {
  guint32 seed, count;
  unsigned long operations;
} Run;

typedef struct {
  guint32 seed;
  GRand *random;
  int n, depth[2], statements;
  ClosureOptions options;
  isl_union_set *instances;
  isl_union_map *relation;
  /* By brute force, at this n: */
  Points all;
  Pairs steps, closure, slice;
  bool cyclic;
  int earliest[POINTS];
} Case;

#define require(c, condition) require_that(c, condition, #condition, __LINE__)

static void require_that(const Case *c, bool holds, const char *condition, int line) {
  if (!holds)
    fail_msg("line %d: %s\nseed %u, n = %d: %s", line, condition, c->seed, c->n,
             isl_union_map_to_str(c->relation));
}

static int pick(const Case *c, int low, int high) {
  return g_rand_int_range(c->random, low, high + 1);
}

static void append_subscript(const Case *c, GString *text, int from, int position) {
  const char *same = position < c->depth[from] ? (const char *[]){"i", "j"}[position] : "0";
  const char *other = c->depth[from] == 2 && position == 0 ? "j" : "i";
  switch (pick(c, 0, 19)) {
  case 0:
    g_string_append_printf(text, "2*%s + %d", same, pick(c, 0, 1));
    break;
  case 1:
    g_string_append_printf(text, "n - 1 - %s", same);
    break;
  case 2:
    g_string_append(text, other);
    break;
  case 3:
    g_string_append_printf(text, "floor((%s)/2)", same);
    break;
  case 4:
    g_string_append_printf(text, "%d", pick(c, 0, 2));
    break;
  case 5:
    g_string_append_printf(text, "%s + 1 : %s + %d", same, same, pick(c, 2, 3));
    break;
  default:
    g_string_append_printf(text, "%s + %d", same, position ? pick(c, -1, 2) : pick(c, 0, 3));
  }
}

static const char *source_of(const Case *c, int statement) {
  return (const char *[]){"A[i]", "A[i, j]", "B[i]",
                          "B[i, j]"}[2 * statement + c->depth[statement] - 1];
}

static void generate(Case *c, isl_ctx *ctx) {
  c->statements = pick(c, 0, 2) ? 1 : 2;
  bool flat = true;
  g_autoptr(GString) text = g_string_new("[n] -> { ");
  for (int s = 0; s < c->statements; s++) {
    c->depth[s] = pick(c, 0, 2) ? 1 : 2;
    flat = flat && c->depth[s] == 1;
    const char *inner = c->depth[s] == 1 ? ""
                        : pick(c, 0, 3)  ? " and 0 <= j < n"
                                         : " and 0 <= j <= i";
    g_string_append_printf(text, "%s : %d <= i < n%s; ", source_of(c, s), pick(c, 0, 1), inner);
  }
  c->n = flat ? pick(c, 1, LONG_SIDE) : pick(c, 2, SHORT_SIDE);
  c->instances = isl_union_set_read_from_str(ctx, g_string_append_c(text, '}')->str);

  g_string_assign(text, "[n] -> { ");
  for (int pieces = pick(c, 1, c->statements + 1); pieces > 0; pieces--) {
    int from = pick(c, 0, c->statements - 1), to = pick(c, 0, c->statements - 1);
    g_string_append_printf(text, "%s -> %c[", source_of(c, from), 'A' + to);
    for (int position = 0; position < c->depth[to]; position++)
      append_subscript(c, g_string_append(text, position ? ", " : ""), from, position);
    const char *guards[] = {" : i mod 2 = 0", " : 2i < n", " : i <= 3", " : i >= 2"};
    int guard = pick(c, 0, 11);
    g_string_append_printf(text, "]%s; ", guard < 4 ? guards[guard] : "");
  }
  g_autoptr(isl_union_map) pairs =
      isl_union_map_read_from_str(ctx, g_string_append_c(text, '}')->str);
  if (!pairs)
    fail_msg("isl cannot read %s", text->str);
  c->relation = relation_within(pairs, c->instances);
}

static long coordinate(isl_point *point, int position) {
  g_autoptr(isl_val) value = isl_point_get_coordinate_val(point, isl_dim_set, position);
  return isl_val_get_num_si(value);
}

/* The number of the instance at one end of a pair; for an unnamed tuple, a digest of its values. */
static long number_of(isl_space *space, enum isl_dim_type end, isl_point *point) {
  const char *name = isl_space_get_tuple_name(space, end);
  int first = end == isl_dim_in ? 0 : isl_space_dim(space, isl_dim_in);
  long number = 0;
  for (int i = 0; i < isl_space_dim(space, end); i++)
    number = number * (name ? SHORT_SIDE : 101) + coordinate(point, first + i);
  return number + (name && *name == 'B' ? POINTS / 2 : 0);
}

static isl_stat collect(isl_point *taken, void *ends) {
  g_autoptr(isl_point) point = taken;
  g_autoptr(isl_space) space = isl_space_unwrap(isl_point_get_space(point));
  const long pair[] = {number_of(space, isl_dim_in, point), number_of(space, isl_dim_out, point)};
  g_array_append_vals(ends, pair, 2);
  return isl_stat_ok;
}

/* Takes `map`. */
static isl_union_map *fix(isl_union_map *map, const char *name, int value) {
  g_autofree char *text = g_strdup_printf("[%s] -> { : %s = %d }", name, name, value);
  isl_set *fixed = isl_set_read_from_str(isl_union_map_get_ctx(map), text);
  return isl_union_map_intersect_params(map, fixed);
}

/* The numbers at both ends of each pair, one after the other. */
static GArray *ends_of(const Case *c, isl_union_map *map) {
  g_autoptr(isl_union_set) pairs = isl_union_map_wrap(
      isl_union_map_project_out_all_params(fix(isl_union_map_copy(map), "n", c->n)));
  GArray *ends = g_array_new(FALSE, FALSE, sizeof(long));
  require(c, isl_union_set_foreach_point(pairs, collect, ends) == isl_stat_ok);
  return ends;
}

static Pairs pairs_of(const Case *c, isl_union_map *map) {
  g_autoptr(GArray) ends = ends_of(c, map);
  Pairs pairs = {0};
  for (guint i = 0; i < ends->len; i += 2) {
    long from = g_array_index(ends, long, i), to = g_array_index(ends, long, i + 1);
    require(c, 0 <= from && from < POINTS && 0 <= to && to < POINTS);
    pairs.to[from] |= only((int)to);
  }
  return pairs;
}

static Points points_of(const Case *c, isl_union_set *set) {
  g_autoptr(isl_union_map) map = isl_union_map_from_range(isl_union_set_copy(set));
  return pairs_of(c, map).to[0];
}

/* Requires at most one value for each instance, and returns those that have one. */
static Points values_of(const Case *c, isl_union_map *function, long *values) {
  g_autoptr(GArray) ends = ends_of(c, function);
  Points defined = 0;
  for (int x = 0; x < POINTS; x++)
    values[x] = NONE;
  for (guint i = 0; i < ends->len; i += 2) {
    int x = (int)g_array_index(ends, long, i);
    require(c, 0 <= x && x < POINTS && !(defined & only(x)));
    defined |= only(x);
    values[x] = g_array_index(ends, long, i + 1);
  }
  return defined;
}

static Points image(const Pairs *pairs, Points points) {
  Points reached = 0;
  EACH(x, points) reached |= pairs->to[x];
  return reached;
}

static void close_pairs(Pairs *pairs) {
  for (int via = 0; via < POINTS; via++)
    for (int x = 0; x < POINTS; x++)
      if (pairs->to[x] & only(via))
        pairs->to[x] |= pairs->to[via];
}

static void brute_force(Case *c) {
  c->all = points_of(c, c->instances);
  c->closure = c->slice = c->steps = pairs_of(c, c->relation);
  EACH(x, c->all) {
    c->slice.to[x] |= only(x);
    EACH(y, c->steps.to[x]) c->slice.to[y] |= only(x);
  }
  close_pairs(&c->closure);
  close_pairs(&c->slice);
  Points ends = c->all;
  for (int length = 0; length <= POINTS; length++, ends = image(&c->steps, ends))
    EACH(x, ends) c->earliest[x] = length;
  c->cyclic = ends != 0;
}

static void compare(const Case *c, const Closure *result, isl_union_map *map, const Pairs *truth) {
  g_autoptr(isl_union_map) finite = isl_union_map_copy(map);
  if (result->accuracy == ACCURACY_OVER)
    finite = isl_union_map_intersect_range(finite, isl_union_set_copy(c->instances));
  Pairs found = pairs_of(c, finite);
  require(c, result->accuracy != (c->options.under ? ACCURACY_OVER : ACCURACY_UNDER));
  for (int x = 0; x < POINTS; x++) {
    require(c, result->accuracy == ACCURACY_UNDER || !(truth->to[x] & ~found.to[x]));
    require(c, result->accuracy == ACCURACY_OVER || !(found.to[x] & ~truth->to[x]));
  }
}

static bool check_closure(const Case *c) {
  g_autoptr(Closure) closure = closure_of(c->relation, &c->options);
  compare(c, closure, closure->map, &c->closure);
  return closure->accuracy == ACCURACY_EXACT;
}

static void check_power(const Case *c, bool symbolic) {
  int exponent = pick(c, 0, 9) ? pick(c, 1, 4) : 17;
  Pairs truth = c->steps;
  for (int k = 1; k < exponent; k++)
    EACH(x, c->all) truth.to[x] = image(&c->steps, truth.to[x]);
  g_autoptr(Closure) power = symbolic ? closure_power_symbolic(c->relation, "k", &c->options)
                                      : closure_power(c->relation, exponent, &c->options);
  g_autoptr(isl_union_map) map = fix(isl_union_map_copy(power->map), "k", exponent);
  compare(c, power, map, &truth);
}

static void check_reach(const Case *c) {
  g_autoptr(isl_union_set) start = isl_union_set_read_from_str(
      isl_union_set_get_ctx(c->instances), c->depth[0] == 1 ? "{ A[1:2] }" : "{ A[1, 0:1] }");
  Pairs truth = {{image(&c->closure, points_of(c, start))}};
  g_autoptr(Closure) reach = closure_reach(c->relation, start, &c->options);
  compare(c, reach, reach->map, &truth);
}

static bool check_slices_found(const Case *c, bool with_representatives) {
  g_autoptr(Slices) slices = slices_find(c->instances, c->relation, &c->options);
  long label[POINTS], representative[POINTS];
  require(c, values_of(c, slices->label, label) == c->all);
  EACH(x, c->all) EACH(y, c->all) {
    bool together = c->slice.to[x] & only(y);
    require(c, label[x] == label[y] ? together || slices->accuracy == ACCURACY_OVER : !together);
  }
  g_autoptr(isl_union_map) map =
      with_representatives ? slices_representatives(slices, c->relation, &c->options) : NULL;
  if (map) {
    require(c, values_of(c, map, representative) == c->all);
    EACH(x, c->all) require(c, label[representative[x]] == label[x]);
    EACH(x, c->all)
    EACH(y, c->all) require(c, (label[x] == label[y]) == (representative[x] == representative[y]));
  }
  return slices->accuracy == ACCURACY_EXACT;
}

static bool check_steps_found(const Case *c) {
  g_autoptr(Closure) steps = steps_find(c->instances, c->relation, &c->options);
  if (!steps)
    return false;
  long step[POINTS];
  require(c, values_of(c, steps->map, step) == c->all && !c->cyclic);
  EACH(x, c->all) {
    require(c, steps->accuracy == ACCURACY_EXACT ? step[x] == c->earliest[x]
                                                 : step[x] >= c->earliest[x]);
    EACH(y, c->steps.to[x]) require(c, step[x] < step[y]);
  }
  return steps->accuracy == ACCURACY_EXACT;
}

typedef struct {
  long parent[POINTS];
  bool parent_last, is_chain;
  Points done;
} Walk;

static void run_instance(const Case *c, Walk *walk, int x) {
  require(c, !((c->closure.to[x] | only(x)) & walk->done));
  walk->done |= only(x);
}

static void walk_tree(const Case *c, Walk *walk, int x) {
  if (!walk->parent_last)
    run_instance(c, walk, x);
  int children = 0;
  EACH(child, c->all) {
    if (walk->parent[child] != x)
      continue;
    require(c, ++children == 1 || !walk->is_chain);
    walk_tree(c, walk, child);
  }
  if (walk->parent_last)
    run_instance(c, walk, x);
}

/* The walk from each root must run exactly one slice, in an order that the dependences allow. */
static bool check_forest(const Case *c) {
  g_autoptr(Forest) forest = forest_find(c->instances, c->relation, &c->options);
  if (!forest)
    return false;
  Walk walk = {.parent_last = forest->shape == FOREST_GATHERING,
               .is_chain = forest->shape == FOREST_CHAINS};
  values_of(c, forest->parent, walk.parent);
  require(c, !c->cyclic);
  Points roots = points_of(c, forest->roots);
  EACH(root, roots) {
    Points before = walk.done;
    walk_tree(c, &walk, root);
    require(c, (walk.done & ~before) == c->slice.to[root]);
  }
  require(c, walk.done == c->all);
  return true;
}

static void check_counts(const Case *c) {
  g_autofree char *value = g_strdup_printf("n=%d", c->n);
  Counts found, truth = {0};
  require(c, counts_find(c->instances, c->relation, (char *[]){value, NULL}, &found, NULL));
  EACH(x, c->all) {
    truth.instances++;
    truth.slices += __builtin_ctzll(c->slice.to[x]) == x;
    truth.largest_slice = MAX(truth.largest_slice, (unsigned)__builtin_popcountll(c->slice.to[x]));
    truth.steps = MAX(truth.steps, (unsigned)c->earliest[x] + 1);
  }
  require(c, found.instances == truth.instances && found.slices == truth.slices);
  require(c, found.largest_slice == truth.largest_slice && found.cyclic == c->cyclic);
  require(c, c->cyclic || found.steps == truth.steps);
}

static void test_against_brute_force(void **state) {
  const Run *run = *state;
  unsigned closures = 0, slices = 0, steps = 0, forests = 0;
  for (guint32 seed = run->seed; seed < run->seed + run->count; seed++) {
    g_autoptr(isl_ctx) ctx = budget_context_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Case c = {.seed = seed, .random = random};
    generate(&c, ctx);
    /* Small budgets and skipped methods bring out the fallbacks. */
    c.options.under = pick(&c, 0, 3) == 0;
    c.options.terms = (unsigned)pick(&c, 2, 4);
    c.options.operations = (unsigned long)pick(&c, (int)run->operations / 8, (int)run->operations);
    unsigned methods = (unsigned)pick(&c, 0, 31);
    c.options.skipped = pick(&c, 0, 1) ? 0 : METHOD_ISL | (methods & (unsigned)pick(&c, 0, 31));
    brute_force(&c);
    closures += check_closure(&c);
    slices += check_slices_found(&c, seed % 4 == 0);
    steps += check_steps_found(&c);
    check_counts(&c);
    if (seed % 4 < 2)
      check_power(&c, seed % 4 == 1);
    else if (seed % 4 == 2)
      check_reach(&c);
    else
      forests += check_forest(&c);
    isl_union_set_free(c.instances);
    isl_union_map_free(c.relation);
  }
  print_message("exact of %u: %u closures, %u slicings, %u schedules; %u forests\n", run->count,
                closures, slices, steps, forests);
  /* Giving up every time would satisfy all of the above. */
  assert_true(closures >= run->count / 2 && slices >= run->count / 2);
  assert_true(steps >= run->count / 4 && forests >= run->count / 20);
}

static guint32 argument(int argc, char **argv, int position, guint32 otherwise) {
  return position < argc ? (guint32)g_ascii_strtoull(argv[position], NULL, 10) : otherwise;
}

int main(int argc, char **argv) {
  Run run = {argument(argc, argv, 1, 0), argument(argc, argv, 2, 1000),
             argument(argc, argv, 3, 8000)};
  const struct CMUnitTest tests[] = {cmocka_unit_test_prestate(test_against_brute_force, &run)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
