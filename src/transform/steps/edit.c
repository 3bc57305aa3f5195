/* Reading a step's arguments. */
#include "transform/steps/edit.h"

static const char spaces[] = " \t\r\n\v\f", punctuation[] = "[]{},:;=";

bool refuse(Edit *edit, RefusalKind kind, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_free(edit->refusal->message);
  edit->refusal->message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  edit->refusal->kind = kind;
  return false;
}

bool refuse_expecting(Edit *edit, const char *what) {
  return refuse(edit, REFUSAL_SYNTAX, "expected %s; the step is `%s %s`", what, edit->kind->name,
                edit->kind->arguments);
}

char peek(Edit *edit) { return edit->next[strspn(edit->next, spaces)]; }

static const char *take(Edit *edit, gsize length) {
  const char *word = arena_printf(edit->plan->arena, "%.*s", (int)length, edit->next);
  edit->refusal->offset = edit->next - edit->text;
  edit->refusal->length = length;
  edit->next += length;
  return word;
}

const char *read_word(Edit *edit) {
  edit->next += strspn(edit->next, spaces);
  gsize length = MIN(strcspn(edit->next, spaces), strcspn(edit->next, punctuation));
  return take(edit, length ? length : *edit->next != 0);
}

const char *read_until(Edit *edit, const char *stops) {
  edit->next += strspn(edit->next, " \t");
  gsize length = 0;
  for (int depth = 0; edit->next[length] && (depth || !strchr(stops, edit->next[length])); length++)
    depth += (edit->next[length] == '(') - (edit->next[length] == ')');
  return take(edit, length);
}

bool read_keyword(Edit *edit, const char *keyword) {
  const char *next = edit->next;
  Refusal before = *edit->refusal;
  if (g_str_equal(read_word(edit), keyword))
    return true;
  edit->next = next;
  *edit->refusal = before;
  return false;
}

bool read_number(Edit *edit, int least, int greatest, int *number) {
  gint64 value = 0;
  bool is_fine = g_ascii_string_to_signed(read_word(edit), 10, least, greatest, &value, NULL);
  *number = (int)value;
  return is_fine || refuse_expecting(edit, arena_printf(edit->plan->arena, "a number from %d to %d",
                                                        least, greatest));
}

static bool refuse_unknown(Edit *edit, const char *what, const char *word) {
  g_autoptr(GPtrArray) labels = g_ptr_array_new_null_terminated(1, NULL, TRUE);
  plan_list_labels(edit->plan, labels);
  return refuse(edit, REFUSAL_SYNTAX, "this region has no %s %s; did you mean %s?", what, word,
                label_nearest(word, labels));
}

bool read_loop(Edit *edit, Nest *nest) {
  const char *word = read_word(edit);
  *nest = (Nest){0};
  if (word[0] != '@')
    return refuse_expecting(edit, "a loop, such as @12 for the one on line 12");
  return plan_find_loop(edit->plan, word, nest) || refuse_unknown(edit, "loop", word);
}

bool read_statement(Edit *edit, const Statement **statement) {
  const char *word = read_word(edit);
  const Scop *scop = edit->plan->scop;
  *statement = NULL;
  if (word[0] != 'S')
    return refuse_expecting(edit, "a statement, such as S14 for the one on line 14");
  for_each (Statement, candidate, scop->statements)
    if (g_str_equal(statement_label(scop, candidate), word))
      *statement = candidate;
  return *statement || refuse_unknown(edit, "statement", word);
}

bool read_part(Edit *edit, Nest *part) {
  const Statement *statement;
  *part = (Nest){0};
  if (peek(edit) != 'S')
    return read_loop(edit, part);
  if (!read_statement(edit, &statement))
    return false;
  int count = 0;
  for_each (Piece, piece, edit->plan->pieces)
    if (piece->statement == statement && ++count)
      *part = (Nest){piece_index, piece_index + 1, piece->depth};
  return count == 1 || refuse(edit, REFUSAL_SHAPE, "%s stands in %d places; name a loop instead",
                              statement_label(edit->plan->scop, statement), count);
}

bool require_band(Edit *edit, Nest nest, int count) {
  const Plan *plan = edit->plan;
  int depth = band_depth(plan, nest);
  Nest last = {nest.first, nest.end, nest.level + depth - 1};
  if (depth < count && nest_is_innermost(plan, last))
    return refuse(edit, REFUSAL_SHAPE, "it needs %d nested loops, but there is none inside %s",
                  count, nest_label(plan, last));
  if (depth < count)
    return refuse(edit, REFUSAL_SHAPE,
                  "it needs %d perfectly nested loops, but %s holds both %s and %s; "
                  "use `fission` or `fuse` first",
                  count, nest_label(plan, last),
                  part_label(plan, plan_part(plan, nest.first, last.level + 1)),
                  part_label(plan, plan_part(plan, plan_part(plan, nest.first, last.level + 1).end,
                                             last.level + 1)));
  for (edit->subject_count = 0; edit->subject_count < count; nest.level++)
    edit->subjects[edit->subject_count++] = nest_label(plan, nest);
  return true;
}
