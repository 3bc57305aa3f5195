/* A refusal that only repeats that of the loop round it, and a header's loop that another file has
   told of, are left out. */
#include "explain/survey.h"

#include "support/files.h"
#include "support/page.h"

enum { PLACES_SHOWN = 3 };

typedef struct {
  const json_t *explanation, *region;
  char *path;
} Finding;

static void finding_free(Finding *finding) {
  g_free(finding->path);
  g_free(finding);
}

static bool repeats(const json_t *region, const json_t *earlier) {
  return json_equal(json_object_get(region, "outcome"), json_object_get(earlier, "outcome")) &&
         field_number(region, "line", 0) >= field_number(earlier, "line", 0) &&
         field_number(region, "end_line", 0) <= field_number(earlier, "end_line", 0);
}

static GPtrArray *findings_of(const json_t *explanations) {
  GPtrArray *findings = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free);
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for_each_json (explanation, explanations) {
    const json_t *last = NULL;
    for_each_json (region, json_object_get(explanation, "regions")) {
      g_autofree char *path = g_canonicalize_filename(
          field_text(region, "file", field_text(explanation, "file", "")), NULL);
      if (repeats(region, last) ||
          !g_hash_table_add(seen,
                            g_strdup_printf("%s:%ld %s", path, field_number(region, "line", 0),
                                            field_text(region, "outcome", ""))))
        continue;
      g_ptr_array_add(findings, g_memdup2(&(Finding){explanation, region, path_for_people(path)},
                                          sizeof(Finding)));
      last = region;
    }
  }
  return findings;
}

/* The outcome without its heading, its lines and the user's own words. */
static char *reason_of(const json_t *region) {
  g_autoptr(GRegex) frame = g_regex_new("^[^:]*: | \\(line \\d+[^)]*\\)", 0, 0, NULL);
  g_autoptr(GRegex) quoted = g_regex_new("`[^`]*`", 0, 0, NULL);
  g_autofree char *bare =
      g_regex_replace_literal(frame, field_text(region, "outcome", ""), -1, 0, "", 0, NULL);
  return g_regex_replace_literal(quoted, bare, -1, 0, "...", 0, NULL);
}

static int compare_counts(const void *a, const void *b) {
  return (int)(field_number(*(json_t *const *)b, "count", 0) -
               field_number(*(json_t *const *)a, "count", 0));
}

json_t *survey_json(const json_t *explanations) {
  g_autoptr(GPtrArray) findings = findings_of(explanations), order = g_ptr_array_new();
  g_autoptr(json_t) groups = json_object();
  int optimized = 0;
  for_each (Finding, finding, findings) {
    optimized += field_is_true(finding->region, "changed");
    if (field_is_true(finding->region, "changed"))
      continue;
    g_autofree char *reason = reason_of(finding->region);
    json_t *group = json_object_get(groups, reason);
    if (!group) {
      json_object_set_new(groups, reason,
                          group = json_pack("{ss s[]}", "reason", reason, "places"));
      g_ptr_array_add(order, group);
    }
    json_object_set_new(group, "count", json_integer(field_number(group, "count", 0) + 1));
    json_array_append_new(json_object_get(group, "places"),
                          json_from_owned_text(g_strdup_printf(
                              "%s:%ld", finding->path, field_number(finding->region, "line", 0))));
  }
  g_ptr_array_sort(order, compare_counts);
  json_t *reasons = json_array();
  for_each (json_t, group, order)
    json_array_append(reasons, group);
  return json_pack("{si si si so}", "files", (int)json_array_size(explanations), "regions",
                   findings->len, "optimized", optimized, "reasons", reasons);
}

GString *survey_text(const json_t *survey, bool in_colour) {
  Page page = {g_string_new(NULL), in_colour};
  long files = field_number(survey, "files", 0), regions = field_number(survey, "regions", 0);
  page_put(&page, STYLE_BOLD, "%ld file%s, %ld region%s: %ld optimized, %ld left as written", files,
           files == 1 ? "" : "s", regions, regions == 1 ? "" : "s",
           field_number(survey, "optimized", 0), regions - field_number(survey, "optimized", 0));
  page_put(&page, NULL, "\n");
  for_each_json (group, json_object_get(survey, "reasons")) {
    page_put(&page, NULL, "%6ld  %s\n       ", field_number(group, "count", 0),
             field_text(group, "reason", ""));
    for_each_json (place, json_object_get(group, "places"))
      if (place_index <= PLACES_SHOWN)
        page_put(&page, STYLE_FAINT, " %s",
                 place_index < PLACES_SHOWN ? json_string_value(place) : "...");
    page_put(&page, NULL, "\n");
  }
  return page.text;
}

