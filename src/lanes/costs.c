/* What a loop costs in lanes, and what it costs with such vectors as the compiler makes itself. */
#include "lanes/lanes.h"

/* In operations: those of one lane, and those of a vector. */
static const double LANE_OF_GATHER = 1.25, LANE_OF_SCATTER = 2, LANE_OF_CALL = 2;
enum { BRANCH = 3, RECALL = 6, NEAR_TEST = 4, OWN_TEST = 8, EXACT_KERNEL = 6, DIVIDER_BYTES = 32 };

typedef struct {
  const Lanes *lanes;
  const Stmt *stmt;
  int width, register_bytes;
  bool is_masked;
} Pricer;

static double own_cost(const Node *node) {
  double cost = node_cost(node);
  for (int i = 0; i < node->child_count; i++)
    cost -= node_cost(node->children[i]);
  return cost;
}

static double registers_for(const Pricer *pricer, const Type *type) {
  return MAX(type->bytes, 4) * pricer->width > pricer->register_bytes ? 5 : 1;
}

static double vector_cost(const Pricer *pricer, const Node *node);

static double address_cost(const Pricer *pricer, const Node *cell) {
  double cost = 0;
  for (int i = 0; i < cell->child_count; i++)
    cost += type_has_lanes(cell->children[i]->type) ? vector_cost(pricer, cell->children[i])
                                                    : address_cost(pricer, cell->children[i]);
  return cost;
}

static double cell_cost(const Pricer *pricer, const Node *cell, bool is_write) {
  const Lanes *lanes = pricer->lanes;
  const Memo *memo = is_write ? NULL : memo_of(lanes, pricer->stmt, cell);
  double each = pricer->width * (is_write ? LANE_OF_SCATTER : LANE_OF_GATHER) + 1 +
                BRANCH * pricer->is_masked;
  each += 4 * (registers_for(pricer, cell->type) - 1);
  int stride =
      is_write || pricer->register_bytes < 64 ? 0 : cell_short_stride(lanes, pricer->stmt, cell);
  each = stride ? MIN(each, 2.0 * stride + BRANCH * pricer->is_masked) : each;
  if (memo)
    return memo->slots == 1 ? 1 : RECALL + each / 8;
  bool is_clumsy = pricer->is_masked && (cell->type->bytes < 4 || pricer->register_bytes < 32);
  double cost = cell_is_contiguous(lanes, cell) ? 1 + pricer->is_masked + BRANCH * is_clumsy
                : cell_owner(lanes, cell)       ? OWN_TEST + each / 8
                : cell_shape(lanes, cell).form == FORM_NEAR && !is_write ? NEAR_TEST + each / 8
                                                                         : each;
  return cost + address_cost(pricer, cell);
}

static double call_cost(const Pricer *pricer, const Node *call) {
  double own = own_cost(call), bytes = (double)call->type->bytes * pricer->width;
  double by_lane = pricer->width * (own + LANE_OF_CALL),
         pieces = MAX(bytes / pricer->register_bytes, 1);
  switch (call_kind(pricer->lanes, call)) {
  case CALL_BY_LANE:
    return by_lane;
  case CALL_KERNEL:
    return call_is_exact(call)           ? EXACT_KERNEL * pieces
           : pricer->register_bytes > 16 ? 1.5 * own * pieces
                                         : 0.7 * by_lane;
  case CALL_ROOT:
    return own * MAX(bytes / DIVIDER_BYTES, 1) + 2;
  default:
    return 1;
  }
}

static double operation_cost(const Pricer *pricer, const Node *node) {
  const Type *type = node->children[0]->type;
  double registers = MAX(registers_for(pricer, type), registers_for(pricer, node->type));
  bool is_floating = type->kind == TYPE_FLOATING;
  bool divides = node->op == OP_DIVIDE || node->op == OP_REMAINDER;
  gint64 divisor;
  if (divides && !is_floating)
    return type->bytes == 4 && node_integer(node->children[1], &divisor) ? own_cost(node)
           : node_shape(pricer->lanes, node).form == FORM_NEAR           ? 2 * NEAR_TEST
                                                               : pricer->width * own_cost(node);
  if (divides)
    return own_cost(node) * MAX((double)type->bytes * pricer->width / DIVIDER_BYTES, 1) +
           registers - 1;
  if (operator_compares(node->op) && registers > 1)
    return 3.0 * pricer->width;
  if (node->kind == NODE_CAST && is_floating != (node->type->kind == TYPE_FLOATING) &&
      (is_floating ? node->type : type)->bytes == 8 && pricer->register_bytes < 64)
    return 2.0 * pricer->width;
  return registers * (1 + (is_floating && pricer->is_masked) / 2.0) +
         (node->kind == NODE_CONDITIONAL);
}

