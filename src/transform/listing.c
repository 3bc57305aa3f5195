/* A Plan as an indented listing, with the labels that scripts use. */
#include "frontend/print.h"
#include "transform/formula.h"

static void append_marks(GString *text, const PlanLoop *loop) {
  g_string_append_printf(text, "%s%s%s%s", loop->is_threaded ? ", parallel" : "",
                         loop->is_vector ? ", vector" : "", loop->is_unrolled ? ", unrolled" : "",
                         loop->is_kernel ? ", packed" : "");
  if (loop->jam)
    g_string_append_printf(text, ", jammed by %d", loop->jam);
}

/* A loop shows its first piece's value; a later piece shows those in which it differs. */
static void append_placement(GString *text, const Plan *plan, guint index) {
  const Piece *piece = plan_piece(plan, index);
  const char *joint = "  at";
  for (int level = 0; level < piece->depth; level++) {
    const Piece *first = plan_piece(plan, plan_nest(plan, index, level).first);
    g_autofree char *shown = formula_text(plan->scop, first, level);
    g_autofree char *own = formula_text(plan->scop, piece, level);
    if (g_str_equal(shown, own))
      continue;
    g_string_append_printf(text, "%s %s = %s", joint, loop_label(piece->loops[level]), own);
    joint = ",";
  }
  g_autofree char *condition = formula_of_domain(plan->scop, piece);
  if (condition)
    g_string_append_printf(text, "  where %s", condition);
}

char *plan_listing(const Plan *unlabelled) {
  g_autoptr(Plan) plan = plan_labelled_copy(unlabelled);
  g_autoptr(GPtrArray) labels = g_ptr_array_new();
  plan_list_labels(plan, labels);
  int width = 0;
  for_each (char, label, labels)
    width = MAX(width, (int)strlen(label) + 2);
  GString *text = g_string_new(NULL);
  for_each (Piece, piece, plan->pieces) {
    const Statement *statement = piece->statement;
    int level = piece_index ? pieces_common_depth(plan_piece(plan, piece_index - 1), piece) : 0;
    for (; level < piece->depth; level++) {
      g_autofree char *value = formula_text(plan->scop, piece, level);
      g_string_append_printf(text, "%-*sfor %s", width + 2 * level, loop_label(piece->loops[level]),
                             value);
      append_marks(text, piece->loops[level]);
      g_string_append_c(text, '\n');
    }
    g_autofree char *code = statement->is_box || node_is_statement(statement->node)
                                ? g_strdup("{ ... }")
                                : expression_text(statement->node, NULL, NULL);
    g_string_append_printf(text, "%-*s%s%s", width + 2 * level,
                           statement_label(plan->scop, statement), code,
                           statement->is_copy_back ? "  (stores the last value)" : "");
    append_placement(text, plan, piece_index);
    g_string_append_c(text, '\n');
  }
  return g_string_free(text, FALSE);
}
