/* Random sequences of steps. Enumeration at a small size confirms that an accepted sequence keeps
   every pair of instances that touch one cell in order, and that a refusal's pair is a real one.
   The code of each sequence is also built, and must compute what the original does. SEED=N in the
   environment tries other sequences. */
#include "codegen/preamble.h"
#include "codegen/region.h"
#include "steps_oracle.h"
#include "support/process.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

enum { SEED = 20260501, LONGEST_SEQUENCE = 5, SIZE = 4, MAX_KINDS = 40 };

/* isl is five times slower with the sanitizer's allocator. */
#ifdef __SANITIZE_ADDRESS__
enum { SEQUENCES = 330 };
#else
enum { SEQUENCES = 700 };
#endif

typedef struct {
  guint earlier, later;
} Pair;

typedef struct {
  const Function *function;
  Plan *as_written;
  GPtrArray *instances;
  GArray *pairs; /* those whose order matters */
} Region;

/* Each is a step with $L for a loop, $I for the one inside it, $N for the next at its depth, $P for
   any loop or statement, $s for a small signed number, $p for a small positive one. */
static const char *const templates[] = {
    "interchange $L $I",
    "interchange $L $P",
    "permute $I $L",
    "permute $P $L $I",
    "reverse $L",
    "skew $I $L $s",
    "skew $L $I $s",
    "shift $P $s",
    "shift $P in $L $s",
    "matrix $L [$s $s] [$s $s]",
    "matrix $L [$p]",
    "wavefront $L",
    "fuse $L $N",
    "fuse $L $N",
    "fission $L",
    "fission $L before $P",
    "move $L after $N",
    "move $P before $P",
    "split $L $L < $p",
    "split $L 2 * $L >= n",
    "split $L $L % 2 == 0",
    "peel $L first $p",
    "peel $L last",
    "strip-mine $L $p",
    "tile $L $p $p",
    "tile $L $p $p $p",
    "unroll $L",
    "unroll $L $p",
    "unroll-and-jam $L $p",
    "parallel $L",
    "vectorize $L",
    "pack $L",
    "pack $L",
    "serial $L",
};

static const char *related_label(const Plan *plan, const GArray *nests, guint from, int deeper) {
  for (guint i = from + 1; i < nests->len; i++)
    if (g_array_index(nests, Nest, i).level == g_array_index(nests, Nest, from).level + deeper)
      return nest_label(plan, g_array_index(nests, Nest, i));
  return "@none";
}

static char *random_step(GRand *random, const Plan *plan) {
  g_autoptr(GArray) nests = plan_nests(plan);
  g_autoptr(GPtrArray) labels = g_ptr_array_new();
  plan_list_labels(plan, labels);
  guint loop = g_rand_int_range(random, 0, (int)nests->len);
  GString *step = g_string_new(NULL);
  for (const char *c = templates[g_rand_int_range(random, 0, G_N_ELEMENTS(templates))]; *c; c++)
    if (*c != '$')
      g_string_append_c(step, *c);
    else if (*++c == 'L')
      g_string_append(step, nest_label(plan, g_array_index(nests, Nest, loop)));
    else if (*c == 'I' || *c == 'N')
      g_string_append(step, related_label(plan, nests, loop, *c == 'I'));
    else if (*c == 'P')
      g_string_append(step, labels->pdata[g_rand_int_range(random, 0, (int)labels->len)]);
    else
      g_string_append_printf(
          step, "%d", *c == 's' ? g_rand_int_range(random, -2, 3) : g_rand_int_range(random, 2, 4));
  return g_string_free(step, FALSE);
}

static Moment *moments_of(const Plan *plan, const GPtrArray *instances) {
  Moment *moments = g_new(Moment, instances->len);
  for_each (Instance, instance, instances) {
    moments[instance_index] = moment_of(plan, instance);
    assert_non_null(moments[instance_index].piece);
  }
  return moments;
}

