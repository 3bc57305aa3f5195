/* The step that states a region's loops outright:

     schedule { @3 = i, @4 = j { S5; S6 where j > 0: @4 = j + 1 } }

   A loop's value holds for every statement inside that does not give its own. It may use the
   counters of the loops further in. */
#include "support/intern.h"
#include "transform/formula.h"
#include "transform/steps/edit.h"

typedef struct {
  const char *text;
  gsize offset, length;
} Formula;

/* The loops that are open. */
typedef struct {
  int depth;
  PlanLoop *loops[MAX_LEVELS];
  Formula values[MAX_LEVELS];
} Frame;

static Formula read_formula(Edit *edit) {
  const char *text = read_until(edit, ",:;{}\r\n");
  return (Formula){text, edit->refusal->offset, edit->refusal->length};
}

static bool read_equation(Edit *edit, Formula *value) {
  if (!g_str_equal(read_word(edit), "="))
    return refuse_expecting(edit, "`=`");
  *value = read_formula(edit);
  return true;
}

/* Takes `problem`. */
static bool refuse_formula(Edit *edit, Formula formula, const Piece *piece, char *problem) {
  g_autofree char *owned = problem;
  edit->refusal->offset = formula.offset;
  edit->refusal->length = formula.length;
  return refuse(edit, REFUSAL_SYNTAX, "for %s, %s",
                statement_label(edit->plan->scop, piece->statement), owned);
}

static bool read_exceptions(Edit *edit, Frame *frame) {
  do {
    const char *label = read_word(edit);
    int level = 0;
    while (level < frame->depth && !g_str_equal(frame->loops[level]->labels, label))
      level++;
    if (level == frame->depth)
      return refuse_expecting(edit, "a loop round this statement");
    if (!read_equation(edit, &frame->values[level]))
      return false;
  } while (read_keyword(edit, ","));
  return true;
}

static int tile_size(isl_aff *value) {
  g_autoptr(isl_aff) fraction = isl_aff_dim(value, isl_dim_div) > 0
                                    ? isl_aff_get_div(value, isl_aff_dim(value, isl_dim_div) - 1)
                                    : NULL;
  long size = 0;
  if (fraction)
    value_to_long(isl_aff_get_denominator_val(fraction), &size);
  return (int)MIN(size, MAX_TILE);
}

static bool read_piece(Edit *edit, Frame frame) {
  Plan *plan = edit->plan;
  Piece piece = {0};
  char *problem = NULL;
  if (!read_statement(edit, &piece.statement))
    return false;
  piece.domain = piece.statement->domain;
  if (read_keyword(edit, "where")) {
    Formula condition = read_formula(edit);
    isl_set *part = formula_read_condition(plan->scop, &piece, 0, condition.text, &problem);
    if (problem)
      return refuse_formula(edit, condition, &piece, problem);
    piece.domain =
        arena_own(plan->arena, isl_set, isl_set_intersect(isl_set_copy(piece.domain), part));
  }
  if (read_keyword(edit, ":") && !read_exceptions(edit, &frame))
    return false;
  piece.depth = frame.depth;
  for (int level = frame.depth - 1; level >= 0; level--) {
    PlanLoop *loop = frame.loops[level];
    isl_aff *value =
        formula_read_value(plan->scop, &piece, level + 1, frame.values[level].text, &problem);
    if (problem)
      return refuse_formula(edit, frame.values[level], &piece, problem);
    if (strstr(loop->labels, ".tile"))
      loop->tile = MAX(loop->tile, tile_size(value));
    piece.loops[level] = loop;
    piece_set_value(plan, &piece, level, value);
  }
  g_autoptr(isl_pw_multi_aff) instance = piece_instance(&piece);
  if (!instance)
    return refuse(edit, REFUSAL_SHAPE, "the loops round %s do not tell its iterations apart",
                  statement_label(plan->scop, piece.statement));
  g_ptr_array_add(plan->pieces, plan_piece_new(plan, &piece));
  return plan->pieces->len <= MAX_PIECES ||
         refuse(edit, REFUSAL_SHAPE, "a region may be cut into at most %d pieces", MAX_PIECES);
}

static bool read_header(Edit *edit, Frame *frame, GHashTable *labels) {
  PlanLoop marks = {0};
  marks.is_threaded = read_keyword(edit, "parallel");
  marks.is_followed = read_keyword(edit, "followed");
  marks.is_vector = read_keyword(edit, "vector");
  marks.is_unrolled = read_keyword(edit, "unrolled");
  marks.is_kernel = read_keyword(edit, "packed");
  if (read_keyword(edit, "jammed") && !read_number(edit, 2, MAX_COPIES, &marks.jam))
    return false;
  const char *label = read_word(edit);
  if (!g_regex_match_simple("^@\\w{1,40}(\\.\\w{1,40})?$", label, G_REGEX_RAW, 0))
    return refuse_expecting(edit, "a loop's label, a statement or `}`");
  if (!g_hash_table_add(labels, (char *)intern(label)))
    return refuse(edit, REFUSAL_SYNTAX, "there is a loop %s already", label);
  if (frame->depth == MAX_LEVELS)
    return refuse(edit, REFUSAL_SHAPE, "loops may be nested at most %d deep", MAX_LEVELS);
  PlanLoop named = labelled_loop(edit->plan, label, NULL);
  marks.name = named.name;
  marks.labels = named.labels;
  marks.origin = named.origin;
  marks.role = named.role;
  marks.is_wavefront = named.is_wavefront;
  frame->loops[frame->depth] = plan_loop_new(edit->plan, marks);
  return read_equation(edit, &frame->values[frame->depth++]);
}

static bool read_block(Edit *edit, const Frame *around, GHashTable *labels) {
  if (!g_str_equal(read_word(edit), "{"))
    return refuse_expecting(edit, "`{`");
  while (!read_keyword(edit, "}")) {
    Frame frame = *around;
    if (read_keyword(edit, ";"))
      continue;
    if (peek(edit) == 'S') {
      if (!read_piece(edit, frame))
        return false;
      continue;
    }
    do {
      if (!read_header(edit, &frame, labels))
        return false;
    } while (read_keyword(edit, ","));
    if (!read_block(edit, &frame, labels))
      return false;
  }
  return true;
}

bool step_schedule(Edit *edit) {
  Plan *plan = edit->plan;
  g_autoptr(GHashTable) labels = g_hash_table_new(NULL, NULL),
                        placed = g_hash_table_new(NULL, NULL);
  g_ptr_array_set_size(plan->pieces, 0);
  plan->reorders_updates = false;
  if (!read_block(edit, &(Frame){0}, labels))
    return false;
  for_each (Piece, piece, plan->pieces)
    g_hash_table_add(placed, (void *)piece->statement);
  for_each (Statement, statement, plan->scop->statements)
    if (!g_hash_table_contains(placed, statement))
      return refuse(edit, REFUSAL_SHAPE, "%s is missing; a schedule places all of its region",
                    statement_label(plan->scop, statement));
  return true;
}