static double vector_cost(const Pricer *pricer, const Node *node) {
  if (!node || node_scalar(node))
    return 0;
  if (node_shape(pricer->lanes, node).form <= FORM_LINEAR)
    return node_cost(node);
  if (node_is_memory(node))
    return cell_cost(pricer, node, false);
  if (node->kind == NODE_ADDRESS)
    return address_cost(pricer, node->children[0]) + 2 * registers_for(pricer, node->type);
  double cost = node->kind == NODE_CALL
                    ? call_cost(pricer, node) + 4 * (registers_for(pricer, node->type) - 1)
                    : operation_cost(pricer, node);
  for (int i = 0; i < node->child_count; i++)
    cost += vector_cost(pricer, node->children[i]);
  return cost;
}

static double ordered_cost(const Pricer *pricer) {
  const Stmt *stmt = pricer->stmt;
  double cost = 0, left = stmt_cost(stmt);
  GPtrArray *terms =
      stmt_starts_order(pricer->lanes, stmt) ? stmt_terms(pricer->lanes, stmt) : NULL;
  for (guint i = 0; terms && i < terms->len; i++) {
    cost += vector_cost(pricer, terms->pdata[i]) + 1;
    left -= node_cost(terms->pdata[i]);
  }
  if (stmt_is_logged(pricer->lanes, stmt))
    return terms ? cost + pricer->width * (LANE_OF_SCATTER + terms->len) : 0;
  /* The tail costs the same either way. */
  return cost +
         pricer->width *
             (placement_of(pricer->lanes->sharing, stmt)->is_in_tail ? 0.5 : MAX(left, 0) + 1);
}

static double statement_cost(const Pricer *pricer) {
  const Lanes *lanes = pricer->lanes;
  const Stmt *stmt = pricer->stmt;
  const LaneStmt *own = lane_stmt(lanes, stmt);
  if (own->is_ordered)
    return ordered_cost(pricer);
  if (placement_of(lanes->sharing, stmt)->is_queued)
    return pricer->width * LANE_OF_GATHER;
  if (stmt->size)
    return stmt_cost(stmt) * pricer->width / 4;
  double cost = vector_cost(pricer, stmt->value) + BRANCH * own->diverges + (stmt->kind == STMT_IF);
  if (stmt->target && own->blends)
    cost += registers_for(pricer, stmt->target->type);
  return cost + (stmt->target && !stmt_defined(stmt) ? cell_cost(pricer, stmt->target, true) : 0);
}

/* How much more often a statement runs for a vector than for one iteration. */
static double divergence(const Lanes *lanes, const Stmt *stmt) {
  double factor = 1;
  for (const Stmt *around = stmt; around != lanes->loop; around = around->parent) {
    const LaneStmt *own = lane_stmt(lanes, around);
    if (around->kind == STMT_LOOP && own->first_wait)
      factor *= 1.7;
    if (around->kind == STMT_IF && around != stmt && own->diverges)
      factor *= 1.7;
  }
  return factor;
}

/* The share of the iterations that are left over, or of the lanes that stay empty. */
static double waste_of(const Lanes *lanes, int width) {
  long count = known_trips(lanes->sharing, lanes->loop), rest = count % width;
  if (!count)
    return lanes->is_ragged ? 0.2 : 0.02;
  if (!lanes->is_ragged)
    return (double)rest / (double)count;
  return rest ? (double)(width - rest) / (double)(count + width - rest) : 0;
}

/* Each term of an ordered sum waits for the one before, however fast the lanes compute them. */
static double waiting_cost(const Lanes *lanes) {
  enum { LATENCY = 7 };
  double most = 0;
  for_each_within (stmt, lanes->body, lanes->loop) {
    const Placement *placement = placement_of(lanes->sharing, stmt);
    const Local *sum = stmt_defined(stmt);
    if (sum && sum->variable.type->kind == TYPE_FLOATING && lane_stmt(lanes, stmt)->is_ordered &&
        !placement->is_in_tail && stmt_reads(stmt, sum))
      most = MAX(most, LATENCY * placement->weight);
  }
  return most;
}

