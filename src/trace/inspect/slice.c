/* The inspector's code: the part of an iteration that finds its addresses, with a call for each
   access. Where unknown data decides whether an access is made, it counts as made; but then nothing
   may be evaluated for it that could trap. */
#include "frontend/print.h"
#include "trace/inspect/inspector.h"

typedef struct {
  Sweep *sweep;
  GString *text;
  int indent;
  bool is_guarded; /* by unknown data */
  GPtrArray *safe; /* the loads that the guard itself has made */
} Slicer;

typedef enum { ONLY_READ, EVALUATED, WRITTEN } Role;

static void slice_statement(Slicer *slicer, const Node *node);
static void touch_value(Slicer *slicer, const Node *node, bool is_evaluated);

G_GNUC_PRINTF(2, 3) static void put(Slicer *slicer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_string_append_printf(slicer->text, "%*s", 2 * slicer->indent, "");
  g_string_append_vprintf(slicer->text, format, arguments);
  g_string_append_c(slicer->text, '\n');
  va_end(arguments);
}

static bool is_safe_load(const Slicer *slicer, const Node *place) {
  for_each (Node, load, slicer->safe)
    if (node_equal(load, place))
      return true;
  return place->kind == NODE_VARIABLE;
}

static void touch_address(Slicer *slicer, const Node *place, bool is_evaluated) {
  if (place->kind == NODE_VARIABLE && is_evaluated)
    g_hash_table_add(slicer->sweep->named, place->variable);
  for (int i = 0; i < place->child_count; i++)
    if (place->kind == NODE_MEMBER && is_place(place->children[0]))
      touch_address(slicer, place->children[0], is_evaluated);
    else
      touch_value(slicer, place->children[i], is_evaluated);
}

static void touch_place(Slicer *slicer, const Node *place, Role role) {
  Sweep *sweep = slicer->sweep;
  if (place->type->kind == TYPE_ARRAY || !is_shared_memory(sweep, place)) {
    if (role == EVALUATED && place->kind == NODE_VARIABLE && place->type->kind != TYPE_ARRAY)
      g_hash_table_add(sweep->needed, place->variable);
    touch_address(slicer, place, role == EVALUATED);
    return;
  }
  guint index = sweep_array(sweep, place);
  SweptArray *array = sweep->arrays->pdata[index];
  bool is_unknown = address_is_unknown(sweep, place);
  touch_address(slicer, place, !is_unknown);
  if (is_unknown) {
    /* Any element of a declared table may be read. */
    const Node *whole = place_whole(place);
    if (array->is_written || whole->kind != NODE_VARIABLE || whole->type->bytes <= 0)
      sweep_refuse(sweep, place, "the address of `%s` depends on what the loop computes");
    else
      touch_address(slicer, place = whole, true);
  }
  const char *arguments = TEXT(sweep, "%s, %u, %s", sweep->levels, index, sweep_text(sweep, place));
  if (role != EVALUATED) {
    put(slicer, "LW_%s(%s);",
        role == WRITTEN     ? "WRITE"
        : array->is_written ? "READ"
                            : "LOOK",
        arguments);
  } else {
    if (slicer->is_guarded && !is_safe_load(slicer, place))
      sweep_refuse(sweep, place, "computed data decides whether `%s` is read");
    array->is_index = true;
    g_ptr_array_add(sweep->loads, (void *)place);
    put(slicer, "if (!LW_INDEX(%s))", arguments);
    put(slicer, "  goto %s;", sweep->abandon);
  }
  if (!slicer->is_guarded && !is_unknown)
    g_ptr_array_add(slicer->safe, (void *)place);
}

static char *slice_apart(Slicer *slicer, const Node *node, bool is_evaluated) {
  Slicer inner = {slicer->sweep, g_string_new(NULL), slicer->indent + 1, false, slicer->safe};
  guint safe = slicer->safe->len;
  if (node && node->parent->kind >= NODE_BLOCK)
    slice_statement(&inner, node);
  else if (node)
    touch_value(&inner, node, is_evaluated);
  g_ptr_array_set_size(slicer->safe, (int)MIN(safe, slicer->safe->len));
  return arena_keep(slicer->sweep->arena, g_string_free(inner.text, FALSE), g_free);
}

static void slice_guarded(Slicer *slicer, const Node *node, bool is_statement) {
  Slicer guarded = *slicer;
  guarded.is_guarded = true;
  if (node && is_statement)
    slice_statement(&guarded, node);
  else if (node)
    touch_value(&guarded, node, false);
}

