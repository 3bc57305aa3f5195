/* Keeps a macro that spells a whole constant as a name, so that generated code follows its value
   when the program is rebuilt. */
#include "frontend/reader.h"
#include <math.h>

typedef struct {
  Reader *reader;
  GHashTable *leaves; /* macro call -> how many leaves it produced */
} Folder;

static bool count_leaf(const Node *node, const void *data) {
  const Range *call = node->child_count ? NULL : range_holding(node->file->expansions, node->start);
  GHashTable *leaves = (GHashTable *)data;
  if (call)
    g_hash_table_insert(leaves, (void *)call,
                        GINT_TO_POINTER(GPOINTER_TO_INT(g_hash_table_lookup(leaves, call)) + 1));
  return false;
}

static bool add_leaf(const Node *node, const void *data) {
  *(int *)data += node->child_count == 0;
  return false;
}

static bool varies(const Node *node, const void *data G_GNUC_UNUSED) {
  switch (node->kind) {
  case NODE_LITERAL:
  case NODE_CONSTANT:
  case NODE_UNARY:
  case NODE_CAST:
  case NODE_CONDITIONAL:
    return false;
  case NODE_BINARY:
    return node->op == OP_COMMA;
  case NODE_CALL:
    return !g_str_has_prefix(node->function->name, "__builtin_inf") &&
           !g_str_has_prefix(node->function->name, "__builtin_huge_val");
  case NODE_OPAQUE:
    return !node->is_macro && !g_str_equal(node->text, "a literal");
  default:
    return true;
  }
}

static gint64 wrap(gint64 value, const Type *type) {
  int spare = 64 - 8 * (int)type->bytes;
  guint64 bits = (guint64)value << spare;
  return type->is_signed ? (gint64)bits >> spare : (gint64)(bits >> spare);
}

static bool apply(Operator op, gint64 a, gint64 b, gint64 *value) {
  if (ABS((double)a) > G_MAXUINT32 || ABS((double)b) > G_MAXINT32)
    return false;
  bool shifts = b >= 0 && b < 31 && a >= 0;
  switch (op) {
  case OP_ADD:
    return *value = a + b, true;
  case OP_SUBTRACT:
    return *value = a - b, true;
  case OP_MULTIPLY:
    return *value = a * b, true;
  case OP_DIVIDE:
    return b && (*value = a / b, true);
  case OP_REMAINDER:
    return b && (*value = a % b, true);
  case OP_SHIFT_LEFT:
    return shifts && (*value = a << b, true);
  case OP_SHIFT_RIGHT:
    return shifts && (*value = a >> b, true);
  default:
    return false;
  }
}

/* The value in this build. The generated code tests it wherever it relies on it. */
bool node_integer_value(const Node *node, gint64 *value) {
  gint64 a, b;
  if (node->type->kind != TYPE_INTEGER)
    return false;
  if (!node->child_count)
    return *value = node->value, node->kind != NODE_CALL && !varies(node, NULL);
  if (!node_integer_value(node->children[0], &a))
    return false;
  if (node->kind == NODE_CAST || node->op == OP_PLUS)
    *value = a;
  else if (node->op == OP_MINUS)
    *value = (gint64)(0 - (guint64)a);
  else if (node->kind != NODE_BINARY || !node_integer_value(node->children[1], &b) ||
           (!node->type->is_signed && (a < 0 || b < 0) &&
            (node->op == OP_DIVIDE || node->op == OP_REMAINDER)) ||
           !apply(node->op, a, b, value))
    return false;
  *value = wrap(*value, node->type);
  return true;
}

double rough_result(const Node *operation, double left, double right) {
  switch (operation->op) {
  case OP_ADD:
    return left + right;
  case OP_SUBTRACT:
    return left - right;
  case OP_MINUS:
    return -right;
  case OP_MULTIPLY:
    return left * right;
  case OP_DIVIDE:
    return left / right;
  case OP_SHIFT_LEFT:
    return left * exp2(right);
  case OP_SHIFT_RIGHT:
    return left / exp2(right);
  default:
    return operation->kind == NODE_CAST || operation->op == OP_PLUS ? right : NAN;
  }
}

