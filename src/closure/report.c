/* Builds and formats the report on a relation. */
#include "closure/report.h"

#include "closure/forest.h"
#include "closure/slices.h"
#include "closure/steps.h"

enum { REPORT_VERSION = 1 };

/* These two give null for NULL. */
static json_t *map_json(isl_union_map *map) {
  g_autofree char *text = map ? isl_union_map_to_str(map) : NULL;
  return text ? json_string(text) : json_null();
}

static json_t *set_json(isl_union_set *set) {
  g_autofree char *text = set ? isl_union_set_to_str(set) : NULL;
  return text ? json_string(text) : json_null();
}

/* As formulas, [i] -> [i mod 3], if isl finds them; they read better than constraints. */
static json_t *function_json(isl_union_map *function, const ClosureOptions *options) {
  if (!function)
    return json_null();
  isl_ctx *ctx = isl_union_map_get_ctx(function);
  closure_attempt(ctx, options);
  isl_union_pw_multi_aff *formulas = isl_union_pw_multi_aff_coalesce(
      isl_union_pw_multi_aff_from_union_map(isl_union_map_copy(function)));
  g_autofree char *text = isl_union_pw_multi_aff_to_str(formulas);
  isl_union_pw_multi_aff_free(formulas);
  return budget_end(ctx) && text ? json_string(text) : map_json(function);
}

static json_t *with_accuracy(json_t *object, Accuracy accuracy, const char *method) {
  json_object_update_new(object, json_pack("{sb ss ss}", "exact", accuracy == ACCURACY_EXACT,
                                           "accuracy", accuracy_name(accuracy), "method", method));
  return object;
}

json_t *report_new(isl_union_map *relation) {
  return json_pack("{si so}", "version", REPORT_VERSION, "relation", map_json(relation));
}

void report_add_result(json_t *report, const char *text, const Closure *closure) {
  json_object_set_new(report, "closure", json_string(text));
  with_accuracy(report, closure->accuracy, closure->method);
}

void report_add_closure(json_t *report, const Closure *closure) {
  g_autofree char *text = isl_union_map_to_str(closure->map);
  report_add_result(report, text, closure);
}

static void add_sources(json_t *report, isl_union_set *instances, isl_union_map *dependences,
                        const ClosureOptions *options) {
  isl_ctx *ctx = isl_union_set_get_ctx(instances);
  closure_attempt(ctx, options);
  g_autoptr(isl_union_set) sources = relation_sources(dependences);
  g_autoptr(isl_union_set) isolated = relation_isolated(dependences, instances);
  bool found = budget_end(ctx);
  json_object_set_new(report, "sources", set_json(found ? sources : NULL));
  json_object_set_new(report, "isolated", set_json(found ? isolated : NULL));
}

void report_add_slices(json_t *report, isl_union_set *instances, isl_union_map *dependences,
                       const ClosureOptions *options) {
  add_sources(report, instances, dependences, options);

  g_autoptr(Slices) slices = slices_find(instances, dependences, options);
  g_autoptr(isl_union_map) representative = slices_representatives(slices, dependences, options);
  json_t *partition = json_pack("{so so}", "label", function_json(slices->label, options),
                                "representative", function_json(representative, options));
  json_object_set_new(report, "partition",
                      with_accuracy(partition, slices->accuracy, slices->method));

  g_autoptr(Forest) forest = forest_find(instances, dependences, options);
  json_object_set_new(report, "forest",
                      forest ? json_pack("{ss so so}", "shape", forest_shape_name(forest->shape),
                                         "roots", set_json(forest->roots), "parent",
                                         map_json(forest->parent))
                             : json_null());

  g_autoptr(Closure) steps = steps_find(instances, dependences, options);
  json_object_set_new(
      report, "schedule",
      steps ? with_accuracy(json_pack("{so}", "step", function_json(steps->map, options)),
                            steps->accuracy, steps->method)
            : json_null());
}

void report_add_counts(json_t *report, const Counts *counts) {
  json_object_update_new(report,
                         json_pack("{si si si sb so}", "instances", (int)counts->instances,
                                   "slices", (int)counts->slices, "largest_slice",
                                   (int)counts->largest_slice, "cyclic", counts->cyclic, "steps",
                                   counts->cyclic ? json_null() : json_integer(counts->steps)));
}

void report_add_doubt(json_t *report, const char *doubt) {
  json_t *results[] = {report, json_object_get(report, "partition"),
                       json_object_get(report, "schedule")};
  for (gsize i = 0; i < G_N_ELEMENTS(results); i++)
    if (json_is_object(results[i]))
      json_object_update_new(results[i], json_pack("{sb ss}", "exact", false, "accuracy",
                                                   accuracy_name(ACCURACY_OVER)));
  json_object_set_new(report, "doubt", json_string(doubt));
}

static void append_members(GString *text, json_t *object, int indent) {
  const char *key = NULL;
  json_t *value = NULL;
  json_object_foreach(object, key, value) {
    if (g_str_equal(key, "version") || g_str_equal(key, "exact"))
      continue;
    g_string_append_printf(text, "%*s%s:", indent, "", key);
    if (json_is_string(value))
      g_string_append_printf(text, " %s", json_string_value(value));
    else if (json_is_integer(value))
      g_string_append_printf(text, " %" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_boolean(value))
      g_string_append(text, json_is_true(value) ? " yes" : " no");
    else if (json_is_null(value))
      g_string_append(text, " none found");
    g_string_append_c(text, '\n');
    if (json_is_object(value))
      append_members(text, value, indent + 2);
  }
}

char *report_format(json_t *report, bool as_json) {
  if (as_json) {
    g_autofree char *json = json_dumps(report, JSON_INDENT(2));
    return g_strconcat(json, "\n", NULL);
  }
  GString *text = g_string_new(NULL);
  append_members(text, report, 0);
  return g_string_free(text, FALSE);
}
