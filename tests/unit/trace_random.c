/* Traces random affine nests, and compares each graph with isl's data-flow analysis of the nest.
   To save builds, the nests of one program stand side by side in a loop that runs once. */
#include "support/cleanup.h"
#include "support/isl.h"
#include "trace/report.h"
#include "trace/tracer.h"

#include <isl/flow.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#ifdef __SANITIZE_ADDRESS__
enum { PROGRAMS = 2 }; /* the sanitizer makes isl six times slower */
#else
enum { PROGRAMS = 6 };
#endif
enum { NESTS = 25, MAX_DEPTH = 3, ARRAYS = 2, EXTENT = 256 };

/* A statement is known to isl as [i, j, k, its position]. Unused counters are 0. */
typedef struct {
  GRand *random;
  int nest, position;
  GString *code;
  GString *accesses[ARRAYS][2]; /* the reads and the writes */
} Writer;

static int pick(const Writer *writer, int low, int high) {
  return g_rand_int_range(writer->random, low, high + 1);
}

/* The same text is C and isl. */
static char *affine(const Writer *writer, int depth, int largest, int constant) {
  GString *text = g_string_new(NULL);
  g_string_printf(text, "%d", constant + pick(writer, -1, 1));
  for (int d = 0; d < depth; d++) {
    int factor = pick(writer, 0, 2) ? pick(writer, -largest, largest) : 0;
    if (factor)
      g_string_append_printf(text, " %c %d*%c", factor < 0 ? '-' : '+', ABS(factor), 'i' + d);
  }
  return g_string_free(text, FALSE);
}

static void add_access(Writer *writer, int depth, const char *domain, bool reads, bool writes) {
  int array = pick(writer, 0, ARRAYS - 1);
  g_autofree char *row = affine(writer, depth, pick(writer, 0, 1), EXTENT / 2);
  g_autofree char *column = affine(writer, depth, pick(writer, 1, 2), EXTENT / 2);
  g_string_append_printf(writer->code, "%c%d[%s][%s]", 'a' + array, writer->nest, row, column);
  for (int i = !reads; i <= writes; i++)
    g_string_append_printf(writer->accesses[array][i], "[i, j, k, %d] -> %c[%s, %s] : %s; ",
                           2 * writer->position + i, 'a' + array, row, column, domain);
}

static void add_statement(Writer *writer, int depth, const char *loops) {
  g_autofree char *guard = pick(writer, 0, 3) ? g_strdup("0") : affine(writer, depth, 1, 1);
  g_autofree char *domain = g_strdup_printf("%s and %s >= 0", loops, guard);
  bool updates = pick(writer, 0, 2) == 0;
  g_string_append_printf(writer->code, "if (%s >= 0) ", guard);
  add_access(writer, depth, domain, updates, true);
  g_string_append(writer->code, updates ? " += 1" : " = 1");
  for (int reads = pick(writer, 0, 2); reads > 0; reads--) {
    g_string_append(writer->code, " + ");
    add_access(writer, depth, domain, true, false);
  }
  g_string_append(writer->code, ";\n");
  writer->position++;
}

/* `outer` constrains the first `d` counters. A statement before the innermost loop counts with its
   first iteration and one after it with its last, so there that loop must not be empty. */
