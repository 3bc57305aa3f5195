/* Reading and writing JSON values. */
#include "support/json.h"

json_t *json_from_text(const char *text) {
  return text ? json_from_owned_text(g_strdup(text)) : json_null();
}

json_t *json_from_owned_text(char *text) {
  g_autofree char *owned = text, *valid = text ? g_utf8_make_valid(text, -1) : NULL;
  return valid ? json_string(valid) : json_null();
}

json_t *json_from_words(char *const *words) {
  json_t *array = json_array();
  for (; words && *words; words++)
    json_array_append_new(array, json_from_text(*words));
  return array;
}

void words_add_json(GPtrArray *words, const json_t *array) {
  for_each_json (word, array)
    if (json_is_string(word))
      words_add(words, json_string_value(word));
}

GString *json_text(const json_t *value) {
  g_autofree char *text = json_dumps(value, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
  return g_string_append_c(g_string_new(text), '\n');
}

double field_real(const json_t *object, const char *name) {
  return json_number_value(json_object_get(object, name));
}

bool field_is_true(const json_t *object, const char *name) {
  return json_is_true(json_object_get(object, name));
}

const char *field_text(const json_t *object, const char *name, const char *otherwise) {
  const char *text = json_string_value(json_object_get(object, name));
  return text ? text : otherwise;
}

long field_number(const json_t *object, const char *name, long otherwise) {
  const json_t *field = json_object_get(object, name);
  return json_is_integer(field) ? json_integer_value(field) : otherwise;
}

bool field_in_range(const json_t *object, const char *name, int least, int greatest, int *value,
                    GError **error) {
  if (!json_object_get(object, name))
    return true;
  long number = field_number(object, name, G_MINLONG);
  if (number < least || number > greatest)
    return fail(error, ERROR_USAGE, "`%s` must be an integer from %d to %d", name, least, greatest);
  *value = (int)number;
  return true;
}

void json_release(void *value) { json_decref(value); }