double node_rough_value(const Node *node) {
  if (node->kind == NODE_LITERAL || node->kind == NODE_CONSTANT)
    return node->type->kind != TYPE_FLOATING ? (double)node->value
           : node->kind == NODE_LITERAL      ? g_ascii_strtod(node->text, NULL)
                                             : node->rough_value;
  if (node->kind != NODE_CAST && node->kind != NODE_UNARY && node->kind != NODE_BINARY)
    return NAN;
  return rough_result(node, node->child_count > 1 ? node_rough_value(node->children[0]) : 0,
                      node_rough_value(node->children[node->child_count - 1]));
}

/* A macro such as `*2` or `= 0` holds more than its constant. */
static bool stands_as_operand(const Node *node) {
  const SourceFile *file = node->file;
  guint before = file_token_at(file, node->start) - 1, after = file_token_at(file, node->end);
  if (!file_token(file, before) || !file_token(file, after) ||
      file_token(file, after)->kind != CXToken_Punctuation || token_is(file, after, "("))
    return false;
  if (token_is(file, before, ")"))
    return node->parent->kind == NODE_CAST && !node->parent->is_implicit;
  return file_token(file, before)->kind != CXToken_Identifier &&
         file_token(file, before)->kind != CXToken_Literal && !token_is(file, before, "]");
}

static bool is_whole_constant(const Folder *folder, const Node *node, const Range *call) {
  bool is_operand =
      node->is_parenthesized || (node->kind != NODE_BINARY && node->kind != NODE_CONDITIONAL);
  if (node->is_implicit || !is_operand || !type_is_arithmetic(node->type) ||
      !node->type->spelling || node_find(node, varies, NULL) || !stands_as_operand(node))
    return false;
  int leaves = 0;
  node_find(node, add_leaf, &leaves);
  return leaves == GPOINTER_TO_INT(g_hash_table_lookup(folder->leaves, call));
}

static bool note_variable(const Node *node, const void *data) {
  Variable **last = (Variable **)data;
  if (node->variable && (!*last || node->variable->offset > (*last)->offset))
    *last = node->variable;
  return false;
}

/* The call on one line; NULL if its value depends on where it stands. */
static const char *movable_text(const Folder *folder, const SourceFile *file, const Range *call) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint i = file_token_at(file, call->start); i < file_token_at(file, call->end); i++) {
    if (text->len && file_token(file, i)->range.start != file_token(file, i - 1)->range.end)
      g_string_append_c(text, ' ');
    g_string_append(text, token_text(file, i));
  }
  g_autoptr(GPtrArray) macros = macros_reached(folder->reader, file, *call);
  for_each (Macro, macro, macros)
    if (macro->counts_lines)
      return NULL;
  if (strstr(text->str, "__LINE__") || strstr(text->str, "__COUNTER__") ||
      text_reaches_shadowing_macro(folder->reader, text->str))
    return NULL;
  return arena_printf(folder->reader->arena, "%s", text->str);
}

static void fold(const Folder *folder, Node *node) {
  const Range *call = range_holding(node->file->expansions, node->start);
  const char *text;
  if (call && call->start == node->start && call->end == node->end && !node_is_statement(node) &&
      is_whole_constant(folder, node, call) &&
      (node->type->kind != TYPE_INTEGER || node_integer_value(node, &node->value)) &&
      (text = movable_text(folder, node->file, call))) {
    node_find(node, note_variable, (void *)&node->variable);
    node->rough_value = node_rough_value(node);
    node->kind = NODE_CONSTANT;
    node->op = OP_NONE;
    node->text = text;
    node->function = NULL;
    node->child_count = 0;
    node->is_macro = true;
    node->is_fixed = false;
  } else if (node->kind == NODE_CONSTANT && strpbrk(node->text, "( ") &&
             text_reaches_shadowing_macro(folder->reader, node->text)) {
    node->kind = NODE_OPAQUE;
    node->text = "sizeof of a name that is also a macro's";
  }
  for (int i = 0; i < node->child_count; i++)
    if (node->children[i])
      fold(folder, node->children[i]);
}

void constants_fold_macros(Reader *reader, Node *body) {
  g_autoptr(GHashTable) leaves = g_hash_table_new(NULL, NULL);
  node_find(body, count_leaf, leaves);
  if (body)
    fold(&(Folder){reader, leaves}, body);
}