static json_t *artifact_json(const char *path) {
  g_autofree char *uri = g_path_is_absolute(path) ? g_filename_to_uri(path, NULL, NULL)
                                                  : g_uri_escape_string(path, "/", FALSE);
  return json_pack("{ss ss*}", "uri", uri, "uriBaseId",
                   g_path_is_absolute(path) ? NULL : "SRCROOT");
}

static json_t *fixes_json(const Finding *finding, const json_t *loop) {
  json_t *replacements = json_array();
  for_each_json (change, json_object_get(loop, "changes")) {
    json_int_t line = field_number(change, "line", 0);
    json_array_append_new(replacements,
                          json_pack("{s{sI si sI si} s{sO}}", "deletedRegion", "startLine", line,
                                    "startColumn", 1, "endLine",
                                    line + field_number(change, "count", 0), "endColumn", 1,
                                    "insertedContent", "text", json_object_get(change, "text")));
  }
  return json_pack("[{s{sO} s[{so so}]}]", "description", "text",
                   json_array_get(json_object_get(loop, "advice"), 0), "artifactChanges",
                   "artifactLocation", artifact_json(finding->path), "replacements", replacements);
}

static json_t *result_json(const Finding *finding) {
  const json_t *region = finding->region, *remedied = NULL;
  bool is_changed = field_is_true(region, "changed");
  g_autoptr(GString) message = g_string_new(field_text(region, "outcome", ""));
  for_each_json (loop, json_object_get(finding->explanation, "loops"))
    if (!is_changed && field_number(loop, "line", 0) >= field_number(region, "line", 0) &&
        field_number(loop, "line", 0) <= field_number(region, "end_line", 0) &&
        !g_strcmp0(field_text(loop, "file", NULL), field_text(region, "file", NULL)) && !remedied &&
        json_object_get(loop, "edit")) {
      g_string_append_printf(message, "\nAdvice: %s",
                             json_string_value(json_array_get(json_object_get(loop, "advice"), 0)));
      remedied = loop;
    }
  g_string_replace(message, "[", "\\[", 0); /* or it is a link */
  g_string_replace(message, "]", "\\]", 0);
  return json_pack(
      "{ss ss ss s{ss} s[{s{so s{sO sO}}}] so*}", "ruleId",
      is_changed ? "optimized" : "left-as-written", "kind", is_changed ? "pass" : "fail", "level",
      is_changed ? "none"
      : remedied ? "warning"
                 : "note",
      "message", "text", message->str, "locations", "physicalLocation", "artifactLocation",
      artifact_json(finding->path), "region", "startLine", json_object_get(region, "line"),
      "endLine", json_object_get(region, "end_line"), "fixes",
      json_array_size(json_object_get(remedied, "changes")) ? fixes_json(finding, remedied) : NULL);
}

json_t *survey_sarif(const json_t *explanations) {
  g_autoptr(GPtrArray) findings = findings_of(explanations);
  json_t *results = json_array();
  for_each (Finding, finding, findings)
    json_array_append_new(results, result_json(finding));
  g_autofree char *here = g_get_current_dir(), *folder = g_build_filename(here, "/", NULL);
  g_autofree char *root = g_filename_to_uri(folder, NULL, NULL);
  json_t *rules =
      json_pack("[{ss s{ss}} {ss s{ss}}]", "id", "optimized", "shortDescription", "text",
                "Loopwright gives these loops faster ones.", "id", "left-as-written",
                "shortDescription", "text", "Loopwright leaves these loops as they are written.");
  return json_pack("{ss ss s[{s{s{ss ss so}} s{s{ss}} so}]}", "$schema",
                   "https://json.schemastore.org/sarif-2.1.0.json", "version", "2.1.0", "runs",
                   "tool", "driver", "name", "Loopwright", "version", LOOPWRIGHT_VERSION, "rules",
                   rules, "originalUriBaseIds", "SRCROOT", "uri", root, "results", results);
}
