/* What scripts call the parts of a Plan. */
#include "transform/labels.h"
#include "support/intern.h"
#include "support/spelling.h"

static const char *interned(char *text) {
  g_autofree char *owned = text;
  return intern(owned);
}

static unsigned line_of(const Scop *scop, const Node *node) {
  return source_position(scop->source, node->start).line;
}

const char *loop_label(const PlanLoop *loop) {
  return interned(g_strndup(loop->labels, strcspn(loop->labels, " ")));
}

const char *nest_label(const Plan *plan, Nest nest) { return loop_label(nest_loop(plan, nest)); }

/* The second on a line is "@12b"; after z, letters repeat. */
static const char *line_label(char sigil, unsigned line, int earlier) {
  enum { LETTERS = 26 };
  g_autofree char *many = g_strnfill(earlier / LETTERS, 'z');
  const char letter[] = {(char)(earlier ? 'a' + earlier % LETTERS : 0), 0};
  return interned(g_strdup_printf("%c%u%s%s", sigil, line, many, letter));
}

const char *source_loop_label(const Scop *scop, const Loop *loop) {
  unsigned line = line_of(scop, loop->node);
  int earlier = 0;
  for (guint i = 0; i < scop->loops->len && scop->loops->pdata[i] != loop; i++)
    earlier += line_of(scop, ((Loop *)scop->loops->pdata[i])->node) == line;
  return line_label('@', line, earlier);
}

const char *statement_label(const Scop *scop, const Statement *statement) {
  unsigned line = line_of(scop, statement->node);
  int earlier = 0;
  for (int i = 0; i < statement->index; i++)
    earlier += line_of(scop, ((Statement *)scop->statements->pdata[i])->node) == line;
  return line_label('S', line, earlier);
}

GArray *plan_nests(const Plan *plan) {
  GArray *nests = g_array_new(FALSE, FALSE, sizeof(Nest));
  for_each (Piece, piece, plan->pieces) {
    int level = piece_index ? pieces_common_depth(plan_piece(plan, piece_index - 1), piece) : 0;
    for (; level < piece->depth; level++) {
      Nest nest = plan_nest(plan, piece_index, level);
      g_array_append_val(nests, nest);
    }
  }
  return nests;
}

static bool has_label(const PlanLoop *loop, const char *label) {
  gsize length = strlen(label);
  for (const char *at = loop->labels; at && (at = strstr(at, label)); at++)
    if (at[length] == ' ' || !at[length])
      return true;
  return false;
}

bool plan_find_loop(const Plan *plan, const char *label, Nest *nest) {
  for_each (Piece, piece, plan->pieces)
    for (int level = 0; label[0] == '@' && level < piece->depth; level++)
      if (has_label(piece->loops[level], label)) {
        if (nest)
          *nest = plan_nest(plan, piece_index, level);
        return true;
      }
  return false;
}

const char *label_derive(const Plan *plan, const char *label, const char *role) {
  g_autofree char *stem = g_strndup(label, strcspn(label, ". "));
  for (int rank = 1;; rank++) {
    g_autofree char *name = rank > 1 ? g_strdup_printf("%s.%s%d", stem, role, rank)
                                     : g_strjoin(*role ? "." : "", stem, role, NULL);
    if (!plan_find_loop(plan, name, NULL))
      return intern(name);
  }
}

void plan_label(Plan *plan) {
  for_each (Piece, piece, plan->pieces)
    for (int level = 0; level < piece->depth; level++) {
      PlanLoop *loop = piece->loops[level];
      if (loop->labels)
        continue;
      const Loop *origin = loop->origin ? loop->origin : piece->statement->loops[0];
      const char *role = loop->role           ? loop->name
                         : loop->is_wavefront ? "wave"
                         : loop->tile         ? "tile"
                                              : "";
      loop->labels =
          label_derive(plan, origin ? source_loop_label(plan->scop, origin) : "@loop", role);
    }
}

Plan *plan_labelled_copy(const Plan *plan) {
  Plan *copy = plan_copy(plan);
  plan_label(copy);
  return copy;
}

void plan_list_labels(const Plan *plan, GPtrArray *labels) {
  g_autoptr(GArray) nests = plan_nests(plan);
  for (guint i = 0; i < nests->len; i++)
    g_ptr_array_add(labels, (char *)nest_label(plan, g_array_index(nests, Nest, i)));
  for_each (Statement, statement, plan->scop->statements)
    g_ptr_array_add(labels, (char *)statement_label(plan->scop, statement));
}

const char *label_nearest(const char *typed, const GPtrArray *labels) {
  g_autoptr(GPtrArray) closest = g_ptr_array_new_null_terminated(1, NULL, TRUE);
  guint64 line = MIN(g_ascii_strtoull(typed + 1, NULL, 10), G_MAXINT);
  gint64 least = G_MAXINT64;
  for_each (char, label, labels) {
    gint64 gap = ABS((gint64)line - g_ascii_strtoll(label + 1, NULL, 10)) +
                 (label[0] == typed[0] ? 0 : G_MAXUINT);
    if (gap < least)
      g_ptr_array_remove_range(closest, 0, closest->len);
    least = MIN(least, gap);
    if (gap == least)
      g_ptr_array_insert(closest, strchr(label, '.') ? -1 : 0, label);
  }
  const char *spelled = spelling_nearest(typed, (const char *const *)closest->pdata);
  return spelled ? spelled : closest->pdata[0];
}
