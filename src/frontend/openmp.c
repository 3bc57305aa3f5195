/* Reads OpenMP directives from their tokens, since libclang is not shown them. */
#include "frontend/openmp.h"
#include "frontend/reader.h"

typedef struct {
  const Source *source;
  const Node *statement;
  guint next, end; /* tokens */
} Scanner;

static bool take(Scanner *scanner, const char *word) {
  bool is_next =
      scanner->next < scanner->end && token_is(scanner->statement->file, scanner->next, word);
  scanner->next += is_next;
  return is_next;
}

static const char *take_any(Scanner *scanner) {
  return scanner->next < scanner->end ? token_text(scanner->statement->file, scanner->next++) : "";
}

static bool is_named(const Node *node, const void *name) {
  return node->kind == NODE_VARIABLE && g_str_equal(node->variable->name, name);
}

static bool declares(const Node *node, const void *name) {
  return node->kind == NODE_DECLARATION && g_str_equal(node->variable->name, name);
}

/* "a, b)". `variables` may be NULL. */
static bool read_list(Scanner *scanner, GPtrArray *variables) {
  do {
    const char *name = take_any(scanner);
    const Node *use = node_find(scanner->statement, is_named, name);
    if (variables && (macro_named(scanner->source->reader, name) ||
                      node_find(scanner->statement, declares, name)))
      return false;
    if (variables && use)
      g_ptr_array_add(variables, use->variable);
  } while (take(scanner, ","));
  return take(scanner, ")");
}

static bool read_reduction(Scanner *scanner, OpenmpConstruct *construct) {
  const char *reducer = take_any(scanner);
  bool is_read = take(scanner, ":") && read_list(scanner, construct->reductions);
  while (construct->reducers->len < construct->reductions->len)
    g_ptr_array_add(construct->reducers, (char *)reducer);
  return is_read;
}

static bool read_clause(Scanner *scanner, OpenmpConstruct *construct) {
  static const char *const harmless[] = {"shared", "schedule", "safelen", "simdlen", NULL};
  if (take(scanner, ",") || take(scanner, "nowait"))
    return true;
  const char *name = take_any(scanner);
  if (!take(scanner, "("))
    return false;
  if (g_str_equal(name, "private") || g_str_equal(name, "firstprivate"))
    return read_list(scanner, name[0] == 'p' ? construct->privates : construct->first_privates);
  if (g_str_equal(name, "lastprivate"))
    return read_list(scanner, construct->last_privates);
  if (g_str_equal(name, "reduction"))
    return read_reduction(scanner, construct);
  if (g_str_equal(name, "collapse")) {
    guint64 count = g_ascii_strtoull(take_any(scanner), NULL, 10);
    construct->collapse = (int)MIN(count, G_MAXINT8);
    return count && take(scanner, ")");
  }
  if (g_str_equal(name, "default"))
    return (take(scanner, "shared") || take(scanner, "none")) && take(scanner, ")");
  return g_strv_contains(harmless, name) && read_list(scanner, NULL);
}

/* Clauses that neither bind more loops nor hide names, and so leave the body free to change. */
static bool skip_clause(Scanner *scanner) {
  if (!take(scanner, "num_threads") && !take(scanner, "if") && !take(scanner, "proc_bind") &&
      !take(scanner, "schedule"))
    return false;
  int depth = 0;
  do {
    const char *token = take_any(scanner);
    depth += g_str_equal(token, "(") - g_str_equal(token, ")");
  } while (depth > 0 && scanner->next < scanner->end);
  return true;
}

OpenmpConstruct source_openmp_before(const Source *source, const Node *statement, Arena *arena) {
  const Directive *directive = sole_openmp_directive(source, statement);
  if (!directive)
    return (OpenmpConstruct){0};
  Scanner scanner = {source, statement, directive->first_token + 1, directive->end_token};
  OpenmpConstruct construct = {.privates = arena_list(arena),
                               .first_privates = arena_list(arena),
                               .last_privates = arena_list(arena),
                               .reductions = arena_list(arena),
                               .reducers = arena_list(arena)};
  construct.is_parallel = take(&scanner, "parallel");
  construct.is_for = take(&scanner, "for");
  construct.is_simd = take(&scanner, "simd");
  construct.collapse = construct.is_for || construct.is_simd;
  while (scanner.next < scanner.end) {
    Scanner clause = scanner;
    construct.restricts_names |= token_is(statement->file, scanner.next, "default") &&
                                 !token_is(statement->file, scanner.next + 2, "shared");
    if (read_clause(&scanner, &construct))
      continue;
    scanner = clause;
    construct.has_other_clause = true;
    if (!skip_clause(&scanner))
      return (OpenmpConstruct){0};
  }
  return construct;
}

bool token_names_no_value(const SourceFile *file, guint index) {
  while (index > 1 && (token_is(file, index - 1, ",") && file_token(file, index - 2)->in_directive))
    index -= 2;
  return index > 1 && file_token(file, index)->in_directive && token_is(file, index - 1, "(") &&
         (token_is(file, index - 2, "private") || token_is(file, index - 2, "shared")) &&
         g_str_equal(
             ((Directive *)file->directives
                  ->pdata[file_directive_at(file, file_token(file, index)->range.start) - 1])
                 ->subject,
             "omp");
}