static void add_loop(Writer *writer, int d, int depth, const char *outer) {
  char counter = (char)('i' + d);
  bool is_innermost = d + 1 == depth, is_imperfect = d > 0 && is_innermost && pick(writer, 0, 1);
  int stride = is_imperfect || pick(writer, 0, 3) ? 1 : 2;
  g_autofree char *low = affine(writer, d, pick(writer, 0, 1), 0);
  g_autofree char *high = is_imperfect ? g_strdup_printf("%s + %d", low, pick(writer, 0, 3))
                                       : affine(writer, d, pick(writer, 0, 1), 3);
  const char *unused = depth == 1 ? " and j = k = 0" : depth == 2 ? " and k = 0" : "";
  g_autofree char *inner = g_strdup_printf("%s and %s <= %c <= %s and (%c - (%s)) mod %d = 0",
                                           outer, low, counter, high, counter, low, stride);
  g_autofree char *body = g_strconcat(inner, unused, NULL);
  g_autofree char *first = g_strdup_printf("%s and %c = %s", body, counter, low);
  g_autofree char *last = g_strdup_printf("%s and %c = %s", body, counter, high);
  if (is_imperfect && pick(writer, 0, 2))
    add_statement(writer, d, first);
  g_string_append_printf(writer->code, "for (int %c = %s; %c <= %s; %c += %d) {\n", counter, low,
                         counter, high, counter, stride);
  if (!is_innermost)
    add_loop(writer, d + 1, depth, inner);
  for (int n = is_innermost ? pick(writer, 1, 3) : 0; n > 0; n--)
    add_statement(writer, depth, body);
  g_string_append(writer->code, "}\n");
  if (is_imperfect && pick(writer, 0, 1))
    add_statement(writer, d, last);
}

static isl_union_map *read_accesses(isl_ctx *ctx, const GString *accesses) {
  g_autofree char *text = g_strdup_printf("{ %s }", accesses->str);
  return isl_union_map_read_from_str(ctx, text);
}

/* To each of `sinks` from the `sources` since the last of `kills`. */
static isl_union_map *direct(isl_union_map *sinks, isl_union_map *sources, isl_union_map *kills) {
  isl_union_access_info *info = isl_union_access_info_from_sink(isl_union_map_copy(sinks));
  info = sources == kills ? isl_union_access_info_set_must_source(info, isl_union_map_copy(sources))
                          : isl_union_access_info_set_kill(isl_union_access_info_set_may_source(
                                                               info, isl_union_map_copy(sources)),
                                                           isl_union_map_copy(kills));
  info = isl_union_access_info_set_schedule_map(
      info, isl_union_map_read_from_str(isl_union_map_get_ctx(sinks),
                                        "{ [i, j, k, s] -> [i, j, k, s] }"));
  isl_union_flow *flow = isl_union_access_info_compute_flow(info);
  isl_union_map *dependences = isl_union_flow_get_may_dependence(flow);
  isl_union_flow_free(flow);
  return dependences;
}

static char *edge_key(const char *kind, const char *array, const long *from, const long *to) {
  return g_strdup_printf("%s on %s from (%ld, %ld, %ld) to (%ld, %ld, %ld)", kind, array, from[0],
                         from[1], from[2], to[0], to[1], to[2]);
}

typedef struct {
  GHashTable *edges;
  const char *kind, *array;
} Listing;

static isl_stat list_edge(isl_point *taken, void *data) {
  const Listing *listing = data;
  g_autoptr(isl_point) pair = taken;
  long ends[2][MAX_DEPTH];
  for (int end = 0; end < 2; end++)
    for (int d = 0; d < MAX_DEPTH; d++) {
      g_autoptr(isl_val) value =
          isl_point_get_coordinate_val(pair, isl_dim_set, end * (MAX_DEPTH + 1) + d);
      ends[end][d] = isl_val_get_num_si(value);
    }
  if (memcmp(ends[0], ends[1], sizeof ends[0]) != 0)
    g_hash_table_add(listing->edges, edge_key(listing->kind, listing->array, ends[0], ends[1]));
  return isl_stat_ok;
}

static void add_expected(isl_ctx *ctx, const Writer *writer, GHashTable *edges) {
  for (int array = 0; array < ARRAYS; array++) {
    g_autoptr(isl_union_map) reads = read_accesses(ctx, writer->accesses[array][0]);
    g_autoptr(isl_union_map) writes = read_accesses(ctx, writer->accesses[array][1]);
    g_autofree char *name = g_strdup_printf("%c%d", 'a' + array, writer->nest);
    const char *kinds[] = {"flow", "anti", "output"};
    for (int kind = 0; kind < EDGE_KINDS; kind++) {
      g_autoptr(isl_union_set) pairs = isl_union_map_wrap(
          direct(kind == EDGE_FLOW ? reads : writes, kind == EDGE_ANTI ? reads : writes, writes));
      assert_int_equal(
          isl_union_set_foreach_point(pairs, list_edge, &(Listing){edges, kinds[kind], name}),
          isl_stat_ok);
    }
  }
}

