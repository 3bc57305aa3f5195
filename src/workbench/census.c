/* Lists the loops and statements of each function that has a loop. */
#include "workbench/census.h"

#include "transform/labels.h"

enum { LONGEST_CODE = 400 };

typedef struct {
  const Source *source;
  const Function *function;
  GRegex *token;
  json_t *sites;
  GHashTable *by_node; /* Node -> its site */
} Census;

static void append_tokens(const Census *census, const Node *node, GString *code) {
  if (!node || node->file != census->source->file)
    return;
  g_autoptr(GMatchInfo) match = NULL;
  g_regex_match_full(census->token, census->source->text + node->start, node->end - node->start, 0,
                     0, &match, NULL);
  for (; g_match_info_matches(match) && code->len < LONGEST_CODE; g_match_info_next(match, NULL)) {
    g_autofree char *token = g_match_info_fetch(match, 1);
    if (token && *token)
      g_string_append_printf(code, "%s ", token);
  }
}

static bool has_body(const Node *node) {
  return node->kind == NODE_LOOP || node->kind == NODE_DO || node->kind == NODE_IF ||
         node->kind == NODE_SWITCH;
}

static bool is_in_header(const Node *node, int child) {
  return node->kind == NODE_LOOP ? child != LOOP_BODY : child == (node->kind == NODE_DO);
}

static char *code_of(const Census *census, const Node *node) {
  GString *code = g_string_new(NULL);
  if (!has_body(node))
    append_tokens(census, node, code);
  for (int i = 0; has_body(node) && i < node->child_count; i++)
    if (is_in_header(node, i)) {
      g_string_append(code, "; ");
      append_tokens(census, node->children[i], code);
    }
  return g_strchomp(g_string_free(code, FALSE));
}

static void visit(Census *census, const Node *node, int loop) {
  if (!node || node->kind == NODE_EMPTY || node->file != census->source->file)
    return;
  bool is_wrapper = node->kind == NODE_BLOCK || node->kind == NODE_LABEL || node->kind == NODE_CASE;
  if (!is_wrapper) {
    json_t *site = json_pack(
        "{so si si sb so s[]}", "function", json_from_text(census->function->name), "line",
        source_position(census->source, node->start).line, "loop", loop, "is_loop",
        node_repeats(node), "code", json_from_owned_text(code_of(census, node)), "labels");
    loop = node_repeats(node) ? (int)json_array_size(census->sites) : loop;
    json_array_append_new(census->sites, site);
    g_hash_table_insert(census->by_node, (void *)node, site);
  }
  for (int i = 0; i < node->child_count; i++)
    if (is_wrapper || (has_body(node) && !is_in_header(node, i)))
      visit(census, node->children[i], loop);
}

/* A block or a part of a statement counts as the site that holds it. */
static void add_label(const Census *census, const Node *node, const char *label) {
  while (node && !g_hash_table_contains(census->by_node, node))
    node = node->parent;
  json_array_append_new(json_object_get(g_hash_table_lookup(census->by_node, node), "labels"),
                        json_string(label));
}

json_t *census_take(const Source *source, const GPtrArray *written) {
  g_autoptr(GRegex) token =
      g_regex_new("/\\*.*?\\*/|//[^\\n]*|\\\\\\s|(\"(?:\\\\.|[^\"])*\"|'(?:\\\\.|[^'])*'|\\w+|\\S)",
                  G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
  g_autoptr(GHashTable) by_node = g_hash_table_new(NULL, NULL);
  Census census = {source, NULL, token, json_array(), by_node};
  for_each (Function, function, source->functions) {
    census.function = function;
    if (function->body && node_contains_loop(function->body))
      visit(&census, function->body, -1);
  }
  for_each (Plan, plan, written) {
    for_each (Loop, loop, plan->scop->loops)
      add_label(&census, loop->node, source_loop_label(plan->scop, loop));
    for_each (Statement, statement, plan->scop->statements)
      add_label(&census, statement->node, statement_label(plan->scop, statement));
  }
  return json_pack("{so}", "sites", census.sites);
}