/* An `if`, `?:`, `&&` or `||`. Either branch may be NULL. */
static void slice_choice(Slicer *slicer, const Node *test, const Node *then, const Node *otherwise,
                         bool is_evaluated) {
  Sweep *sweep = slicer->sweep;
  bool is_statement = test->parent->kind == NODE_IF;
  if (slicer->is_guarded && is_evaluated) {
    sweep_refuse(sweep, test->parent, "computed data decides whether `%s` is evaluated");
  } else if (slicer->is_guarded || value_is_unknown(sweep, test)) {
    touch_value(slicer, test, false);
    slice_guarded(slicer, then, is_statement);
    slice_guarded(slicer, otherwise, is_statement);
  } else {
    const char *yes = slice_apart(slicer, then, is_evaluated);
    const char *no = slice_apart(slicer, otherwise, is_evaluated);
    touch_value(slicer, test, is_evaluated || *yes || *no);
    if (!*yes && !*no)
      return;
    put(slicer, *yes ? "if (%s) {" : "if (!(%s)) {", sweep_text(sweep, test));
    g_string_append(slicer->text, yes);
    if (*yes && *no)
      put(slicer, "} else {");
    g_string_append(slicer->text, no);
    put(slicer, "}");
  }
}

/* Reports the reads in an expression. If `is_evaluated`, the inspector goes on to use its value. */
static void touch_value(Slicer *slicer, const Node *node, bool is_evaluated) {
  Node *const *child = node->children;
  if (is_evaluated && slicer->is_guarded &&
      (node->kind == NODE_CALL || node->op == OP_DIVIDE || node->op == OP_REMAINDER))
    sweep_refuse(slicer->sweep, node, "computed data decides whether `%s` is evaluated");
  if (is_place(node))
    touch_place(slicer, node, is_evaluated ? EVALUATED : ONLY_READ);
  else if (node->kind == NODE_ADDRESS && is_place(child[0]))
    touch_address(slicer, child[0], is_evaluated);
  else if (node->kind == NODE_CONDITIONAL)
    slice_choice(slicer, child[0], child[1], child[2], is_evaluated);
  else if (node->kind == NODE_BINARY && (node->op == OP_AND || node->op == OP_OR))
    slice_choice(slicer, child[0], node->op == OP_AND ? child[1] : NULL,
                 node->op == OP_OR ? child[1] : NULL, is_evaluated);
  else
    for (int i = 0; i < node->child_count; i++)
      touch_value(slicer, child[i], is_evaluated);
}

static void slice_change(Slicer *slicer, const Node *node) {
  Sweep *sweep = slicer->sweep;
  const Variable *variable = node_defined_variable(node);
  const Node *value = node->kind == NODE_INCREMENT ? NULL : node->children[node->child_count - 1];
  bool is_needed = variable && g_hash_table_contains(sweep->needed, variable);
  if (value)
    touch_value(slicer, value, is_needed);
  if (node->kind != NODE_DECLARATION)
    touch_place(slicer, node->children[0], WRITTEN);
  if (is_needed && node->kind == NODE_DECLARATION)
    put(slicer, "%s = %s;", sweep_declarator(sweep, variable),
        value ? TEXT(sweep, value->op == OP_COMMA ? "(%s)" : "%s", sweep_text(sweep, value)) : "0");
  else if (is_needed)
    put(slicer, "%s;", sweep_text(sweep, node));
}

/* The step, on one line. */
static const char *slice_step(Slicer *slicer, const Node *step) {
  Sweep *sweep = slicer->sweep;
  g_autoptr(GString) text =
      g_string_new(slice_apart(&(Slicer){sweep, NULL, -1, false, slicer->safe}, step, false));
  if (strchr(text->str, '{') || strstr(text->str, "goto "))
    sweep_refuse(sweep, step, "the step `%s` reads an index");
  g_string_truncate(text, MAX(text->len, 2) - 2);
  g_string_replace(text, ";\n", ", ", 0);
  return TEXT(sweep, "%s", text->str);
}

