/* loopwright closure: a calculator for closures, powers, reachability and slices. */
#include "cli/arguments.h"
#include "closure/notation.h"
#include "closure/opening.h"
#include "closure/report.h"

#include <stdio.h>

enum { TERMS_LIMIT = 1000 };

typedef struct {
  char *power, *reach, *instances, *terms, *budget;
  char **parameters;
  gboolean under, slices, json;
} Request;

static void request_clear(Request *request) {
  g_free(request->power);
  g_free(request->reach);
  g_free(request->instances);
  g_free(request->terms);
  g_free(request->budget);
  g_strfreev(request->parameters);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

/* Leaves `number` alone if the option is absent. */
static bool read_number(const char *option, const char *text, guint64 limit, guint64 *number,
                        GError **error) {
  return !text || g_ascii_string_to_unsigned(text, 10, 1, limit, number, NULL) ||
         fail(error, ERROR_USAGE, "%s takes a number from 1 to %" G_GUINT64_FORMAT ", not '%s'",
              option, limit, text);
}

static Closure *find_power(isl_union_map *relation, const char *power,
                           const ClosureOptions *options, GError **error) {
  if (!g_regex_match_simple("^[A-Za-z_][A-Za-z0-9_]*\\z", power, 0, 0)) {
    guint64 exponent = 0;
    if (!read_number("--power, unless given a name,", power, G_MAXLONG, &exponent, error))
      return NULL;
    return closure_power(relation, (long)exponent, options);
  }
  g_autofree char *declaration = g_strdup_printf("[%s] -> { [%s] }", power, power);
  g_autoptr(isl_union_set) usable =
      notation_read_set(isl_union_map_get_ctx(relation), "", declaration, NULL);
  if (!usable || isl_union_map_find_dim_by_name(relation, isl_dim_param, power) >= 0) {
    fail(error, ERROR_USAGE, "'%s' is %s; give --power another name", power,
         usable ? "a parameter of the relation" : "a keyword of the notation");
    return NULL;
  }
  return closure_power_symbolic(relation, power, options);
}

static bool has_slices(const Request *request) { return request->slices || request->parameters; }

static bool add_closure(json_t *report, char **opening, isl_union_map *relation,
                        isl_union_set *instances, const Request *request,
                        const ClosureOptions *options, GError **error) {
  g_autoptr(isl_union_set) start = NULL;
  if (request->reach && !(start = notation_read_set(isl_union_map_get_ctx(relation), "--reach",
                                                    request->reach, error)))
    return false;
  g_autoptr(Closure) closure = request->power ? find_power(relation, request->power, options, error)
                               : start        ? closure_reach(relation, start, options)
                                              : closure_of(relation, options);
  if (!closure)
    return false;
  if (!request->json && !has_slices(request))
    *opening = closure_opening(instances, relation, closure, request->power, start);
  if (!start) {
    report_add_closure(report, closure);
    return true;
  }
  g_autoptr(isl_union_set) reached =
      isl_union_set_coalesce(request->power ? isl_union_set_apply(isl_union_set_copy(start),
                                                                  isl_union_map_copy(closure->map))
                                            : relation_range(closure->map));
  g_autofree char *text = isl_union_set_to_str(reached);
  report_add_result(report, text, closure);
  return true;
}

static bool add_slices(json_t *report, char **opening, isl_union_map *relation,
                       isl_union_set *instances, const Request *request,
                       const ClosureOptions *options, GError **error) {
  Counts counts;
  if (request->parameters && !counts_find(instances, relation, request->parameters, &counts, error))
    return false;
  bool counted = request->parameters || counts_find(instances, relation, NULL, &counts, NULL);
  report_add_slices(report, instances, relation, options);
  if (counted)
    report_add_counts(report, &counts);
  if (!request->json)
    *opening =
        slices_opening(instances, relation, request->parameters, counted ? &counts : NULL, false);
  return true;
}

static bool calculate(const char *text, const Request *request, const ClosureOptions *options,
                      GError **error) {
  g_autoptr(isl_ctx) ctx = budget_context_new();
  g_autoptr(isl_union_map) relation = notation_read_relation(ctx, "relation", text, error);
  if (!relation)
    return false;
  g_autoptr(isl_union_set) instances =
      request->instances ? notation_read_set(ctx, "--instances", request->instances, error)
                         : relation_ends(relation);
  if (!instances)
    return false;
  if (request->instances) {
    g_autoptr(isl_union_map) whole = relation;
    relation = relation_within(whole, instances);
  }
  json_auto_t *report = report_new(relation);
  g_autofree char *opening = NULL;
  if (!add_closure(report, &opening, relation, instances, request, options, error))
    return false;
  if (has_slices(request) &&
      !add_slices(report, &opening, relation, instances, request, options, error))
    return false;
  g_autofree char *output = report_format(report, request->json);
  printf("%s%s", opening ? opening : "", output);
  return true;
}

static bool closure_run(const Command *command, char **words, GError **error) {
  g_auto(Request) request = {0};
  const GOptionEntry entries[] = {
      {"power", 0, 0, G_OPTION_ARG_FILENAME, (gpointer)&request.power,
       "Give the K-th power; K is a number, or a name such as k", "K"},
      {"reach", 0, 0, G_OPTION_ARG_FILENAME, (gpointer)&request.reach,
       "Give the set that SET leads to", "SET"},
      {"under", 0, 0, G_OPTION_ARG_NONE, &request.under,
       "If not exact, give a lower bound instead of an upper one", NULL},
      {"terms", 0, 0, G_OPTION_ARG_FILENAME, (gpointer)&request.terms,
       "Sum at most N powers when iterating (default 8)", "N"},
      {"slices", 0, 0, G_OPTION_ARG_NONE, &request.slices,
       "Also give the sources, the slices and the free schedule", NULL},
      {"instances", 0, 0, G_OPTION_ARG_FILENAME, (gpointer)&request.instances,
       "Take these instances instead of the ends of the pairs", "SET"},
      {"param", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (gpointer)&request.parameters,
       "Count slices and steps at this value (repeatable)", "NAME=VALUE"},
      {"budget", 0, 0, G_OPTION_ARG_FILENAME, (gpointer)&request.budget,
       "Allow each attempt N isl operations (default 300000)", "N"},
      {"json", 0, 0, G_OPTION_ARG_NONE, &request.json, "Print JSON", NULL},
      G_OPTION_ENTRY_NULL};
  g_autoptr(Arguments) arguments = arguments_parse(command, words, entries, 0, error);
  guint64 terms = 0, budget = 0;
  if (!arguments || !read_number("--terms", request.terms, TERMS_LIMIT, &terms, error) ||
      !read_number("--budget", request.budget, G_MAXUINT32, &budget, error))
    return false;
  const ClosureOptions options = {
      .under = request.under, .terms = (unsigned)terms, .operations = budget};
  return calculate(arguments->file, &request, &options, error);
}

const Command closure_command = {
    .name = "closure",
    .usage = "RELATION [OPTION...]",
    .purpose = "Compute the transitive closure or a power of a relation in isl's notation",
    .example = "'[n] -> { [i] -> [i+3] : 1 <= i <= n-3 }' --power k",
    .run = closure_run,
};
