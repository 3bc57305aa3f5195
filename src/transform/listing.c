/* A Plan as an indented listing, with the labels that scripts use. */
#include "frontend/print.h"
#include "transform/formula.h"

static void append_marks(GString *text, const PlanLoop *loop) {
  g_string_append_printf(text, "%s%s%s%s", loop->is_threaded ? ", parallel" : "",
                         loop->is_vector ? ", vector" : "", loop->is_unrolled ? ", unrolled" : "",
                         loop->is_kernel ? ", packed" : "");
  if (loop->is_followed)
    g_string_append(text, ", followed");
  if (loop->jam)
    g_string_append_printf(text, ", jammed by %d", loop->jam);
}

static void append_placement(GString *text, const Plan *plan, guint index) {
  g_autofree char *condition = formula_of_domain(plan->scop, plan_piece(plan, index));
  g_autofree char *exceptions = formula_of_exceptions(plan, index);
  if (condition)
    g_string_append_printf(text, "  where %s", condition);
  if (*exceptions)
    g_string_append_printf(text, "  at %s", exceptions);
}

static void append_storage_requests(GString *text, const Plan *plan) {
  for_each (Array, array, plan->scop->arrays) {
    const StorageRequest *last = NULL;
    for (guint i = 0; i < plan->storage_requests->len; i++)
      if (g_array_index(plan->storage_requests, StorageRequest, i).array == array)
        last = &g_array_index(plan->storage_requests, StorageRequest, i);
    if (last && last->loop)
      g_string_append_printf(text, "%s is private to %s\n", array->name, last->loop);
    else if (last)
      g_string_append_printf(text, "%s is %s\n", array->name,
                             last->is_expanded ? "expanded" : "contracted");
  }
}

char *plan_listing(const Plan *plan) {
  g_autoptr(Plan) labelled = plan_labelled_copy(plan);
  g_autoptr(GPtrArray) labels = g_ptr_array_new();
  plan_list_labels(labelled, labels);
  int width = 0;
  for_each (char, label, labels)
    width = MAX(width, (int)strlen(label) + 2);
  GString *text = g_string_new(NULL);
  for_each (Piece, piece, labelled->pieces) {
    const Statement *statement = piece->statement;
    int level = piece_index ? pieces_common_depth(plan_piece(labelled, piece_index - 1), piece) : 0;
    for (; level < piece->depth; level++) {
      g_autofree char *value = formula_of_loop(labelled, plan_nest(labelled, piece_index, level));
      g_string_append_printf(text, "%-*sfor %s", width + 2 * level, loop_label(piece->loops[level]),
                             value);
      append_marks(text, piece->loops[level]);
      g_string_append_c(text, '\n');
    }
    g_autofree char *code = statement->is_box || node_is_statement(statement->node)
                                ? g_strdup("{ ... }")
                                : expression_text(statement->node, NULL, NULL);
    g_string_append_printf(text, "%-*s%s%s", width + 2 * level,
                           statement_label(labelled->scop, statement), code,
                           statement->is_copy_back ? "  (stores the last value)" : "");
    append_placement(text, labelled, piece_index);
    g_string_append_c(text, '\n');
  }
  append_storage_requests(text, labelled);
  return g_string_free(text, FALSE);
}
