/* Small integer matrices, and their passage to and from isl and JSON. */
#include "trace/matrix.h"

#include <string.h>

enum { MAX_TYPED_ENTRY = 1000000000 };

void matrix_add_row(GArray *matrix, const gint64 *row, int width) {
  g_array_set_size(matrix, matrix->len + 1);
  memcpy(matrix_row(matrix, matrix->len - 1), row, width * sizeof *row);
}

isl_mat *matrix_to_isl(isl_ctx *ctx, const GArray *matrix, int width) {
  isl_mat *mat = isl_mat_alloc(ctx, matrix->len, width);
  for (guint row = 0; row < matrix->len; row++)
    for (int column = 0; column < width; column++)
      mat = isl_mat_set_element_val(mat, (int)row, column,
                                    isl_val_int_from_si(ctx, matrix_row(matrix, row)[column]));
  return mat;
}

GArray *matrix_from_isl(isl_mat *taken) {
  g_autoptr(isl_mat) mat = taken;
  if (!mat)
    return NULL;
  g_autoptr(GArray) matrix = g_array_set_size(matrix_new(), isl_mat_rows(mat));
  for (guint row = 0; row < matrix->len; row++)
    for (int column = 0; column < isl_mat_cols(mat); column++) {
      g_autoptr(isl_val) entry = isl_mat_get_element_val(mat, (int)row, column);
      if (!entry || isl_val_cmp_si(entry, MATRIX_MAX_ENTRY) > 0 ||
          isl_val_cmp_si(entry, -MATRIX_MAX_ENTRY) < 0)
        return NULL;
      matrix_row(matrix, row)[column] = isl_val_get_num_si(entry);
    }
  return g_steal_pointer(&matrix);
}

/* Returns how many numbers the row holds, or -1. */
static int parse_row(const char *option, const char *text, gint64 *row, GError **error) {
  g_auto(GStrv) words = g_strsplit_set(text, ", \t\r\n()[]", 0);
  int count = 0;
  for (char **word = words; *word; word++) {
    if (!**word)
      continue;
    if (!g_ascii_string_to_signed(*word, 10, -MAX_TYPED_ENTRY, MAX_TYPED_ENTRY,
                                  &row[MIN(count, TRACE_MAX_AXES - 1)], NULL)) {
      fail(error, ERROR_USAGE, "%s: '%s' is not an integer of at most %d in size", option, *word,
           MAX_TYPED_ENTRY);
      return -1;
    }
    count++;
  }
  return count;
}

GArray *matrix_parse(const Trace *trace, const char *option, const char *text, guint height,
                     GError **error) {
  g_auto(GStrv) rows = g_strsplit(text, ";", 0);
  g_autoptr(GArray) matrix = matrix_new();
  bool fits = true;
  for (char **line = rows; *line; line++) {
    Vector row = {{0}};
    int count = parse_row(option, *line, row.at, error);
    if (count < 0)
      return NULL;
    fits = fits && (count == 0 || count == trace->axis_count);
    if (count > 0)
      g_array_append_val(matrix, row);
  }
  if (fits && matrix->len == height)
    return g_steal_pointer(&matrix);
  g_autoptr(GString) axes = g_string_new(NULL);
  for (int axis = 0; axis < trace->axis_count; axis++)
    g_string_append_printf(axes, "%s%s", axis ? ", " : "", trace->axes[axis].name);
  g_autofree char *shape = height == 1 ? g_strdup("") : g_strdup_printf("%u rows of ", height);
  fail(error, ERROR_USAGE, "%s needs %s%d numbers, since the iterations are points (%s)", option,
       shape, trace->axis_count, axes->str);
  return NULL;
}

char *vector_text(const gint64 *vector, int width) {
  GString *text = g_string_new("(");
  for (int i = 0; i < width; i++)
    g_string_append_printf(text, "%s%" G_GINT64_FORMAT, i ? ", " : "", vector[i]);
  return g_string_free(g_string_append_c(text, ')'), FALSE);
}

json_t *vector_json(const gint64 *vector, int width) {
  json_t *list = json_array();
  for (int i = 0; i < width; i++)
    json_array_append_new(list, json_integer(vector[i]));
  return list;
}

json_t *matrix_json(const GArray *matrix, int width) {
  json_t *rows = matrix ? json_array() : json_null();
  for (guint row = 0; matrix && row < matrix->len; row++)
    json_array_append_new(rows, vector_json(matrix_row(matrix, row), width));
  return rows;
}
