/* Drops dead statements, and turns jumps into nesting where it can. */
#include "body/passes.h"

/* The blocks that end where a list does. */
typedef struct Ends {
  const Stmt *block;
  const struct Ends *next;
} Ends;

typedef struct {
  Body *body;
  bool has_changed;
} Pruner;

static bool goes_to_end(const Stmt *stmt, const Ends *ends) {
  for (; ends && stmt->kind == STMT_LEAVE; ends = ends->next)
    if (ends->block == stmt->destination)
      return true;
  return false;
}

static bool always_goes_to_end(const GPtrArray *list, const Ends *ends) {
  const Stmt *last = list->len ? list->pdata[list->len - 1] : NULL;
  return last && (goes_to_end(last, ends) ||
                  (last->kind == STMT_IF && always_goes_to_end(last->body, ends) &&
                   always_goes_to_end(last->other, ends)));
}

static bool is_dead(const Stmt *stmt) {
  const Local *local = stmt_defined(stmt);
  if (node_find(stmt->value, node_sets_errno, NULL))
    return false;
  if (stmt->kind == STMT_IF)
    return !stmt->body->len && !stmt->other->len;
  return local && stmt->kind == STMT_ASSIGN &&
         ((!local->uses && !local->is_live) || node_local(stmt->value) == local);
}

/* `x = c ? y : x` and `if (a && b)` say less than the statements that they stand for. */
static bool unfold(Body *body, Stmt *stmt) {
  Node *value = stmt->value;
  if (stmt->kind == STMT_IF && !stmt->body->len) {
    g_ptr_array_extend(stmt->body, stmt->other, NULL, NULL);
    g_ptr_array_set_size(stmt->other, 0);
    stmt->value = value->op == OP_NOT ? value->children[0] : make_not(body, value);
    return stmt->body->len;
  }
  if (stmt->kind == STMT_IF && value->op == OP_AND && !stmt->other->len) {
    Stmt *inner = stmt_new(body, STMT_IF, stmt->origin);
    inner->value = value->children[1];
    inner->body = stmt->body;
    stmt->value = value->children[0];
    g_ptr_array_add(stmt->body = arena_list(body->arena), inner);
    return true;
  }
  const Local *local = stmt->kind == STMT_ASSIGN ? stmt_defined(stmt) : NULL;
  if (!local || value->kind != NODE_CONDITIONAL ||
      (node_local(value->children[1]) != local && node_local(value->children[2]) != local))
    return false;
  g_ptr_array_add(stmt->body,
                  stmt_assignment(body, stmt->target, value->children[1], stmt->origin));
  g_ptr_array_add(stmt->other,
                  stmt_assignment(body, stmt->target, value->children[2], stmt->origin));
  stmt->kind = STMT_IF;
  stmt->target = NULL;
  stmt->value = value->children[0];
  return true;
}

static void splice(GPtrArray *list, guint position, const GPtrArray *inner) {
  g_ptr_array_remove_index(list, position);
  for_each (Stmt, stmt, inner)
    g_ptr_array_insert(list, (int)(position + stmt_index), stmt);
}

/* What follows `if (c) return;` is its other branch. */
static bool nest_rest(GPtrArray *list, guint position, const Ends *ends) {
  Stmt *stmt = list->pdata[position];
  GPtrArray *branch = stmt->kind != STMT_IF                   ? NULL
                      : always_goes_to_end(stmt->body, ends)  ? stmt->other
                      : always_goes_to_end(stmt->other, ends) ? stmt->body
                                                              : NULL;
  if (!branch || position + 1 == list->len)
    return false;
  for (guint i = position + 1; i < list->len; i++)
    g_ptr_array_add(branch, list->pdata[i]);
  g_ptr_array_set_size(list, (int)position + 1);
  return true;
}

static void prune_list(Pruner *pruner, GPtrArray *list, const Ends *ends) {
  for (guint i = 0; i < list->len;) {
    Stmt *stmt = list->pdata[i];
    gint64 value;
    if ((stmt->kind == STMT_LEAVE || stmt->kind == STMT_BAIL) && i + 1 < list->len) {
      g_ptr_array_set_size(list, (int)i + 1);
    } else if (goes_to_end(stmt, ends) || is_dead(stmt)) {
      g_ptr_array_remove_index(list, i);
    } else if (stmt->kind == STMT_BLOCK && !stmt->is_left) {
      splice(list, i, stmt->body);
    } else if (stmt->kind == STMT_IF && node_integer(stmt->value, &value)) {
      splice(list, i, value ? stmt->body : stmt->other);
    } else if (!nest_rest(list, i, ends) && !unfold(pruner->body, stmt)) {
      const Ends *inner = i + 1 == list->len && stmt->kind != STMT_LOOP ? ends : NULL;
      prune_list(pruner, stmt->body, stmt->kind == STMT_BLOCK ? &(Ends){stmt, inner} : inner);
      prune_list(pruner, stmt->other, inner);
      i++;
      continue;
    }
    pruner->has_changed = true;
  }
}

bool body_prune(Body *body) {
  Pruner pruner = {body, true};
  int rounds = 0;
  for (; pruner.has_changed; rounds++) {
    pruner.has_changed = false;
    prune_list(&pruner, body->loop->body, NULL);
    prune_list(&pruner, body->loop->other, NULL);
    body_index(body);
  }
  return rounds > 1;
}
