/* Steps that give loops new counters, as affine functions of the old ones. */
#include "transform/steps/edit.h"

#include <isl/mat.h>

/* Reads loops up to the end of the step. They must lie in one band, which is returned. */
static bool read_band(Edit *edit, int most, Nest *band, int levels[MAX_LEVELS], int *count) {
  Nest nests[MAX_LEVELS], innermost = {0};
  for (*count = 0; *count < 2 || (*count < most && peek(edit)); ++*count) {
    Nest *nest = &nests[*count];
    if (!read_loop(edit, nest))
      return false;
    for (int i = 0; i < *count; i++)
      if (!nest_holds(nests[i], *nest) && !nest_holds(*nest, nests[i]))
        return refuse(edit, REFUSAL_SHAPE, "%s is neither inside nor round %s",
                      nest_label(edit->plan, *nest), nest_label(edit->plan, nests[i]));
    levels[*count] = nest->level;
    *band = *count && band->level < nest->level ? *band : *nest;
    innermost = innermost.level > nest->level ? innermost : *nest;
  }
  return require_band(edit, *band, innermost.level - band->level + 1);
}

static int compare_levels(const void *a, const void *b) { return *(int *)a - *(int *)b; }

static bool reorder(Edit *edit, bool is_swap) {
  Nest band = {0};
  int from[MAX_LEVELS], to[MAX_LEVELS], count;
  if (!read_band(edit, is_swap ? 2 : MAX_LEVELS, &band, from, &count))
    return false;
  memcpy(to, from, count * sizeof *to);
  qsort(to, count, sizeof *to, compare_levels);
  if (is_swap) {
    from[0] = to[1];
    from[1] = to[0];
  }
  for (guint p = band.first; p < band.end; p++) {
    Piece *piece = plan_piece(edit->plan, p), before = *piece;
    for (int i = 0; i < count; i++) {
      piece->loops[to[i]] = before.loops[from[i]];
      piece->values[to[i]] = before.values[from[i]];
    }
  }
  return true;
}

bool step_interchange(Edit *edit) { return reorder(edit, true); }
bool step_permute(Edit *edit) { return reorder(edit, false); }

/* Adds `factor` times the counter at another level, or at its own. */
static void add_counter(Plan *plan, Nest nest, int level, int factor) {
  for (guint p = nest.first; p < nest.end; p++) {
    Piece *piece = plan_piece(plan, p);
    piece_set_value(plan, piece, nest.level,
                    isl_aff_add(isl_aff_copy(piece->values[nest.level]),
                                affine_times(isl_aff_copy(piece->values[level]), factor)));
  }
  nest_loop(plan, nest)->tile = 0;
}

bool step_reverse(Edit *edit) {
  Nest nest;
  if (!read_loop(edit, &nest) || !require_band(edit, nest, 1))
    return false;
  add_counter(edit->plan, nest, nest.level, -2);
  return true;
}

bool step_skew(Edit *edit) {
  Nest nest, by;
  int factor = 1;
  if (!read_loop(edit, &nest) || !read_loop(edit, &by))
    return false;
  if (!nest_holds(by, nest) && !nest_holds(nest, by))
    return refuse(edit, REFUSAL_SHAPE, "%s is neither inside nor round %s",
                  nest_label(edit->plan, by), nest_label(edit->plan, nest));
  if (by.level > nest.level && !require_band(edit, nest, by.level - nest.level + 1))
    return false;
  if (peek(edit) && !read_number(edit, -MAX_COEFFICIENT, MAX_COEFFICIENT, &factor))
    return false;
  add_counter(edit->plan, nest, by.level, factor);
  return true;
}

bool step_shift(Edit *edit) {
  Plan *plan = edit->plan;
  Nest part, nest;
  if (!read_part(edit, &part))
    return false;
  if (read_keyword(edit, "in")) {
    if (!read_loop(edit, &nest))
      return false;
    if (!nest_holds(nest, part))
      return refuse(edit, REFUSAL_SHAPE, "%s is not inside %s", part_label(plan, part),
                    nest_label(plan, nest));
    part.level = nest.level;
  } else if (plan_piece(plan, part.first)->depth == part.level) {
    if (!part.level)
      return refuse(edit, REFUSAL_SHAPE, "this statement is in no loop");
    part.level--;
  }
  int amount;
  if (!read_number(edit, -MAX_TILE, MAX_TILE, &amount))
    return false;
  for (guint p = part.first; p < part.end; p++) {
    Piece *piece = plan_piece(plan, p);
    piece_set_value(plan, piece, part.level,
                    isl_aff_add_constant_si(isl_aff_copy(piece->values[part.level]), amount));
  }
  return true;
}

typedef struct {
  int size;
  int entries[MAX_LEVELS][MAX_LEVELS];
} Matrix;

/* The first row gives the size. */
static bool read_matrix(Edit *edit, Matrix *matrix) {
  for (int row = 0; row == 0 || row < matrix->size; row++) {
    if (!g_str_equal(read_word(edit), "["))
      return refuse_expecting(edit, "a row of a square matrix, such as [1 0]");
    int column = 0;
    do {
      if (!read_number(edit, -MAX_COEFFICIENT, MAX_COEFFICIENT, &matrix->entries[row][column++]))
        return false;
      read_keyword(edit, ",");
    } while (row ? column < matrix->size : column < MAX_LEVELS && peek(edit) != ']');
    matrix->size = column;
    if (!g_str_equal(read_word(edit), "]"))
      return refuse_expecting(edit, "`]`");
  }
  return true;
}

static bool is_singular(isl_ctx *ctx, const Matrix *matrix) {
  isl_mat *copy = isl_mat_alloc(ctx, matrix->size, matrix->size);
  for (int row = 0; row < matrix->size; row++)
    for (int column = 0; column < matrix->size; column++)
      copy = isl_mat_set_element_si(copy, row, column, matrix->entries[row][column]);
  int rank = isl_mat_rank(copy);
  isl_mat_free(copy);
  return rank < matrix->size;
}

bool step_matrix(Edit *edit) {
  Plan *plan = edit->plan;
  Nest nest;
  Matrix matrix = {0};
  if (!read_loop(edit, &nest) || !read_matrix(edit, &matrix) ||
      !require_band(edit, nest, matrix.size))
    return false;
  if (is_singular(plan->scop->ctx, &matrix))
    return refuse(edit, REFUSAL_SHAPE,
                  "the matrix is singular, so it would give several iterations the same counters");
  for (guint p = nest.first; p < nest.end; p++) {
    Piece *piece = plan_piece(plan, p), before = *piece;
    for (int row = 0; row < matrix.size; row++) {
      isl_aff *sum = affine_times(isl_aff_copy(before.values[nest.level]), 0);
      for (int column = 0; column < matrix.size; column++)
        sum = isl_aff_add(sum, affine_times(isl_aff_copy(before.values[nest.level + column]),
                                            matrix.entries[row][column]));
      piece_set_value(plan, piece, nest.level + row, sum);
      piece->loops[nest.level + row]->tile = 0;
    }
  }
  return true;
}
