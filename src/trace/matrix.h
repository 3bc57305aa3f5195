/* Small integer matrices, and their passage to and from isl and JSON. */
#pragma once

#include "support/isl.h"
#include "trace/graph.h"

#include <isl/mat.h>

ISL_AUTOPTR(isl_mat)

/* Keeps products with coordinates far inside 128 bits. */
#define MATRIX_MAX_ENTRY ((gint64)1 << 61)

__extension__ typedef __int128 Wide;

typedef struct {
  gint64 at[TRACE_MAX_AXES];
} Vector;

/* A matrix is a GArray of its rows. Entries past its width are zero. */
static inline GArray *matrix_new(void) { return g_array_new(FALSE, TRUE, sizeof(Vector)); }

static inline gint64 *matrix_row(const GArray *matrix, guint row) {
  return g_array_index(matrix, Vector, row).at;
}

static inline Wide dot(const gint64 *a, const gint64 *b, int width) {
  Wide sum = 0;
  for (int i = 0; i < width; i++)
    sum += (Wide)a[i] * b[i];
  return sum;
}

void matrix_add_row(GArray *matrix, const gint64 *row, int width);
isl_mat *matrix_to_isl(isl_ctx *ctx, const GArray *matrix, int width);

/* NULL if `taken` is NULL or has an entry past the limit. */
GArray *matrix_from_isl(isl_mat *taken);

/* Reads "3 0 1; 2 1 0" or "3,2,1", given to `option`, as `height` rows over the trace's axes. */
GArray *matrix_parse(const Trace *trace, const char *option, const char *text, guint height,
                     GError **error);

/* "(3, 2, 1)" */
char *vector_text(const gint64 *vector, int width);
json_t *vector_json(const gint64 *vector, int width);
json_t *matrix_json(const GArray *matrix, int width); /* null for NULL */
