/* Finds what each Local is for. One that carries a value in any other way starts in the tail. */
#include "parallel/sharing.h"

static bool is_unsteady(const Node *node, const void *data G_GNUC_UNUSED) {
  const Local *local = node_local(node);
  return node_is_memory(node) || node->kind == NODE_CALL ||
         (local && (local->definitions->len || !local_has_first_value(local)));
}

bool node_is_steady(const Sharing *sharing G_GNUC_UNUSED, const Node *node) {
  return !node_find(node, is_unsteady, NULL);
}

static bool reaches(const Node *node, const Node *total, Operator *op) {
  if (node_equal(node, total))
    return true;
  if (node->type->kind != TYPE_INTEGER || node->type->bytes < total->type->bytes)
    return false;
  if (node->kind == NODE_CAST)
    return reaches(node->children[0], total, op);
  Operator own = node->op == OP_SUBTRACT ? OP_ADD : node->op;
  if ((own != OP_ADD && own != OP_MULTIPLY && own != OP_BIT_AND && own != OP_BIT_OR &&
       own != OP_BIT_XOR) ||
      (*op != OP_NONE && *op != own))
    return false;
  *op = own;
  bool is_left = node_find(node->children[0], node_is_like, total);
  return (is_left ? !node_find(node->children[1], node_is_like, total) : node->op != OP_SUBTRACT) &&
         reaches(node->children[!is_left], total, op);
}

/* The assignment's value, if that joins the integer `total` with other terms by one associative
   operator, which is `op` unless that is still OP_NONE. */
const Node *update_operand(const Stmt *stmt, const Node *total, Operator *op) {
  return stmt->kind == STMT_ASSIGN && total->type->kind == TYPE_INTEGER &&
                 type_equal(stmt->target->type, total->type) && reaches(stmt->value, total, op)
             ? stmt->value
             : NULL;
}

static guint members_read(const GPtrArray *members, const Stmt *stmt) {
  guint count = 0;
  for_each (Local, member, members)
    count += stmt_reads(stmt, member);
  return count;
}

/* `n += a; n += b` has a Local between the two. */
static bool find_sum(Sharing *sharing, Local *total) {
  Body *body = sharing->body;
  g_autoptr(GPtrArray) members = g_ptr_array_new();
  g_ptr_array_add(members, total);
  Operator op = OP_NONE;
  for_each (Local, member, members)
    for_each (Stmt, stmt, body->statements) {
      Local *next = stmt_defined(stmt);
      if (!stmt_reads(stmt, member))
        continue;
      if (!next || (next != total && local_has_first_value(next)) ||
          !update_operand(stmt, make_variable(body, &member->variable), &op))
        return false;
      if (!g_ptr_array_find(members, next, NULL))
        g_ptr_array_add(members, next);
    }
  for_each (Local, member, members)
    for_each (Stmt, definition, member->definitions)
      if (members_read(members, definition) != 1)
        return false;
  for (guint i = 0; i < members->len && op != OP_NONE; i++)
    *role_of(sharing, members->pdata[i]) = (Role){i ? USE_PARTIAL : USE_SUM, .op = op};
  return op != OP_NONE;
}

/* The order of fmax's operands shows only in the sign of a zero. */
static bool is_extreme_call(const Stmt *stmt, const Local *best) {
  const Node *call = stmt->value;
  if ((!node_means(call, MEANS_MINIMUM) && !node_means(call, MEANS_MAXIMUM)) ||
      call_may_tie(call, NULL))
    return false;
  return node_local(call->children[0]) == best || node_local(call->children[1]) == best;
}

/* A chunk takes candidates that the loop as written passes over. */
static bool may_fail(const Node *node, const void *data G_GNUC_UNUSED) {
  bool computes =
      node->kind == NODE_BINARY || node->kind == NODE_CAST || node->kind == NODE_CONDITIONAL;
  return node->kind == NODE_CALL || node->op == OP_DIVIDE || node->op == OP_REMAINDER ||
         (computes && !type_is_indexable(node->children[0]->type) &&
          node->children[0]->type->kind > TYPE_BOOL) ||
         (computes && node->type->kind == TYPE_FLOATING);
}

static bool is_extreme_test(Body *body, const Stmt *test, const Stmt *update, const Local *best) {
  const Node *comparison = test->kind == STMT_IF && !test->other->len ? test->value : NULL;
  if (comparison && comparison->op == OP_NOT && best->variable.type->kind == TYPE_INTEGER)
    comparison = comparison->children[0];
  if (!comparison || comparison->op < OP_LESS || comparison->op > OP_GREATER_EQUAL)
    return false;
  int side = node_local(comparison->children[1]) == best;
  if (node_local(comparison->children[side]) != best ||
      !node_equal(comparison->children[!side], update->value))
    return false;
  for_each (Stmt, stmt, test->body) {
    const Local *set = stmt->kind == STMT_ASSIGN ? stmt_defined(stmt) : NULL;
    if (!set || (set != best && (set->uses || set->definitions->len > 1 ||
                                 node_find(stmt->value, may_fail, NULL) ||
                                 node_references(body, stmt->value)->len)))
      return false;
  }
  return true;
}

static bool find_extreme(Sharing *sharing, const Local *best) {
  const Stmt *update = best->definitions->pdata[0], *test = update->parent;
  if (best->definitions->len != 1 || best->uses != 1 || update->kind != STMT_ASSIGN)
    return false;
  if (is_extreme_call(update, best))
    test = update;
  else if (!is_extreme_test(sharing->body, test, update, best))
    return false;
  for_each (Stmt, stmt, test->body)
    *role_of(sharing, stmt_defined(stmt)) = (Role){USE_COMPANION, .leader = best};
  *role_of(sharing, best) = (Role){USE_EXTREME, .test = test};
  return true;
}

/* Under a steady condition, either each iteration sets it before it is read, or none does. */
static bool is_optional(const Sharing *sharing, const Local *local) {
  const Stmt *first = local->definitions->pdata[0], *test = first->parent;
  if (test->kind != STMT_IF || !node_is_steady(sharing, test->value) ||
      stmt_may_be_skipped(sharing->body, first))
    return false;
  for_each (Stmt, definition, local->definitions)
    if (definition->list != first->list)
      return false;
  return stmt_reaches_all_uses(sharing->body, first, test->list);
}

void sharing_find_roles(Sharing *sharing) {
  for_each (Local, local, sharing->body->locals) {
    Role *role = role_of(sharing, local);
    Quantity *step = g_hash_table_lookup(sharing->facts->steps, local);
    if (role->use != USE_PRIVATE || !local_has_first_value(local))
      continue;
    if (!local->definitions->len)
      role->use = USE_STEADY;
    else if (!local->is_exposed)
      role->use = local->is_live ? USE_LAST : USE_PRIVATE;
    else if (step && !quantity_has(step, QUANTITY_LOAD))
      *role = (Role){USE_COUNTER, .step = step};
    else if (!find_sum(sharing, local) && !find_extreme(sharing, local))
      role->use = is_optional(sharing, local) ? USE_LAST : USE_TAIL;
  }
}
