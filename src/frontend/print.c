/* Prints expressions, with the parentheses that precedence or a compiler's warnings call for. */
#include "frontend/print.h"
#include <string.h>

typedef enum {
  LEVEL_COMMA,
  LEVEL_ASSIGNMENT,
  LEVEL_CONDITIONAL,
  LEVEL_LOGIC,
  LEVEL_BITS,
  LEVEL_COMPARISON,
  LEVEL_SUM,
  LEVEL_PRODUCT,
  LEVEL_PREFIX,
  LEVEL_POSTFIX,
} Level;

typedef struct {
  GString *text;
  Substitution *substitute;
  void *data;
} Printer;

static void print(Printer *printer, const Node *node, Level context);

static Level operator_level(Operator op) {
  if (op <= OP_REMAINDER)
    return LEVEL_PRODUCT;
  if (op <= OP_SUBTRACT)
    return LEVEL_SUM;
  if (operator_compares(op))
    return LEVEL_COMPARISON;
  return op == OP_COMMA ? LEVEL_COMMA : op >= OP_AND ? LEVEL_LOGIC : LEVEL_BITS;
}

static Level level_of(const Node *node) {
  switch (node->kind) {
  case NODE_BINARY:
    return operator_level(node->op);
  case NODE_ASSIGN:
    return LEVEL_ASSIGNMENT;
  case NODE_CONDITIONAL:
    return LEVEL_CONDITIONAL;
  case NODE_INCREMENT:
  case NODE_DEREFERENCE:
  case NODE_ADDRESS:
  case NODE_UNARY:
  case NODE_CAST:
    return LEVEL_PREFIX;
  default:
    return LEVEL_POSTFIX;
  }
}

static void put(Printer *printer, const char *text) { g_string_append(printer->text, text); }

static char *substitution(Printer *printer, const Node *node) {
  return printer->substitute ? printer->substitute(node, printer->data) : NULL;
}

/* Spelling out a change of signedness keeps -Wsign-compare as quiet as it was inside a macro. */
static bool is_shown(const Node *cast) {
  const Type *from = cast->children[0]->type;
  const Node *user = cast->parent;
  return !cast->is_implicit ||
         (user && (operator_compares(user->op) || user->kind == NODE_CONDITIONAL) &&
          from->kind == TYPE_INTEGER && from->is_signed && cast->type->kind == TYPE_INTEGER &&
          !cast->type->is_signed && cast->children[0]->kind != NODE_LITERAL);
}

static void print_list(Printer *printer, const Node *node, const char *open, const char *close) {
  put(printer, open);
  for (int i = 0; i < node->child_count; i++) {
    put(printer, i ? ", " : "");
    print(printer, node->children[i], LEVEL_ASSIGNMENT);
  }
  put(printer, close);
}

static void print_binary(Printer *printer, const Node *node) {
  const Node *first = node_without_implicit_casts(node->children[0]);
  Level level = operator_level(node->op);
  Level right = level == LEVEL_BITS ? LEVEL_PREFIX : level + 1;
  if (level == LEVEL_LOGIC || level == LEVEL_COMPARISON)
    right = level == LEVEL_LOGIC ? LEVEL_COMPARISON : LEVEL_SUM;
  bool chains = level >= LEVEL_SUM ||
                (level != LEVEL_COMPARISON && first->op == node->op && first->kind == NODE_BINARY);
  bool looks_like_a_slip = first->op == OP_NOT && level != LEVEL_LOGIC;
  print(printer, node->children[0], looks_like_a_slip ? LEVEL_POSTFIX : chains ? level : right);
  g_string_append_printf(printer->text, node->op == OP_COMMA ? "%s " : " %s ",
                         operator_spelling(node->op));
  print(printer, node->children[1], right);
}

static void print_member(Printer *printer, const Node *node) {
  const Node *record = node->children[0];
  g_autofree char *replaced = substitution(printer, record);
  bool is_arrow = record->kind == NODE_DEREFERENCE && !replaced;
  print(printer, is_arrow ? record->children[0] : record, LEVEL_POSTFIX);
  g_string_append_printf(printer->text, "%s%s", is_arrow ? "->" : ".", node->text);
}

