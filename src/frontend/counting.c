/* Reads the heads of counted loops. */
#include "frontend/counting.h"

#include <math.h>

static const Node *start_of(const Node *init, const Variable *counter) {
  const Node *definition = node_find(init, node_defines, counter);
  if (definition && definition->kind == NODE_DECLARATION)
    return definition->children[0];
  return definition && definition->kind == NODE_ASSIGN && !definition->op ? definition->children[1]
                                                                          : NULL;
}

static long step_of(const Node *step, const Variable *counter) {
  const Node *change = node_find(step, node_defines, counter);
  if (!change)
    return 0;
  const Node *amount = change->kind == NODE_ASSIGN ? change->children[1] : NULL;
  Operator op = change->op;
  if (amount && !op && (amount = node_without_implicit_casts(amount))->kind == NODE_BINARY &&
      node_without_implicit_casts(amount->children[0])->variable == counter) {
    op = amount->op;
    amount = amount->children[1];
  }
  gint64 size = 1;
  if ((op != OP_ADD && op != OP_SUBTRACT) || (amount && !node_integer_value(amount, &size)) ||
      size != (int)size)
    return 0;
  return op == OP_ADD ? size : -size;
}

bool loop_counting(const Node *loop, Counting *counting) {
  const Node *test = loop->kind == NODE_LOOP ? loop->children[LOOP_CONDITION] : NULL;
  if (!test || (test = node_without_implicit_casts(test))->kind != NODE_BINARY ||
      !operator_compares(test->op) || test->op == OP_EQUAL)
    return false;
  for (int side = 0; side < 2; side++) {
    const Node *name = node_without_implicit_casts(test->children[side]);
    if (name->kind != NODE_VARIABLE || name->type->kind != TYPE_INTEGER)
      continue;
    *counting =
        (Counting){name->variable, start_of(loop->children[LOOP_INIT], name->variable),
                   test->children[!side], step_of(loop->children[LOOP_STEP], name->variable),
                   test->op == OP_LESS_EQUAL || test->op == OP_GREATER_EQUAL};
    if (counting->start && counting->step)
      return true;
  }
  return false;
}

double counting_trips(const Counting *counting, double start, double bound) {
  double distance = (counting->step > 0 ? bound - start : start - bound) + counting->is_inclusive;
  return MAX(ceil(distance / fabs((double)counting->step)), 0);
}

long loop_unrolled_trips(const Node *loop, Counting *counting, gint64 *start) {
  gint64 bound;
  if (loop->kind != NODE_LOOP || !loop_counting(loop, counting) ||
      !node_integer_value(counting->start, start) || !node_integer_value(counting->bound, &bound))
    return 0;
  double trips = counting_trips(counting, (double)*start, (double)bound);
  return trips <= MOST_UNROLLED ? (long)trips : 0;
}
