/* How each function of the library runs in lanes. */
#include "lanes/lanes.h"

/* Those of runtime/lanes_math*.h; each also has a form for floats. */
static const char *const EXACT[] = {"copysign", "sqrt", "fmin", "fmax",  "floor",
                                    "ceil",     "trunc", "rint", "round", NULL};
static const char *const APPROXIMATE[] = {"exp", "log", "pow", "sin", "cos", NULL};
static const char *const ONLY_FLOATS[] = {"tanh", "erf", NULL};

const char *call_name(const Node *call) {
  const char *name = call->function->name;
  return g_str_has_prefix(name, "__builtin_") ? name + strlen("__builtin_") : name;
}

static bool calls_one_of(const Node *call, const char *const *names) {
  if (call->kind != NODE_CALL || call->type->kind != TYPE_FLOATING)
    return false;
  g_autofree char *name = g_strdup(call_name(call));
  if (call->type->bytes == 4)
    name[strlen(name) - 1] = 0;
  return g_strv_contains(names, name);
}

bool call_is_exact(const Node *call) { return calls_one_of(call, EXACT); }

bool call_sets_errno(const Node *node) {
  return node->kind == NODE_CALL && node->function->pure && node->function->pure->errors;
}

static bool literal_value(const Node *node, double *value) {
  if (node->kind == NODE_CAST || node->op == OP_MINUS) {
    bool is_known = literal_value(node->children[0], value);
    *value = node->op == OP_MINUS ? -*value : *value;
    return is_known && node->type->kind == TYPE_FLOATING;
  }
  *value = node->kind == NODE_LITERAL ? g_ascii_strtod(node->text, NULL) : 0;
  return node->kind == NODE_LITERAL && (node->type->kind == TYPE_FLOATING || node->value >= 0);
}

static bool is_unknown_to_compiler(const Node *node, const void *lanes) {
  return (node->kind == NODE_CALL && strcmp(node->function->name, HIDE) == 0) ||
         (type_is_scalar(node->type) && !node_is_uniform(lanes, node));
}

/* Compilers rewrite some powers, and must then be left to do so here too. */
static CallKind power_kind(const Lanes *lanes, const Node *call) {
  double exponent;
  if (!node_find(call->children[0], is_unknown_to_compiler, lanes))
    return CALL_BY_LANE;
  if (!literal_value(call->children[1], &exponent))
    return node_find(call->children[1], is_unknown_to_compiler, lanes) ? CALL_KERNEL : CALL_BY_LANE;
  return exponent == 2 ? CALL_SQUARE : ABS(exponent) > 1.01 && ABS(exponent - 2) > 0.01 ? CALL_KERNEL : CALL_BY_LANE;
}

CallKind call_kind(const Lanes *lanes, const Node *call) {
  if (strcmp(call_name(call), HIDE) == 0 || strcmp(call_name(call), "expect") == 0)
    return CALL_IDENTITY;
  if (node_means(call, MEANS_ABSOLUTE))
    return CALL_ABSOLUTE;
  if (node_means(call, MEANS_POWER))
    return power_kind(lanes, call);
  if (node_is_square_root(call) && call->type->bytes == lanes->lane_bytes)
    return CALL_ROOT;
  return call_is_exact(call) || calls_one_of(call, APPROXIMATE) ||
                 (call->type->bytes == 4 && calls_one_of(call, ONLY_FLOATS))
             ? CALL_KERNEL
             : CALL_BY_LANE;
}

bool call_is_sine(const Node *node) {
  return calls_one_of(node, (const char *const[]){"sin", NULL});
}

static const Node *defining_value(const Node *node) {
  const Stmt *definition = node_scalar(node) ? local_definition(node_local(node)) : NULL;
  return definition && definition->value ? definition->value : node;
}

static bool are_sine_and_cosine(const Node *node, const void *data) {
  static const char *const both[] = {"sin", "cos", NULL};
  const Node *call = data;
  return calls_one_of(node, both) && calls_one_of(call, both) &&
         call_is_sine(node) != call_is_sine(call) &&
         node_equal(defining_value(node->children[0]), defining_value(call->children[0]));
}

bool call_has_partner(const Lanes *lanes, const Node *call) {
  for_each_within (stmt, lanes->body, lanes->loop)
    if (node_find(stmt->value, are_sine_and_cosine, call))
      return true;
  return false;
}
