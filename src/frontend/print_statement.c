/* Prints statements. Each body gets braces. */
#include "frontend/print_statement.h"

static char *text_of(const StatementPrinter *printer, const Node *node) {
  return node ? expression_text(node, printer->substitute, printer->data) : g_strdup("");
}

/* "keyword (test)" */
static char *head_of(const StatementPrinter *printer, const char *keyword, const Node *test) {
  g_autofree char *text = text_of(printer, test);
  bool looks_like_a_slip = node_without_implicit_casts(test)->kind == NODE_ASSIGN;
  return g_strdup_printf(looks_like_a_slip ? "%s ((%s))" : "%s (%s)", keyword, text);
}

void print_contents(const StatementPrinter *printer, const Node *node) {
  if (node->kind != NODE_BLOCK) {
    print_statement(printer, node);
    return;
  }
  for (int i = 0; i < node->child_count; i++) {
    if (i && node->children[i]->kind == NODE_CASE && node->children[i - 1]->kind != NODE_BREAK)
      writer_line(printer->writer, "/* fall through */");
    print_statement(printer, node->children[i]);
  }
}

static void print_braced(const StatementPrinter *printer, const char *head, const Node *body) {
  writer_open(printer->writer, head);
  print_contents(printer, body);
  writer_close(printer->writer, "");
}

static void print_declaration(const StatementPrinter *printer, const Node *node) {
  const char *declarator = printer->declare(node->variable, node, printer->data);
  const Node *initial = node->children[0];
  g_autofree char *text = text_of(printer, initial);
  bool is_list = initial && node_without_implicit_casts(initial)->op == OP_COMMA;
  writer_line(printer->writer, is_list ? "%s%s(%s);" : "%s%s%s;", declarator, initial ? " = " : "",
              text);
}

static void print_choice(const StatementPrinter *printer, const Node *node) {
  g_autofree char *head =
      head_of(printer, node->kind == NODE_IF ? "if" : "switch", node->children[0]);
  writer_open(printer->writer, head);
  print_contents(printer, node->children[1]);
  if (node->kind == NODE_IF && node->children[2]) {
    printer->writer->indent--;
    print_braced(printer, "} else", node->children[2]);
  } else {
    writer_close(printer->writer, "");
  }
}

static void print_loop(const StatementPrinter *printer, const Node *node) {
  Node *const *part = node->children;
  bool declares = part[LOOP_INIT] && part[LOOP_INIT]->kind == NODE_DECLARATIONS;
  if (declares) {
    writer_open(printer->writer, "");
    print_statement(printer, part[LOOP_INIT]);
  }
  g_autofree char *start = text_of(printer, declares ? NULL : part[LOOP_INIT]);
  g_autofree char *test = text_of(printer, part[LOOP_CONDITION]);
  g_autofree char *step = text_of(printer, part[LOOP_STEP]);
  g_autofree char *head = !part[LOOP_INIT] && !part[LOOP_STEP] && part[LOOP_CONDITION]
                              ? g_strdup_printf("while (%s)", test)
                              : g_strdup_printf("for (%s; %s; %s)", start, test, step);
  print_braced(printer, head, part[LOOP_BODY]);
  if (declares)
    writer_close(printer->writer, "");
}

static void print_do(const StatementPrinter *printer, const Node *node) {
  writer_open(printer->writer, "do");
  print_contents(printer, node->children[0]);
  g_autofree char *test = head_of(printer, "while", node->children[1]);
  g_autofree char *tail = g_strconcat(test, ";", NULL);
  writer_close(printer->writer, tail);
}

static void print_line(const StatementPrinter *printer, const char *before, const Node *expression,
                       const char *after) {
  g_autofree char *text = text_of(printer, expression);
  writer_line(printer->writer, "%s%s%s", before, text, after);
}

void print_statement(const StatementPrinter *printer, const Node *node) {
  if (printer->intercept && printer->intercept(node, printer->data))
    return;
  Node *const *child = node->children;
  switch (node->kind) {
  case NODE_BLOCK:
    print_braced(printer, "", node);
    break;
  case NODE_DECLARATIONS:
    for (int i = 0; i < node->child_count; i++)
      print_statement(printer, child[i]);
    break;
  case NODE_DECLARATION:
    print_declaration(printer, node);
    break;
  case NODE_IF:
  case NODE_SWITCH:
    print_choice(printer, node);
    break;
  case NODE_LOOP:
    print_loop(printer, node);
    break;
  case NODE_DO:
    print_do(printer, node);
    break;
  case NODE_CASE:
    print_line(printer, child[0] ? "case " : "default", child[0],
               child[1]->kind == NODE_DECLARATIONS ? ":;" : ":");
    print_statement(printer, child[1]);
    break;
  case NODE_BREAK:
  case NODE_CONTINUE:
    writer_line(printer->writer, node->kind == NODE_BREAK ? "break;" : "continue;");
    break;
  case NODE_GOTO:
    writer_line(printer->writer, "goto %s;", node->text);
    break;
  case NODE_RETURN:
    print_line(printer, "return ", child[0], ";");
    break;
  default:
    print_line(printer, "", node->kind == NODE_EMPTY ? NULL : node, ";");
  }
}
