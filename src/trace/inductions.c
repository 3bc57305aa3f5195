/* Finds the integers and pointers that a loop only steps along, as the `w` of `*w++ += x[k]`. Their
   values follow from the counters, so they order no iterations, here as in the model. */
#include "trace/nest.h"

typedef struct {
  const Node *loop;
  const Node *at; /* the counters of the loops from here out to `loop` are known; NULL for none */
} Scope;

static const Node *part_of(const Node *loop, int part) {
  return loop->kind == NODE_LOOP ? loop->children[part] : NULL;
}

/* What a step adds or subtracts; NULL for an increment. */
static const Node *amount_of(const Node *step) {
  if (step->kind != NODE_ASSIGN)
    return NULL;
  return step->op ? step->children[1] : node_without_implicit_casts(step->children[1])->children[1];
}

static bool is_unknown(const Node *node, const void *data);

static bool is_even_step(const Node *step, const Node *loop) {
  return step->kind != NODE_DECLARATION && node_defined_variable(step) && step_direction(step) &&
         (!amount_of(step) || (amount_of(step)->type->kind == TYPE_INTEGER &&
                               !node_find(amount_of(step), is_unknown, &(Scope){loop, NULL})));
}

static bool is_counter(const Variable *variable, const Scope *scope) {
  for (const Node *loop = scope->at; loop && loop != scope->loop->parent; loop = loop->parent) {
    const Node *step = node_find(part_of(loop, LOOP_STEP), node_changes, variable);
    if (step)
      return is_even_step(step, scope->loop) && !node_find(loop_body(loop), node_changes, variable);
  }
  return false;
}

/* A cell at a fixed address is known: if the loop writes it, that makes edges of its own. */
static bool is_unknown(const Node *node, const void *data) {
  const Scope *scope = data;
  if (node->kind == NODE_VARIABLE)
    return node_find(scope->loop, node_changes, node->variable) &&
           !is_counter(node->variable, scope);
  if (node->kind == NODE_INDEX || node->kind == NODE_DEREFERENCE)
    return scope->at && node_find(node, is_unknown, &(Scope){scope->loop, NULL});
  return node->kind == NODE_CALL || node->kind == NODE_OPAQUE;
}

static bool is_jump(const Node *node, const void *data) {
  const Node *loop = data;
  if (node->kind != NODE_BREAK && node->kind != NODE_CONTINUE)
    return node->kind == NODE_GOTO;
  const Node *target = node->parent;
  while (!node_is_loop(target) && !(target->kind == NODE_SWITCH && node->kind == NODE_BREAK))
    target = target->parent;
  return target == loop;
}

static bool skips_rest(const Node *node, const void *loop) {
  return node->kind != NODE_BREAK && is_jump(node, loop);
}

/* Whether the trips of a loop inside `outer` follow from the counters. */
static bool is_counted(const Node *inner, const Node *outer) {
  const Node *start = part_of(inner, LOOP_INIT), *test = part_of(inner, LOOP_CONDITION);
  const Node *step = part_of(inner, LOOP_STEP);
  while (step && step->op == OP_COMMA)
    step = step->children[0];
  const Variable *counter = step ? node_defined_variable(step) : NULL;
  const Scope scope = {outer, inner};
  return counter && test && node_find(start, node_changes, counter) &&
         is_counter(counter, &scope) && !node_find(start, is_unknown, &scope) &&
         !node_find(test, is_unknown, &scope) && !node_find(inner, is_jump, inner);
}

static bool always_runs(const Node *node, const Node *loop) {
  for (; node->parent != loop; node = node->parent) {
    const Node *parent = node->parent;
    bool chooses = parent->kind == NODE_IF || parent->kind == NODE_CONDITIONAL ||
                   parent->kind == NODE_SWITCH ||
                   (parent->kind == NODE_BINARY && (parent->op == OP_AND || parent->op == OP_OR));
    if ((chooses && node->position > 0) || parent->kind == NODE_OPAQUE ||
        (node_repeats(parent) ? !is_counted(parent, loop)
                              : node_is_loop(parent) && node_find(parent, is_jump, parent)))
      return false;
  }
  return true;
}

typedef struct {
  const Node *loop;
  const Variable *variable;
} Candidate;

static bool changes_unevenly(const Node *node, const void *data) {
  const Candidate *candidate = data;
  const Node *loop = candidate->loop, *start = part_of(loop, LOOP_INIT);
  if (!node_changes(node, candidate->variable) || (start && node_is_within(node, start)))
    return false;
  const Node *jump =
      node_is_within(node, loop_body(loop)) ? node_find(loop, skips_rest, loop) : NULL;
  return !is_even_step(node, loop) || !always_runs(node, loop) ||
         (jump && (jump->kind == NODE_GOTO || jump->start < node->start));
}

static bool holds_closed_form(const NestLoop *loop, const Variable *variable, const Node *node) {
  return g_ptr_array_find(loop->closed_forms, variable, NULL) && node_is_within(node, loop->node);
}

/* Each variable goes to the outermost loop in which it has a closed form. */
void nest_find_closed_forms(Nest *nest) {
  for_each (Variable, variable, nest->function->variables) {
    if (variable->type->kind != TYPE_INTEGER && variable->type->kind != TYPE_POINTER)
      continue;
    const NestLoop *holder = NULL;
    for_each (NestLoop, loop, nest->loops) {
      if (!loop->node || (holder && holds_closed_form(holder, variable, loop->node)) ||
          g_ptr_array_find(loop->inductions, variable, NULL) ||
          !node_find(loop->node, node_changes, variable) ||
          node_find(loop->node, changes_unevenly, &(Candidate){loop->node, variable}))
        continue;
      g_ptr_array_add(loop->closed_forms, variable);
      holder = loop;
    }
  }
}

bool nest_has_closed_form(const Nest *nest, const Node *change) {
  for_each (NestLoop, loop, nest->loops)
    if (holds_closed_form(loop, node_defined_variable(change), change)) {
      const Node *start = part_of(loop->node, LOOP_INIT);
      return !start || !node_is_within(change, start);
    }
  return false;
}