static void slice_loop(Slicer *slicer, const Node *loop) {
  Sweep *sweep = slicer->sweep;
  const Node *test = loop->children[LOOP_CONDITION];
  const char *step = slice_step(slicer, loop->children[LOOP_STEP]);
  const char *start = slice_apart(slicer, loop->children[LOOP_INIT], false);
  slicer->indent += *start != 0;
  const char *body = slice_apart(slicer, loop->children[LOOP_BODY], false);
  Slicer head = {sweep, g_string_new(NULL), slicer->indent + 1, false, slicer->safe};
  if (test)
    touch_value(&head, test, false);
  bool is_needed = *step || *body || head.text->len;
  g_string_truncate(head.text, 0);
  if (test && is_needed)
    touch_value(&head, test, true);
  const char *condition = test ? sweep_text(sweep, test) : "";
  if (head.text->len) {
    put(&head, "if (!(%s))", condition);
    put(&head, "  break;");
  }
  if (*start)
    g_string_append_printf(slicer->text, "%*s{\n%s", 2 * slicer->indent - 2, "", start);
  if (is_needed) {
    put(slicer, "for (; %s; %s) {", head.text->len ? "" : condition, step);
    g_string_append(g_string_append(slicer->text, head.text->str), body);
    put(slicer, "}");
  }
  slicer->indent -= *start != 0;
  if (*start)
    put(slicer, "}");
  g_string_free(head.text, TRUE);
}

static void slice_block(Slicer *slicer, const Node *block) {
  bool needs_braces = block->parent->kind == NODE_BLOCK && !slicer->is_guarded;
  Slicer inner = *slicer;
  inner.indent += needs_braces;
  if (needs_braces)
    put(slicer, "{");
  for (int i = 0; i < block->child_count; i++)
    slice_statement(&inner, block->children[i]);
  if (needs_braces)
    put(slicer, "}");
}

static void slice_statement(Slicer *slicer, const Node *node) {
  Node *const *child = node->children;
  if (!slicer->is_guarded)
    g_ptr_array_set_size(slicer->safe, 0);
  if (node->kind == NODE_BLOCK) {
    slice_block(slicer, node);
  } else if (node->kind == NODE_IF) {
    slice_choice(slicer, child[0], child[1], child[2], false);
  } else if (node_is_loop(node) &&
             (slicer->is_guarded || g_hash_table_contains(slicer->sweep->unknown, node))) {
    for (int i = 0; i < node->child_count; i++)
      slice_guarded(slicer, child[i], true);
  } else if (node->kind == NODE_LOOP) {
    slice_loop(slicer, node);
  } else if (node->kind == NODE_BREAK || node->kind == NODE_CONTINUE) {
    if (!slicer->is_guarded)
      put(slicer, "%s;", node->kind == NODE_BREAK ? "break" : "continue");
  } else if (node->kind == NODE_DECLARATIONS ||
             (node->kind == NODE_BINARY && node->op == OP_COMMA)) {
    for (int i = 0; i < node->child_count; i++)
      slice_statement(slicer, child[i]);
  } else if (node->kind == NODE_ASSIGN || node->kind == NODE_INCREMENT ||
             node->kind == NODE_DECLARATION) {
    slice_change(slicer, node);
  } else {
    touch_value(slicer, node, false);
  }
}

const char *sweep_declarator(const Sweep *sweep, const Variable *variable) {
  return arena_keep(sweep->arena, declarator_text(variable->type, variable->name), g_free);
}

/* A statement is kept if it sets a needed variable, which may make others needed. */
void sweep_slice(Sweep *sweep) {
  g_autoptr(GString) text = g_string_new(NULL);
  Slicer slicer = {sweep, text, 0, false, arena_list(sweep->arena)};
  for (guint needed = G_MAXUINT; needed != g_hash_table_size(sweep->needed);) {
    needed = g_hash_table_size(sweep->needed);
    g_string_truncate(text, 0);
    g_ptr_array_set_size(sweep->loads, 0);
    const Node *bounds[] = {sweep->headers[0].start, sweep->headers[0].bound,
                            sweep->headers[1].start, sweep->headers[1].bound};
    for (gsize i = 0; i < G_N_ELEMENTS(bounds) && bounds[i]; i++)
      if (value_is_unknown(sweep, bounds[i]))
        sweep_refuse(sweep, bounds[i], "its bound `%s` depends on what the loop computes");
      else
        touch_value(&slicer, bounds[i], true);
    slice_statement(&slicer, sweep->body);
  }
  if (sweep->arrays->len > MAX_SWEPT_ARRAYS)
    sweep_refuse(sweep, sweep->loop, "it touches more than 32 arrays");
  sweep->slice = TEXT(sweep, "%s", text->str);
}