static Region *region_new(Arena *arena, isl_ctx *ctx, const Source *source,
                          const Function *function) {
  g_auto(Obstacle) obstacle = {0};
  const Node *body = function->body;
  Scop *scop =
      scop_build(ctx, source, body->children[0], body->children[body->child_count - 1], &obstacle);
  assert_non_null(scop);
  arena_keep(arena, scop, (GDestroyNotify)scop_free);
  g_autoptr(isl_set) sizes = isl_set_copy(scop->known_sizes);
  sizes = isl_set_fix_si(sizes, isl_dim_param, isl_set_find_dim_by_name(sizes, isl_dim_param, "n_"),
                         SIZE);
  Region *region = arena_make(arena, Region);
  *region =
      (Region){function, arena_keep(arena, plan_as_written(scop, false), (GDestroyNotify)plan_free),
               instances_at(arena, scop, sizes),
               arena_keep(arena, g_array_new(0, 0, sizeof(Pair)), (GDestroyNotify)g_array_unref)};
  plan_label(region->as_written);
  g_autofree Moment *moments = moments_of(region->as_written, region->instances);
  for_each (Instance, a, region->instances)
    for_each (Instance, b, region->instances)
      if (order_of(&moments[a_index], &moments[b_index], false) == RUNS_BEFORE &&
          (instances_depend(a, b, DEPENDENCE_FLOW) || instances_depend(a, b, DEPENDENCE_ANTI) ||
           instances_depend(a, b, DEPENDENCE_OUTPUT)))
        g_array_append_val(region->pairs, ((Pair){a_index, b_index}));
  assert_true(region->pairs->len > 0);
  return region;
}

static bool is_integer_sum(const Instance *instance) {
  const Access *target = statement_target(instance->statement);
  return target && g_str_equal(target->array->name, "total");
}

static void assert_order_is_kept(const Region *region, const Plan *plan, const char *script) {
  g_autofree Moment *moments = moments_of(plan, region->instances);
  for (guint i = 0; i < region->pairs->len; i++) {
    Pair pair = g_array_index(region->pairs, Pair, i);
    if (!is_integer_sum(region->instances->pdata[pair.earlier]) &&
        order_of(&moments[pair.earlier], &moments[pair.later], false) != RUNS_BEFORE)
      fail_msg("%s: `%s` breaks a dependence", region->function->name, script);
  }
}

static Instance *reported_instance(Arena *arena, const Statement *statement, const long *values,
                                   isl_set *sizes) {
  isl_set *alone = isl_set_intersect_params(isl_set_copy(statement->domain), isl_set_copy(sizes));
  for (int d = 0; d < statement->depth; d++)
    alone = isl_set_fix_si(alone, isl_dim_set, d, (int)values[d]);
  assert_int_equal(isl_set_is_empty(alone), isl_bool_false);
  return instance_new(arena, statement, isl_set_sample_point(alone));
}

static void assert_conflict_is_real(const Region *region, const Refusal *refusal,
                                    const char *script) {
  g_autoptr(Arena) arena = arena_new();
  const Conflict *conflict = &refusal->conflict;
  const Dependence *dependence = conflict->dependence;
  Instance *source =
      reported_instance(arena, dependence->source->statement, conflict->source, conflict->sizes);
  Instance *sink =
      reported_instance(arena, dependence->sink->statement, conflict->sink, conflict->sizes);
  Moment before[] = {moment_of(region->as_written, source), moment_of(region->as_written, sink)};
  Moment after[] = {moment_of(refusal->attempt, source), moment_of(refusal->attempt, sink)};
  Order order = order_of(&after[0], &after[1], true);
  if (!instances_depend(source, sink, dependence->kind) ||
      order_of(&before[0], &before[1], false) != RUNS_BEFORE ||
      (conflict->is_race ? order != RUNS_AT_ONCE : order == RUNS_BEFORE))
    fail_msg("%s: the pair reported for `%s` is wrong", region->function->name, script);
}

typedef struct {
  int accepted[MAX_KINDS];
  int conflicts;
} Tally;

static int kind_of(const char *step) {
  int kind = 0;
  while (strlen(step_kinds[kind].name) != strcspn(step, " ") ||
         !g_str_has_prefix(step, step_kinds[kind].name))
    kind++;
  return kind;
}

/* A step that names the wrong loops does not count towards the length. */
static Plan *random_sequence(GRand *random, const Region *region, GString *script, Tally *tally) {
  Plan *plan = plan_copy(region->as_written);
  for (int left = g_rand_int_range(random, 1, LONGEST_SEQUENCE + 1); left > 0;) {
    g_autofree char *step = random_step(random, plan);
    g_auto(Refusal) refusal = {0};
    Plan *next = step_apply(plan, step, &refusal);
    g_autofree char *tried = g_strconcat(script->str, step, NULL);
    if (next) {
      plan_free(plan);
      plan = next;
      g_string_append_printf(script, "%s; ", step);
      tally->accepted[kind_of(step)]++;
    } else if (refusal.kind == REFUSAL_DEPENDENCE) {
      assert_conflict_is_real(region, &refusal, tried);
      tally->conflicts++;
    } else if (refusal.kind == REFUSAL_BUDGET) {
      fail_msg("%s: `%s` ran out of budget", region->function->name, tried);
    }
    left -= next || refusal.kind == REFUSAL_DEPENDENCE;
  }
  return plan;
}

