/* Lists the examples, and writes them to disk. */
#include "workbench/examples.h"

#include "support/files.h"
#include "workbench/desk.h"

GResource *workbench_get_resource(void); /* written by cmake/Workbench.cmake */

GBytes *workbench_resource(const char *path) {
  g_autofree char *name = g_strconcat("/", path, NULL);
  return g_resource_lookup_data(workbench_get_resource(), name, 0, NULL);
}

static char **example_files(void) {
  return g_resource_enumerate_children(workbench_get_resource(), "/examples", 0, NULL);
}

static GString *example_text(const char *name) {
  g_autofree char *path = g_strconcat("examples/", name, NULL);
  g_autoptr(GBytes) bytes = workbench_resource(path);
  return g_string_new_len(g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
}

/* An example's purpose is the first sentence of its opening comment. */
json_t *examples_json(void) {
  json_t *examples = json_array();
  g_autoptr(GRegex) opening = g_regex_new("^/\\* (.*?\\.)\\s", G_REGEX_DOTALL, 0, NULL);
  g_auto(GStrv) names = example_files();
  for (char **name = names; *name; name++) {
    g_autoptr(GString) text = example_text(*name);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(opening, text->str, 0, &match) || !g_str_has_suffix(*name, ".c"))
      continue;
    json_array_append_new(examples, json_pack("{ss so}", "name", *name, "purpose",
                                              json_from_owned_text(g_match_info_fetch(match, 1))));
  }
  return examples;
}

/* The compiler needs the examples as files. One that is there may have been edited, and stays. */
static bool unpack_example(const char *name, GError **error) {
  g_autofree char *path = state_path("examples", name, error);
  g_autoptr(GString) text = example_text(name);
  return path && (g_file_test(path, G_FILE_TEST_EXISTS) || file_write(path, text, error));
}

char *example_unpack(const char *name, GError **error) {
  g_auto(GStrv) names = example_files();
  if (!g_strv_contains((const char *const *)names, name) || !g_str_has_suffix(name, ".c")) {
    fail(error, ERROR_USAGE, "there is no such example");
    return NULL;
  }
  for (char **each = names; *each; each++)
    if (!unpack_example(*each, error))
      return NULL;
  return state_path("examples", name, error);
}
