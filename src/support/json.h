/* Reading and writing JSON values. */
#pragma once

#include "support/arena.h"
#include "support/diagnostic.h"
#include "support/words.h"

#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Runs the next statement with `item` bound to each element of an array, which may be NULL. */
#define for_each_json(item, array)                                                                 \
  for (size_t item##_index = 0, item##_go = 1; item##_go && item##_index < json_array_size(array); \
       item##_index++)                                                                             \
    for (json_t *item = (item##_go = 0, json_array_get(array, item##_index)); !item##_go;          \
         item##_go = 1)

/* json_decref as a GDestroyNotify. */
void json_release(void *value);

/* Null for NULL. Source text and paths need not be UTF-8. */
json_t *json_from_text(const char *text);
json_t *json_from_owned_text(char *text);
json_t *json_from_words(char *const *words);

/* Appends the strings of an array. */
void words_add_json(GPtrArray *words, const json_t *array);

/* Indented, with a last newline. */
GString *json_text(const json_t *value);

/* `otherwise` if the field is missing or of another type. */
const char *field_text(const json_t *object, const char *name, const char *otherwise);
long field_number(const json_t *object, const char *name, long otherwise);
double field_real(const json_t *object, const char *name); /* or 0 */
bool field_is_true(const json_t *object, const char *name);

/* Fails unless the field is missing, which leaves `value` alone, or an integer in the range. */
bool field_in_range(const json_t *object, const char *name, int least, int greatest, int *value,
                    GError **error);
