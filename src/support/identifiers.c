/* The identifiers in a piece of C. */
#include "support/identifiers.h"

#include <stdbool.h>

static bool continues_word(char c) {
  return g_ascii_isalnum(c) || c == '_' || c == '$' || (guchar)c >= 0x80;
}

GPtrArray *text_identifiers(const char *text) {
  GPtrArray *words = words_new();
  for (const char *start = text; *start;) {
    bool is_number = g_ascii_isdigit(*start);
    const char *end = start;
    while (continues_word(*end) || (is_number && *end == '.'))
      end++;
    if (end > start && !is_number)
      g_ptr_array_add(words, g_strndup(start, end - start));
    start = MAX(end, start + 1);
  }
  return words;
}