double lanes_cost(const Lanes *lanes, int register_bytes) {
  Pricer pricer = {lanes, .width = register_bytes / lanes->lane_bytes,
                   .register_bytes = register_bytes};
  double cost = 2 * placement_of(lanes->sharing, lanes->loop)->weight;
  for_each_within (stmt, lanes->body, lanes->loop) {
    const Placement *placement = placement_of(lanes->sharing, stmt);
    pricer.stmt = stmt;
    pricer.is_masked = stmt_is_masked(lanes, stmt);
    if (placement->is_in_work)
      cost += placement->weight * statement_cost(&pricer) *
              (lane_stmt(lanes, stmt)->is_ordered && !stmt_is_logged(lanes, stmt)
                   ? 1
                   : divergence(lanes, stmt));
  }
  double waste = waste_of(lanes, pricer.width);
  cost = MAX(cost / pricer.width, waiting_cost(lanes));
  return lanes->is_ragged ? cost / (1 - waste)
                          : cost * (1 - waste) + waste * scalar_cost(lanes->sharing, lanes->loop);
}

static bool hinders_compiler(const Node *node, const void *data G_GNUC_UNUSED) {
  return (node->kind == NODE_CALL && !node_means(node, MEANS_ABSOLUTE)) ||
         (node->kind == NODE_CONDITIONAL && node->type->kind == TYPE_FLOATING) ||
         node->op == OP_REMAINDER;
}

static bool moves_evenly(const Sharing *sharing, const Footprint *footprint, const Stmt *loop) {
  Algebra *algebra = sharing->evaluation->algebra;
  Linear linear = quantity_linear(algebra, footprint->address,
                                  evaluation_loop(sharing->evaluation, loop)->bit, 8, true);
  const Quantity *stride = quantity_simplified(algebra, linear_factor(algebra, &linear, loop), 8);
  return !linear.terms->len ? !footprint->reference.is_write
                            : linear.terms->len == 1 && stride->kind == QUANTITY_CONSTANT &&
                                  stride->number && ABS(stride->number) <= 32;
}

/* Whether it is a plain innermost loop, which compilers put in vectors themselves. */
static bool is_plain(const Sharing *sharing, const Stmt *loop) {
  const LoopFacts *facts = evaluation_loop(sharing->evaluation, loop);
  if (!facts || !facts->is_exact)
    return false;
  for_each_within (stmt, sharing->body, loop) {
    const Local *defined = stmt_defined(stmt);
    if (stmt->kind != STMT_ASSIGN || placement_of(sharing, stmt)->is_in_tail ||
        placement_of(sharing, stmt)->is_in_head || node_find(stmt->value, hinders_compiler, NULL) ||
        (defined && defined->variable.type->kind == TYPE_FLOATING && defined->scope != loop &&
         stmt_reads(stmt, defined)))
      return false;
    for_each (Touch, touch, placement_of(sharing, stmt)->touches)
      if (!moves_evenly(sharing, touch->footprint, loop))
        return false;
  }
  return true;
}

static double work_cost(const Sharing *sharing, const Stmt *stmt) {
  const Placement *placement = placement_of(sharing, stmt);
  double cost = 0;
  for (guint i = 0; placement->event && i < placement->event->fields->len; i++) {
    const Field *field = placement->event->fields->pdata[i];
    cost += field->at == stmt ? node_cost(field->value) : 0;
  }
  return placement->is_queued                              ? placement->is_in_work
         : placement->is_in_tail || !placement->is_in_work ? cost
                                                           : stmt_cost(stmt);
}

static bool compares_reals(const Node *node, const void *data G_GNUC_UNUSED) {
  return operator_compares(node->op) && node->children[0]->type->kind == TYPE_FLOATING;
}

double scalar_cost(const Sharing *sharing, const Stmt *loop) {
  enum { COMPILER_GAIN = 5, MISPREDICTION = 4 };
  double cost = placement_of(sharing, loop)->weight *
                (node_find(loop->value, compares_reals, NULL) ? 1 + MISPREDICTION : 1);
  for (int i = loop->index + 1; i < loop->end;) {
    const Stmt *stmt = sharing->body->statements->pdata[i];
    const Placement *placement = placement_of(sharing, stmt);
    bool is_loop = stmt->kind == STMT_LOOP && placement->is_in_work && !placement->is_in_tail;
    cost += is_loop ? scalar_cost(sharing, stmt) : placement->weight * work_cost(sharing, stmt);
    if (stmt->kind == STMT_IF && !placement->is_in_tail && stmt->end > stmt->index + 2 &&
        node_find(stmt->value, compares_reals, NULL))
      cost += placement->weight * MISPREDICTION;
    i = is_loop ? stmt->end : i + 1;
  }
  return is_plain(sharing, loop) ? cost / COMPILER_GAIN : cost;
}
