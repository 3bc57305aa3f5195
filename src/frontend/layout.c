/* Where statements lie in the text, and which directives stand round them. */
#include "frontend/reader.h"

static const Node *last_child(const Node *node) {
  int index = node->child_count - 1;
  while (index > 0 && !node->children[index])
    index--;
  return node->children[index];
}

guint source_statement_end(const Source *source, const Node *statement) {
  NodeKind kind = statement->kind;
  if (kind == NODE_LOOP || kind == NODE_IF || kind == NODE_SWITCH || kind == NODE_CASE ||
      kind == NODE_LABEL)
    return source_statement_end(source, last_child(statement));
  guint next = file_token_at(source->file, statement->end);
  bool is_closed = kind == NODE_BLOCK || kind == NODE_EMPTY || kind == NODE_DECLARATIONS;
  if (is_closed || !token_is(source->file, next, ";"))
    return statement->end;
  const Node *parent = statement->parent;
  bool belongs_to_next = parent->kind == NODE_BLOCK &&
                         statement->position + 1 < parent->child_count &&
                         parent->children[statement->position + 1]->start ==
                             file_token(source->file, next)->range.start;
  return belongs_to_next ? statement->end : file_token(source->file, next)->range.end;
}

static const Node *neighbour(const Node *node, int direction) {
  const Node *parent = node->parent;
  for (int i = node->position + direction; i >= 0 && i < parent->child_count; i += direction)
    if (parent->children[i])
      return parent->children[i];
  return NULL;
}

bool source_is_separable(const Source *source, const Node *first, const Node *last) {
  guint start = source_statement_start(source, first), end = source_statement_end(source, last);
  if (file_branch_at(source->file, start) != file_branch_at(source->file, end) || start >= end)
    return false;
  for (; first->parent; first = last = first->parent) {
    const Node *parent = first->parent, *before = neighbour(first, -1), *after = neighbour(last, 1);
    bool has_closing = parent->kind == NODE_BLOCK || parent->kind == NODE_DO;
    if (parent->start >= start || (has_closing && parent->end <= end) ||
        (before && before->end > start) || (after && after->start < end) ||
        parent->kind == NODE_OPAQUE)
      return false;
  }
  return true;
}

bool source_loop_header(const Source *source, const Node *loop, LoopHeader *header) {
  const SourceFile *file = source->file;
  const Node *init = loop->children[LOOP_INIT], *condition = loop->children[LOOP_CONDITION];
  guint keyword = file_token_at(file, loop->start);
  bool is_for = token_is(file, keyword, "for");
  if (!condition || !(is_for || token_is(file, keyword, "while")) ||
      !token_is(file, keyword + 1, "(") || range_holding(file->expansions, loop->start) ||
      file_directive_at(file, loop->start) != file_directive_at(file, condition->end))
    return false;
  guint first = file_token_at(file, condition->start), after = file_token_at(file, condition->end);
  *header = (LoopHeader){file_token(file, keyword + 1)->range.end,
                         file_token(file, first - 1)->range.end, condition->end};
  return token_is(file, first - 1, is_for ? ";" : "(") &&
         token_is(file, after, is_for ? ";" : ")") && (!init || init->end <= header->init_end);
}

static PragmaKind pragma_kind(const SourceFile *file, const Directive *directive) {
  static const char *const hints[] = {"ivdep",    "unroll", "nounroll",   "vector",
                                      "novector", "simd",   "loop_count", NULL};
  const char *name = directive->subject;
  guint second = directive->first_token + 1;
  if (!directive_is(directive, "pragma") || g_str_equal(name, "scop") ||
      g_str_equal(name, "endscop"))
    return PRAGMA_NONE;
  if (g_str_equal(name, "omp") || g_str_equal(name, "acc"))
    return PRAGMA_THREADS;
  if (g_str_equal(name, "loopwright"))
    return token_is(file, second, "off")           ? PRAGMA_OFF
           : token_is(file, second, "independent") ? PRAGMA_INDEPENDENT
                                                   : PRAGMA_NONE;
  bool is_hint =
      g_strv_contains(hints, name) || token_is(file, second, "loop") ||
      (second < directive->end_token && g_strv_contains(hints, token_text(file, second)));
  return is_hint ? PRAGMA_HINT : PRAGMA_OTHER;
}

