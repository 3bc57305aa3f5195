/* Recognises associative updates: x += e, x = x * e, x = x > e ? x : e, if (e < x) x = e. */
#include "model/builder.h"

static Update update_by(Operator op) {
  switch (op) {
  case OP_ADD:
  case OP_SUBTRACT:
    return UPDATE_SUM;
  case OP_MULTIPLY:
    return UPDATE_PRODUCT;
  case OP_BIT_AND:
    return UPDATE_AND;
  case OP_BIT_OR:
    return UPDATE_OR;
  case OP_BIT_XOR:
    return UPDATE_XOR;
  default:
    return UPDATE_NONE;
  }
}

static bool is_target(const Node *node, const Node *target) {
  return node_equal(node_without_implicit_casts(node), target);
}

/* The target among the operands of a chain of one operation, and not subtracted. */
static const Node *find_in_chain(const Node *node, const Node *target, Update update) {
  if (node->type->kind != target->type->kind)
    return NULL;
  if (node->kind == NODE_CAST && node->is_implicit)
    return find_in_chain(node->children[0], target, update);
  if (node_equal(node, target))
    return node;
  if (node->kind != NODE_BINARY || update_by(node->op) != update)
    return NULL;
  const Node *found = find_in_chain(node->children[0], target, update);
  return found || node->op == OP_SUBTRACT ? found
                                          : find_in_chain(node->children[1], target, update);
}

static void note(GHashTable *updates, const Node *node, Update update) {
  g_hash_table_insert(updates, (void *)node_without_implicit_casts(node), GINT_TO_POINTER(update));
}

static bool holds_every_value(const Type *wide, const Type *narrow) {
  return type_equal(wide, narrow) ||
         (wide->kind == TYPE_INTEGER && narrow->kind == TYPE_INTEGER &&
          wide->bytes > narrow->bytes && (wide->is_signed || !narrow->is_signed));
}

static bool is_floating_magnitude(const Node *node) {
  node = node ? node_without_implicit_casts(node) : NULL;
  return node && node_means(node, MEANS_ABSOLUTE) && node->type->kind == TYPE_FLOATING;
}

/* A call of fabs, or a variable that the statement just before has set by one. */
static bool is_magnitude(const Node *node, const Node *statement) {
  node = node_without_implicit_casts(node);
  if (node->kind != NODE_VARIABLE || statement->parent->kind != NODE_BLOCK || !statement->position)
    return is_floating_magnitude(node);
  const Node *before = statement->parent->children[statement->position - 1];
  if (before->kind == NODE_DECLARATIONS && before->child_count)
    before = before->children[before->child_count - 1];
  return node_defined_variable(before) == node->variable && before->op == OP_NONE &&
         node->type->kind == TYPE_FLOATING &&
         is_floating_magnitude(before->children[before->kind == NODE_ASSIGN]);
}

/* The target takes `chosen` if `test` holds and else `other`; NULL means that it keeps its value.
 */
static void note_extremum(GHashTable *updates, const Node *statement, const Node *target,
                          const Node *test, const Node *chosen, const Node *other) {
  if (test->kind != NODE_BINARY || test->op < OP_LESS || test->op > OP_GREATER_EQUAL ||
      node_has_side_effects(test))
    return;
  bool keeps_if_true = other && is_target(chosen, target);
  const Node *kept = keeps_if_true ? chosen : other;
  const Node *candidate = node_without_implicit_casts(keeps_if_true ? other : chosen);
  int side = is_target(test->children[1], target);
  if ((kept && !is_target(kept, target)) || !is_target(test->children[side], target) ||
      !is_target(test->children[!side], candidate) ||
      !holds_every_value(target->type, candidate->type) ||
      !holds_every_value(test->children[0]->type, target->type))
    return;
  bool target_is_less = (test->op == OP_LESS || test->op == OP_LESS_EQUAL) == (side == 0);
  Update update = target_is_less == keeps_if_true ? UPDATE_MIN : UPDATE_MAX;
  if (update == UPDATE_MAX && !keeps_if_true && (test->op == OP_LESS || test->op == OP_GREATER) &&
      target->type->kind == TYPE_FLOATING && is_magnitude(candidate, statement))
    update = UPDATE_NORM;
  note(updates, target, update);
  note(updates, test->children[side], update);
  if (kept)
    note(updates, kept, update);
}

static void note_library_extremum(GHashTable *updates, const Node *target, const Node *call) {
  bool is_min = node_means(call, MEANS_MINIMUM);
  if ((!is_min && !node_means(call, MEANS_MAXIMUM)) || !type_equal(call->type, target->type))
    return;
  const Node *kept = call->children[is_target(call->children[1], target)];
  if (!is_target(kept, target))
    return;
  const Node *candidate = call->children[kept == call->children[0]];
  Update update = is_min                                    ? UPDATE_MIN
                  : is_magnitude(candidate, target->parent) ? UPDATE_LIBRARY_NORM
                                                            : UPDATE_MAX;
  note(updates, target, update);
  note(updates, kept, update);
}

static bool is_accumulator(const Node *target) {
  return (target->type->kind == TYPE_INTEGER || target->type->kind == TYPE_FLOATING) &&
         !node_has_side_effects(target);
}

static void note_conditional(const Node *node, GHashTable *updates) {
  const Node *then = node->children[1];
  if (then->kind == NODE_BLOCK && then->child_count == 1)
    then = then->children[0];
  if (!node->children[2] && then->kind == NODE_ASSIGN && then->op == OP_NONE &&
      is_accumulator(then->children[0]))
    note_extremum(updates, node, then->children[0], node->children[0], then->children[1], NULL);
}

void note_updates(const Node *node, GHashTable *updates) {
  if (node->kind == NODE_IF)
    note_conditional(node, updates);
  if ((node->kind != NODE_ASSIGN && node->kind != NODE_INCREMENT) ||
      !is_accumulator(node->children[0]))
    return;
  const Node *target = node->children[0];
  if (node->op != OP_NONE) {
    if (node->kind == NODE_INCREMENT || node->children[1]->type->kind == target->type->kind)
      note(updates, target, update_by(node->op));
    return;
  }
  const Node *value = node_without_implicit_casts(node->children[1]), *read;
  if (value->kind == NODE_CONDITIONAL && holds_every_value(value->type, target->type)) {
    note_extremum(updates, node, target, value->children[0], value->children[1],
                  value->children[2]);
  } else if (value->kind == NODE_CALL) {
    note_library_extremum(updates, target, value);
  } else if (value->kind == NODE_BINARY && update_by(value->op) &&
             (read = find_in_chain(value, target, update_by(value->op)))) {
    note(updates, target, update_by(value->op));
    note(updates, read, update_by(value->op));
  }
}