/* The axes are once, part, i, j and k. */
static void read_point(const json_t *graph, const json_t *iteration, long *point) {
  const json_t *at =
      json_array_get(json_object_get(graph, "points"), json_integer_value(iteration));
  for (int d = 0; d < MAX_DEPTH; d++)
    point[d] = (long)json_integer_value(json_array_get(at, 2 + d));
}

static void compare(const Trace *trace, GHashTable *expected, const char *code) {
  g_autoptr(json_t) report = json_object();
  assert_true(trace_report_add_graph(report, trace, NULL));
  const json_t *graph = json_object_get(report, "graph"), *edge;
  size_t index;
  json_array_foreach(json_object_get(graph, "edges"), index, edge) {
    long from[MAX_DEPTH], to[MAX_DEPTH];
    read_point(graph, json_array_get(edge, 0), from);
    read_point(graph, json_array_get(edge, 1), to);
    g_autofree char *key = edge_key(json_string_value(json_array_get(edge, 2)),
                                    json_string_value(json_array_get(edge, 3)), from, to);
    if (!g_hash_table_remove(expected, key)) {
      fputs(code, stderr);
      fail_msg("isl has no %s", key);
    }
  }
  g_autofree const char **missing = (const char **)g_hash_table_get_keys_as_array(expected, NULL);
  if (*missing) {
    fputs(code, stderr);
    fail_msg("the trace has no %s", *missing);
  }
}

static guint check_program(isl_ctx *ctx, int seed) {
  g_autoptr(GRand) random = g_rand_new_with_seed(seed);
  g_autoptr(GString) code =
      g_string_new("int main(void) {\nfor (int once = 0; once < 1; once++) {\n");
  g_autoptr(GHashTable) expected = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (int nest = 0; nest < NESTS; nest++) {
    g_autoptr(GString) a_reads = g_string_new(NULL), a_writes = g_string_new(NULL);
    g_autoptr(GString) b_reads = g_string_new(NULL), b_writes = g_string_new(NULL);
    Writer writer = {random, nest, 0, code, {{a_reads, a_writes}, {b_reads, b_writes}}};
    g_string_append_printf(code, "static unsigned a%d[%d][%d], b%d[%d][%d];\n", nest, EXTENT,
                           EXTENT, nest, EXTENT, EXTENT);
    add_loop(&writer, 0, pick(&writer, 1, MAX_DEPTH), "true");
    add_expected(ctx, &writer, expected);
  }
  g_string_append(code, "}\n}\n");
  g_autoptr(Scratch) scratch = scratch_new(NULL);
  g_autofree char *path = scratch_path(scratch, "nests.c");
  assert_true(g_file_set_contents(path, code->str, -1, NULL));
  const TraceOptions options = {.file = path,
                                .compiler_words = (char *[]){"-O0", NULL},
                                .line = 2,
                                .depth = TRACE_MAX_DEPTH,
                                .execution = 1,
                                .memory = G_MAXINT};
  g_autoptr(GError) error = NULL;
  g_autoptr(Trace) trace = trace_program(&options, NULL, &error);
  assert_string_equal(error ? error->message : "", "");
  guint edges = g_hash_table_size(expected);
  compare(trace, expected, code->str);
  return edges;
}

static void traced_graphs_equal_those_of_isl(void **state G_GNUC_UNUSED) {
  g_autoptr(isl_ctx) ctx = budget_context_new();
  guint edges = 0;
  for (int seed = 0; seed < PROGRAMS; seed++)
    edges += check_program(ctx, seed);
  print_message("%d nests, %u edges\n", PROGRAMS * NESTS, edges);
  assert_true(edges > 10 * PROGRAMS * NESTS);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(traced_graphs_equal_those_of_isl)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
