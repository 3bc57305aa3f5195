/* Reads saved profiles. */
#include "profile/saved.h"

#include "compiler/database.h"
#include "profile/symbols.h"
#include "support/files.h"

static GString *read_json(const char *path, GError **error) {
  GString *text = file_read(path, error);
  return text ? g_string_erase(text, 0, (gssize)byte_order_mark_length(text)) : NULL;
}

bool profile_is_saved_in(const char *path) {
  g_autoptr(GString) text =
      g_file_test(path, G_FILE_TEST_IS_REGULAR) ? read_json(path, NULL) : NULL;
  return text && text->str[strspn(text->str, " \t\r\n")] == '{';
}

json_t *profile_load(const char *path, GError **error) {
  g_autoptr(GString) text = read_json(path, error);
  if (!text)
    return NULL;
  json_error_t problem;
  g_autoptr(json_t) profile = json_loadb(text->str, text->len, 0, &problem);
  long version = field_number(profile, "version", 0);
  if (!profile)
    fail(error, ERROR_INPUT, "%s:%d:%d: not a saved profile: %s", path, problem.line,
         problem.column, problem.text);
  else if (!g_str_equal(field_text(profile, "format", ""), PROFILE_FORMAT) || version < 1)
    fail(error, ERROR_INPUT, "%s is not a profile; `loopwright profile -o FILE` saves one", path);
  else if (version > PROFILE_VERSION)
    fail(error, ERROR_INPUT, "%s is a profile of version %ld, and this Loopwright reads up to %d",
         path, version, PROFILE_VERSION);
  else if (!json_is_array(json_object_get(profile, "loops")))
    fail(error, ERROR_INPUT, "%s is damaged: it has no list of loops", path);
  else
    return g_steal_pointer(&profile);
  return NULL;
}

const json_t *profile_hottest_loop(const json_t *profile) {
  const json_t *hottest = NULL;
  for_each_json (loop, json_object_get(profile, "loops"))
    if (field_real(loop, "own_share") > field_real(hottest, "own_share"))
      hottest = loop;
  return hottest;
}

const json_t *profile_unit_of(const json_t *profile, const json_t *loop) {
  return json_array_get(json_object_get(profile, "units"), field_number(loop, "unit", -1));
}

void unit_add_flags(const json_t *unit, GPtrArray *flags) {
  g_autoptr(GPtrArray) words = words_new();
  words_add_json(words, json_object_get(unit, "flags"));
  database_add_command_flags(words_view(words), field_text(unit, "directory", "."), flags);
}

const char *unit_source(const json_t *unit) {
  return source_path_resolve(field_text(unit, "source", ""), field_text(unit, "directory", NULL));
}