/* By all the variants so far. */
static GHashTable *symbols_used(void) {
  static GHashTable *symbols;
  if (!symbols)
    symbols = g_hash_table_new(g_str_hash, g_str_equal);
  return symbols;
}

static void append_variant(GString *functions, GString *calls, const Region *region,
                           const Plan *plan, const char *script, int number) {
  const char *reason = NULL, *name = region->function->name;
  g_autoptr(Patch) patch = region_patch(plan, script, &reason);
  if (!patch) {
    fail_msg("%s: `%s`: %s", name, script, reason);
    return;
  }
  GHashTableIter each;
  g_hash_table_iter_init(&each, patch->symbols);
  for (void *symbol; g_hash_table_iter_next(&each, &symbol, NULL);)
    g_hash_table_add(symbols_used(), (char *)g_intern_string(symbol));
  g_string_append_printf(functions, "static void variant%d(int n) {\n%s\n}\n", number,
                         patch->text->str);
  g_string_append_printf(calls, "  compare(%s, variant%d, \"%s: %s\");\n", name, number, name,
                         script);
}

static void assert_variants_agree(const Source *nests, const char *functions, const char *calls) {
  g_autoptr(Scratch) scratch = scratch_new(NULL);
  g_autofree char *source = scratch_path(scratch, "variants.c");
  g_autofree char *program = scratch_path(scratch, "variants");
  g_autoptr(GString) text = g_string_new_len(nests->text, preamble_offset(nests));
  preamble_append(text, nests, (Preamble){0}, symbols_used(), "");
  g_string_append_printf(text, "#include \"compare.h\"\n%sint main(void) {\n%s}\n", functions,
                         calls);
  assert_true(g_file_set_contents(source, text->str, -1, NULL));
  char *build[] = {"gcc",
                   "-DLOOPWRIGHT_MIN_WORK=0",
                   "-fopenmp",
                   "-ffp-contract=off",
                   "-Itests/scripts",
                   source,
                   "-o",
                   program,
                   NULL};
  g_autoptr(ProcessResult) built = process_run(build, NULL, NULL);
  assert_string_equal(built->err->str, "");
  const ProcessOptions options = {
      .environment = (char *[]){"OMP_NUM_THREADS=3", "OMP_WAIT_POLICY=passive", NULL}};
  g_autoptr(ProcessResult) run = process_run((char *[]){program, NULL}, &options, NULL);
  assert_string_equal(run->out->str, "");
  assert_int_equal(run->status, 0);
}

static void accepted_steps_keep_results_and_refusals_are_real(void **state G_GNUC_UNUSED) {
  g_autoptr(isl_ctx) ctx = budget_context_new();
  g_autoptr(Source) source = source_read("tests/scripts/nests.c", (char *[]){NULL}, NULL);
  g_autoptr(Arena) arena = arena_new();
  GPtrArray *regions = arena_list(arena);
  for_each (Function, function, source->functions)
    g_ptr_array_add(regions, region_new(arena, ctx, source, function));
  g_autoptr(GRand) random =
      g_rand_new_with_seed(g_getenv("SEED") ? g_str_hash(g_getenv("SEED")) : SEED);
  g_autoptr(GString) functions = g_string_new(NULL), calls = g_string_new(NULL);
  Tally tally = {0};
  for (int i = 0; i < SEQUENCES; i++) {
    const Region *region = regions->pdata[i % regions->len];
    g_autoptr(GString) script = g_string_new(NULL);
    g_autoptr(Plan) plan = random_sequence(random, region, script, &tally);
    assert_order_is_kept(region, plan, script->str);
    append_variant(functions, calls, region, plan, script->str, i);
  }
  assert_variants_agree(source, functions->str, calls->str);
  for (size_t i = 0; i < G_N_ELEMENTS(templates); i++)
    if (tally.accepted[kind_of(templates[i])] < SEQUENCES / 400)
      fail_msg("`%s` was hardly ever accepted", templates[i]);
  print_message("%d conflicts confirmed\n", tally.conflicts);
  assert_true(tally.conflicts > SEQUENCES / 4);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(accepted_steps_keep_results_and_refusals_are_real),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