static void print_prefixed(Printer *printer, const char *prefix, const Node *operand) {
  put(printer, prefix);
  gsize start = printer->text->len;
  print(printer, operand, LEVEL_PREFIX);
  if (strchr("+-&", printer->text->str[start]))
    g_string_insert_c(g_string_append_c(printer->text, ')'), (gssize)start, '(');
}

static void print_bare(Printer *printer, const Node *node) {
  Node *const *child = node->children;
  switch (node->kind) {
  case NODE_VARIABLE:
    put(printer, node->variable->name);
    break;
  case NODE_INDEX:
    print(printer, child[0], LEVEL_POSTFIX);
    put(printer, "[");
    print(printer, child[1], LEVEL_ASSIGNMENT);
    put(printer, "]");
    break;
  case NODE_MEMBER:
    print_member(printer, node);
    break;
  case NODE_DEREFERENCE:
  case NODE_ADDRESS:
    print_prefixed(printer, node->kind == NODE_ADDRESS ? "&" : "*", child[0]);
    break;
  case NODE_UNARY:
    print_prefixed(printer, operator_spelling(node->op), child[0]);
    break;
  case NODE_INCREMENT: {
    const char *spelling = node->op == OP_ADD ? "++" : "--";
    put(printer, node->is_postfix ? "" : spelling);
    print(printer, child[0], LEVEL_POSTFIX);
    put(printer, node->is_postfix ? spelling : "");
    break;
  }
  case NODE_BINARY:
    print_binary(printer, node);
    break;
  case NODE_ASSIGN:
    print(printer, child[0], LEVEL_PREFIX);
    g_string_append_printf(printer->text, " %s= ", operator_spelling(node->op));
    print(printer, child[1], LEVEL_ASSIGNMENT);
    break;
  case NODE_CONDITIONAL:
    print(printer, child[0], operator_compares(child[0]->op) ? LEVEL_COMPARISON : LEVEL_PREFIX);
    put(printer, " ? ");
    print(printer, child[1], LEVEL_LOGIC);
    put(printer, " : ");
    print(printer, child[2], LEVEL_CONDITIONAL);
    break;
  case NODE_CALL:
    put(printer, node->function->name);
    print_list(printer, node, "(", ")");
    break;
  case NODE_LIST:
    print_list(printer, node, "{", "}");
    break;
  case NODE_CAST:
    g_string_append_printf(printer->text, "(%s)",
                           node->type->spelling ? node->type->spelling : "...");
    print(printer, child[0], LEVEL_PREFIX);
    break;
  default:
    put(printer, node->kind == NODE_OPAQUE || !node->text ? "..." : node->text);
  }
}

static void print(Printer *printer, const Node *node, Level context) {
  g_autofree char *replaced = substitution(printer, node);
  if (!replaced && node->kind == NODE_CAST && !is_shown(node)) {
    print(printer, node->children[0], context);
    return;
  }
  Level level = level_of(node);
  if (replaced)
    level = strchr("(&*-", replaced[0]) ? LEVEL_PREFIX : LEVEL_POSTFIX;
  put(printer, level < context ? "(" : "");
  if (replaced)
    put(printer, replaced);
  else
    print_bare(printer, node);
  put(printer, level < context ? ")" : "");
}

static char *text_at(const Node *node, Level context, Substitution *substitute, void *data) {
  Printer printer = {g_string_new(NULL), substitute, data};
  print(&printer, node, context);
  return g_string_free(printer.text, FALSE);
}

char *expression_text(const Node *node, Substitution *substitute, void *data) {
  return text_at(node, LEVEL_COMMA, substitute, data);
}

char *operand_text(const Node *node, Substitution *substitute, void *data) {
  return text_at(node, LEVEL_PREFIX, substitute, data);
}

char *declarator_text(const Type *type, const char *name) {
  const char *spelling = type->spelling;
  if (strchr(spelling, '('))
    return g_strdup_printf("__typeof__(%s) %s", spelling, name);
  int base = (int)strcspn(spelling, "[");
  return g_strdup_printf("%.*s%s%s%s", base, spelling, spelling[base - 1] == '*' ? "" : " ", name,
                         spelling + base);
}