static bool binds_next_statement(const SourceFile *file, const Directive *directive) {
  guint construct = directive->first_token + 1;
  return g_str_equal(directive->subject, "omp") &&
         (token_is(file, construct, "parallel") || token_is(file, construct, "for") ||
          token_is(file, construct, "simd"));
}

guint source_statement_start(const Source *source, const Node *statement) {
  const SourceFile *file = source->file;
  const Node *before = neighbour(statement, -1);
  guint end = file_directive_at(file, statement->start);
  for (guint i = file_directive_at(file, before ? before->end : statement->parent->start); i < end;
       i++) {
    const Directive *directive = file->directives->pdata[i];
    if (pragma_kind(file, directive) == PRAGMA_HINT ||
        (pragma_kind(file, directive) == PRAGMA_THREADS && binds_next_statement(file, directive)))
      return directive->range.start;
  }
  return statement->start;
}

static bool has_pragma_operator(const Source *source, const SourceFile *file, Range range) {
  g_autoptr(GPtrArray) macros = macros_reached(source->reader, file, range);
  for_each (Macro, macro, macros)
    if (macro->hides_pragma)
      return true;
  for (guint i = file_token_at(file, range.start); i < file_token_at(file, range.end); i++)
    if (token_is(file, i, "_Pragma"))
      return true;
  return false;
}

const Directive *sole_openmp_directive(const Source *source, const Node *statement) {
  const SourceFile *file = statement->file;
  const Node *before = neighbour(statement, -1);
  guint start = before ? before->end : statement->parent->start;
  const Directive *found = NULL;
  for (guint i = file_directive_at(file, start); i < file_directive_at(file, statement->start);
       i++) {
    const Directive *directive = file->directives->pdata[i];
    if (pragma_kind(file, directive) == PRAGMA_NONE)
      continue;
    if (found || !binds_next_statement(file, directive))
      return NULL;
    found = directive;
  }
  const Range *call = range_holding(file->expansions, statement->start);
  return has_pragma_operator(source, file, (Range){start, call ? call->end : statement->start})
             ? NULL
             : found;
}

bool statement_has_directive(const Node *statement) {
  const Node *before = neighbour(statement, -1);
  const SourceFile *file = statement->file;
  for (guint i = file_directive_at(file, before ? before->end : statement->parent->start);
       i < file_directive_at(file, statement->start); i++)
    if (pragma_kind(file, file->directives->pdata[i]) == PRAGMA_THREADS)
      return true;
  return false;
}

static bool asks_to_unroll(const SourceFile *file, const Directive *directive) {
  for (guint i = directive->first_token; i < directive->end_token; i++)
    if (g_str_has_prefix(token_text(file, i), "unroll"))
      return true;
  return false;
}

PragmaKind source_pragma_before(const Source *source, const Node *statement) {
  const SourceFile *file = statement->file;
  if (!statement->parent)
    return PRAGMA_NONE;
  const Node *before = neighbour(statement, -1);
  guint start = before ? before->end : statement->parent->start;
  PragmaKind weightiest = PRAGMA_NONE;
  guint end = file_directive_at(file, statement->start);
  for (guint i = file_directive_at(file, start); i < end; i++) {
    PragmaKind kind = pragma_kind(file, file->directives->pdata[i]);
    if (kind == PRAGMA_HINT && asks_to_unroll(file, file->directives->pdata[i]) &&
        node_reaches(statement, node_is_rounded_call, NULL))
      kind = PRAGMA_FOLDING;
    weightiest = MAX(weightiest, kind);
  }
  const Range *call = range_holding(file->expansions, statement->start);
  if (has_pragma_operator(source, file, (Range){start, call ? call->end : statement->start}))
    return MAX(weightiest, PRAGMA_THREADS);
  return weightiest;
}

bool source_has_directive(const Source *source, guint start, guint end) {
  const SourceFile *file = source->file;
  /* Any token here is a directive, a pragma operator or a macro that expands to nothing. */
  return file_token_at(file, start) != file_token_at(file, end);
}

bool source_span_meets(const Source *source, SpanKind kind, const Node *node, bool whole) {
  const GArray *spans = source->file->spans[kind];
  const Range *span = range_holding(spans, node->start);
  if (whole || span)
    return span && (!whole || node->end <= span->end);
  for (guint i = 0; i < spans->len; i++) {
    guint start = g_array_index(spans, Range, i).start;
    if (start >= node->start)
      return start < node->end;
  }
  return false;
}
