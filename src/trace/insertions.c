/* Text to be put into a file, round ranges that nest. */
#include "trace/insertions.h"

typedef struct {
  guint offset;
  int rank; /* at one offset: the closings from the innermost, then the openings */
  const char *text;
} Insertion;

Insertions *insertions_new(void) { return g_array_new(FALSE, FALSE, sizeof(Insertion)); }

void insert_round(Insertions *insertions, guint start, guint end, const char *before,
                  const char *after) {
  int rank = (int)insertions->len + 1;
  const Insertion pair[] = {{start, rank, before}, {end, -rank, after}};
  g_array_append_vals(insertions, pair, 2);
}

static int compare_insertions(const void *a, const void *b) {
  const Insertion *left = a, *right = b;
  if (left->offset != right->offset)
    return left->offset < right->offset ? -1 : 1;
  return left->rank - right->rank;
}

void insertions_apply(Insertions *insertions, const GString *text, GString *result) {
  g_array_sort(insertions, compare_insertions);
  guint copied = 0;
  for (guint i = 0; i < insertions->len; i++) {
    const Insertion *insertion = &g_array_index(insertions, Insertion, i);
    g_string_append_len(result, text->str + copied, insertion->offset - copied);
    g_string_append(result, insertion->text);
    copied = insertion->offset;
  }
  g_string_append_len(result, text->str + copied, (gssize)(text->len - copied));
}
