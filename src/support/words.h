/* Growing lists of strings, such as command lines. */
#pragma once

#include <glib.h>

/* An array that owns its strings. Its `pdata` always ends in NULL. */
static inline GPtrArray *words_new(void) {
  return g_ptr_array_new_null_terminated(1, g_free, TRUE);
}

static inline void words_add(GPtrArray *words, const char *word) {
  g_ptr_array_add(words, g_strdup(word));
}

/* `more` is NULL-terminated, or NULL. */
static inline void words_add_all(GPtrArray *words, char *const *more) {
  for (; more && *more; more++)
    words_add(words, *more);
}

#define WORDS_ADD(words, ...)                                                                      \
  words_add_all(words, (char *const *)(const char *[]){__VA_ARGS__, NULL})

static inline int words_compare(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static inline void words_sort(GPtrArray *words) { g_ptr_array_sort(words, words_compare); }

/* Valid until the array changes. */
static inline char **words_view(const GPtrArray *words) { return (char **)words->pdata; }
