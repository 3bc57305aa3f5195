/* The statements before the loops. The probe runs them, and only numbers and small tables pass from
   there to the generated program, so they must do nothing else that the loops could notice. */
#include "outofcore/problem.h"

bool is_call_to(const Node *node, const void *suffix) {
  return node->kind == NODE_CALL && node->function->is_library &&
         g_str_has_suffix(node->function->name, suffix);
}

static bool sets(const Node *node, const void *variable) {
  if (node->kind == NODE_DECLARATION)
    return node->variable == variable && node->children[0];
  if (node->kind != NODE_ASSIGN && node->kind != NODE_INCREMENT && node->kind != NODE_ADDRESS)
    return false;
  do
    node = node_without_implicit_casts(node->children[0]);
  while (node->kind == NODE_INDEX || node->kind == NODE_DEREFERENCE);
  return node->kind == NODE_VARIABLE && node->variable == variable;
}

static const Node *setting_before_loops(const Problem *problem, const Variable *variable) {
  const Node *found = NULL;
  for (int i = 0; i < problem->scop->first->position; i++) {
    const Node *setting = node_find(problem->function->body->children[i], sets, variable);
    found = setting ? setting : found;
  }
  return found;
}

bool is_set_before_loops(const Problem *problem, const Variable *variable) {
  return variable->storage != STORAGE_LOCAL || setting_before_loops(problem, variable);
}

static const Node *user_of(const Node *node) {
  do
    node = node->parent;
  while (node->kind == NODE_CAST);
  return node;
}

static bool is_only_tested(const Node *node) {
  const Node *user = user_of(node);
  return (node_is_statement(user) && user->kind != NODE_DECLARATION) || user->op == OP_NOT ||
         user->op == OP_EQUAL || user->op == OP_NOT_EQUAL || user->op == OP_AND ||
         user->op == OP_OR ||
         (user->kind == NODE_CONDITIONAL && node_is_within(node, user->children[0]));
}

static bool is_new_block_or_null(const Node *value) {
  value = node_without_casts(value);
  if (value->kind == NODE_CONDITIONAL)
    return is_new_block_or_null(value->children[1]) && is_new_block_or_null(value->children[2]);
  return is_call_to(value, "alloc") || value->kind == NODE_LITERAL || value->kind == NODE_CONSTANT;
}

static bool may_fill_or_share(const Node *node, const void *variable) {
  if (node->kind == NODE_DECLARATION)
    return sets(node, variable) &&
           (node->variable->type->kind != TYPE_POINTER || !is_new_block_or_null(node->children[0]));
  if (!node_is_variable(node, variable))
    return false;
  const Node *user = user_of(node);
  if (user->kind == NODE_ASSIGN && user->children[0] == node)
    return user->op != OP_NONE || !is_new_block_or_null(user->children[1]) || !is_only_tested(user);
  return !is_only_tested(node) && !is_call_to(user, "free");
}

static const Node *find_before_loops(const Problem *problem, NodeTest *test, const void *data) {
  const Node *found = NULL;
  for (int i = 0; i < problem->scop->first->position && !found; i++)
    found = node_find(problem->function->body->children[i], test, data);
  return found;
}

bool preamble_check_scratch(const Problem *problem, const Variable *variable, const Node *use,
                            GError **error) {
  const Node *setting = setting_before_loops(problem, variable);
  const Node *misuse = find_before_loops(problem, may_fill_or_share, variable);
  if (!misuse &&
      (variable->type->kind == TYPE_POINTER ? setting && node_find(setting, is_call_to, "alloc")
                                            : variable->storage == STORAGE_LOCAL))
    return true;
  return problem_refuse(problem,
                        misuse    ? misuse
                        : setting ? setting
                                  : use,
                        error,
                        "the first contents of `%s` cannot be put on disk; make it a parameter, or "
                        "a block of its own from `calloc`",
                        variable->name);
}

static bool changes_arithmetic(const Node *node, const void *data G_GNUC_UNUSED) {
  return node->kind == NODE_CALL &&
         g_regex_match_simple("^fe(set(round|env|mode)|updateenv)$|setcsr|ldmxcsr",
                              node->function->name, G_REGEX_RAW, 0);
}

bool preamble_check(const Problem *problem, GError **error) {
  const Node *call = find_before_loops(problem, changes_arithmetic, NULL);
  return !call ||
         problem_refuse(problem, call, error,
                        "tiles are computed with the default rounding, which `%s` may change",
                        call->function->name);
}

typedef struct {
  const Variable *variable;
  GPtrArray *settings;
} Search;

static bool note_setting(const Node *node, const void *data) {
  const Search *search = data;
  if (sets(node, search->variable))
    g_ptr_array_add(search->settings, (void *)node);
  return false;
}

static bool names_unknown(const Node *node, const void *seen) {
  return node->kind == NODE_VARIABLE ? !g_hash_table_contains((GHashTable *)seen, node->variable)
                                     : node->kind == NODE_CALL && !node->function->pure;
}

bool is_known_from_source(const Variable *variable) {
  if (!variable->owner)
    return type_without_arrays(variable->type)->is_const;
  g_autoptr(GPtrArray) settings = g_ptr_array_new();
  node_find(variable->owner->body, note_setting, &(Search){variable, settings});
  const Node *setting = settings->len == 1 ? settings->pdata[0] : NULL;
  if (variable->storage == STORAGE_PARAMETER || !setting || setting->op != OP_NONE ||
      setting->kind == NODE_ADDRESS)
    return false;
  g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
  const Node *value = setting->children[setting->kind == NODE_ASSIGN], *unknown;
  while ((unknown = node_find(value, names_unknown, known))) {
    /* Only an older variable is followed, so that this ends. */
    if (unknown->kind != NODE_VARIABLE ||
        (unknown->variable->owner && unknown->variable->offset >= variable->offset) ||
        !is_known_from_source(unknown->variable))
      return false;
    g_hash_table_add(known, unknown->variable);
  }
  return true;
}
