/* What an iteration costs, what sharing adds to that, and whether two threads would gain. */
#include "parallel/sharing.h"
#include "tactics/target.h"

enum {
  DIVISION = 6,
  SQUARE_ROOT = 8,
  OUTPUT = 200,
  BYTES = 20,
  SORT = 3000,
  LOCKED_DRAW = 40,
  FINDING_ROW = 8,
  UNKNOWN_TRIPS = 30,
  LEAST_COST = 5
};

double node_cost(const Node *node) {
  if (!node)
    return 0;
  double cost = 0;
  for (int i = 0; i < node->child_count; i++)
    cost += node_cost(node->children[i]);
  if (node->kind == NODE_CALL)
    return cost + (!node->function->pure       ? OUTPUT
                   : node_is_square_root(node) ? SQUARE_ROOT
                                               : node->function->pure->cost * 2 - 1);
  gint64 divisor;
  if (node->op == OP_DIVIDE || node->op == OP_REMAINDER)
    return cost + (node_integer(node->children[1], &divisor) ? 2 : DIVISION);
  if (node->kind == NODE_BINARY && node->type->kind != TYPE_FLOATING)
    return cost + 0.5;
  return cost + (node->kind == NODE_BINARY || node->kind == NODE_CONDITIONAL ||
                 (node_is_memory(node) && type_is_scalar(node->type)));
}

double stmt_cost(const Stmt *stmt) {
  return node_cost(stmt->value) + node_cost(stmt->target) +
         (stmt->sorts_by ? SORT
          : stmt->size   ? BYTES
                         : stmt->kind == STMT_IF);
}

long known_trips(const Sharing *sharing, const Stmt *loop) {
  const LoopFacts *facts = evaluation_loop(sharing->evaluation, loop);
  const Quantity *trips = facts ? facts->iteration->trips : NULL;
  if (trips && trips->plain->kind == QUANTITY_CONSTANT)
    return MAX(trips->plain->number, 1);
  /* The shared loop's initialization has run before its Body starts. */
  const Node *start = loop->parent ? NULL : loop->origin->children[LOOP_INIT];
  while (start && (start->kind == NODE_DECLARATIONS || start->kind == NODE_DECLARATION ||
                   start->kind == NODE_ASSIGN))
    start = start->child_count ? start->children[start->child_count - 1] : NULL;
  gint64 first, last;
  return start && node_integer_value(start, &first) && operator_compares(loop->value->op) &&
                 node_integer_value(loop->value->children[1], &last) && ABS(first) < G_MAXINT &&
                 ABS(last) < G_MAXINT
             ? MAX(ABS(last - first), 1)
             : 0;
}

double loop_usual_trips(const Sharing *sharing, const Stmt *loop) {
  const LoopFacts *facts = evaluation_loop(sharing->evaluation, loop);
  const Quantity *trips = facts ? facts->iteration->trips : NULL;
  if (loop->origin->usual_trips)
    return (double)loop->origin->usual_trips;
  if (trips && trips->kind == QUANTITY_CONSTANT)
    return facts->is_exact ? (double)trips->number : MIN((double)trips->number, UNKNOWN_TRIPS);
  return trips || loop->value || loop->recursion ? UNKNOWN_TRIPS : 3;
}

static const Stmt *load_of(const Body *body, const Local *local) {
  for_each (Stmt, load, body->prologue)
    if (node_local(load->target) == local)
      return load;
  return NULL;
}

static bool is_costly_to_load(const Node *node, const void *data) {
  const Body *body = data;
  const Stmt *load = node_local(node) ? load_of(body, node_local(node)) : NULL;
  return load && (g_hash_table_contains(body->unsure, load) ||
                  node_find(load->value, is_costly_to_load, body));
}

static bool can_be_estimated(const Body *body, const Quantity *quantity, bool is_thrifty) {
  if (!quantity)
    return true;
  quantity = quantity->plain;
  if (quantity->kind == QUANTITY_INPUT)
    return !is_thrifty || !node_find(quantity->node, is_costly_to_load, body);
  if (quantity->kind == QUANTITY_ITERATION)
    return quantity->trips && can_be_estimated(body, quantity->trips, is_thrifty);
  return quantity->kind != QUANTITY_LOAD && quantity->kind != QUANTITY_UNKNOWN &&
         can_be_estimated(body, quantity->a, is_thrifty) &&
         can_be_estimated(body, quantity->b, is_thrifty);
}

bool loop_is_estimated(const Sharing *sharing, const Stmt *loop, bool is_thrifty) {
  const LoopFacts *facts = evaluation_loop(sharing->evaluation, loop);
  const Quantity *trips = facts ? facts->iteration->trips : NULL;
  return trips && (!loop->parent || can_be_estimated(sharing->body, trips, is_thrifty));
}

bool sharing_may_be_underrated(const Sharing *sharing) {
  const Body *body = sharing->body;
  if ((double)known_trips(sharing, body->loop) * sharing->cost >=
          (double)target_here()->team_price ||
      source_pragma_before(body->source, body->origin) == PRAGMA_HINT)
    return false;
  for_each (Stmt, stmt, body->statements)
    if (stmt->kind == STMT_LOOP && !loop_is_estimated(sharing, stmt, true))
      return true;
  return false;
}

int sharing_long_depth(const Sharing *sharing, guint64 loops) {
  enum { LONG = 16 };
  int deepest = 0;
  for_each (Stmt, loop, sharing->body->statements) {
    int depth = 0;
    for (const Stmt *stmt = loop; stmt && loop->kind == STMT_LOOP; stmt = stmt->parent) {
      const LoopFacts *facts = evaluation_loop(sharing->evaluation, stmt);
      const Quantity *trips = facts ? facts->iteration->trips : NULL;
      depth += facts && facts->bit & loops &&
               (!trips || trips->kind != QUANTITY_CONSTANT || trips->number >= LONG);
    }
    deepest = MAX(deepest, depth);
  }
  return deepest;
}

void sharing_weigh_statements(Sharing *sharing) {
  for_each (Stmt, stmt, sharing->body->statements) {
    Placement *placement = placement_of(sharing, stmt);
    const Stmt *parent = stmt->parent;
    placement->touches = arena_list(sharing->arena);
    placement->weight =
        !parent ? 1
                : placement_of(sharing, parent)->weight * (parent->is_rare ? 1.0 / UNKNOWN_TRIPS
                                                           : parent->kind == STMT_IF ? 0.5
                                                                                     : 1);
    if (parent && stmt->kind == STMT_LOOP)
      placement->weight *= loop_usual_trips(sharing, stmt);
  }
}

static double cost_of_noting(const Touch *touch) {
  Treatment treatment = touch->group->treatment;
  double copying = treatment == TREAT_OWNED ? (touch->footprint->reference.is_write ? 2 : 0)
                                            : treatment == TREAT_SCRATCH;
  bool finds_copy = group_is_copied(touch->group) && group_is_scattered(touch->group);
  return !touch->is_noted ? 0 : copying + (touch->claim ? 0 : finds_copy ? FINDING_ROW : 1);
}

void sharing_find_costs(Sharing *sharing) {
  for_each (Stmt, stmt, sharing->body->statements) {
    const Placement *placement = placement_of(sharing, stmt);
    double cost = stmt_cost(stmt),
           serial = placement->is_in_head || placement->is_in_tail ? cost : 0;
    double overhead = placement->is_queued && placement->is_in_work ? 2 : 0;
    for (guint i = 0; placement->event && i < placement->event->fields->len; i++) {
      const Field *field = placement->event->fields->pdata[i];
      serial -= field->at == stmt ? node_cost(field->value) : 0;
      overhead += field->at == stmt ? 1.5 : 0;
    }
    overhead += placement->event && placement->event->statements->pdata[0] == stmt ? 2 : 0;
    for_each (Touch, touch, placement->touches)
      overhead += cost_of_noting(touch);
    sharing->cost += placement->weight * cost;
    sharing->serial_cost += placement->weight * MAX(serial, 0);
    sharing->overhead += placement->weight * overhead;
  }
  for_each (Function, callee, sharing->body->callees)
    sharing->gains_alone |= callee->is_imported && sharing->mode == MODE_DIRECT;
  double saved = 0;
  for_each (Stmt, stmt, sharing->body->statements)
    if (stmt->value && node_means(stmt->value, MEANS_RANDOM_AT))
      saved += placement_of(sharing, stmt)->weight * LOCKED_DRAW;
  sharing->saves_locks = saved > sharing->cost / 2 + sharing->overhead;
  sharing->gains_alone |= sharing->saves_locks;
  for_each (Stmt, stmt, sharing->body->statements)
    if (stmt->kind == STMT_BAIL && stmt->resumes && sharing->cost < LEAST_COST)
      body_obstruct(sharing->body, stmt->origin, "its work is in a branch that cannot be shared");
}

/* So much for each step comes from another core's cache more slowly than it is computed. */
static bool has_wide_log(const Sharing *sharing) {
  enum { MOST_FIELDS = 32 };
  guint fields = 0;
  for_each (Event, event, sharing->events)
    fields += event->fields->len;
  return fields > MOST_FIELDS && sharing->serial_cost > sharing->cost / 10;
}

/* Each level of such a recursion would check and mark its copies anew, for much code and no gain.
 */
static bool divides_and_conquers(const Sharing *sharing) {
  for_each (Touch, touch, sharing->touches) {
    const Footprint *footprint = touch->footprint;
    if (!footprint->reference.is_write || touch->group->treatment != TREAT_SCRATCH)
      continue;
    for (const Stmt *around = footprint->reference.stmt; around; around = around->parent)
      if (around->kind == STMT_LOOP && around->recursion &&
          footprint->address->loops & evaluation_loop(sharing->evaluation, around)->bit)
        return true;
  }
  return false;
}

bool sharing_pays(const Sharing *sharing) {
  if (has_wide_log(sharing) || divides_and_conquers(sharing))
    return false;
  double on_two =
      MAX((sharing->cost + sharing->overhead) / 2, sharing->serial_cost + sharing->overhead / 3);
  return sharing->cost >= LEAST_COST * (sharing->mode == MODE_DIRECT ? 1 : 2) &&
         on_two <= 0.78 * sharing->cost && sharing->serial_cost <= 0.45 * sharing->cost;
}

long sharing_least_work(const Sharing *sharing) {
  const Target *target = target_here();
  if (sharing->saves_locks)
    return target->team_price / 10;
  return sharing->gains_alone && sharing->mode == MODE_DIRECT
             ? target->guard_price + 40L * sharing->pairs->len
             : target->team_price;
}

static bool is_small(const Node *size) {
  gint64 bytes;
  return node_integer(size, &bytes) && bytes <= 32L * BYTES;
}

/* Whether each loop has a handful of trips, but for inner ones of one statement, such as one
   that raises to a power. Testing its size at each entry would cost more than it could gain. */
static bool is_a_handful(const Sharing *sharing) {
  enum { HANDFUL = 4, TRIVIAL = 3 };
  for_each (Stmt, stmt, sharing->body->statements)
    if (stmt->kind == STMT_LOOP ? loop_most_trips(sharing, stmt) > HANDFUL &&
                                      (!stmt->parent || stmt->end - stmt->index > TRIVIAL)
                                : stmt->size && !is_small(stmt->size))
      return false;
  return true;
}

/* A file of `opt` may be built again with other sizes, but then its pins fail. */
bool sharing_may_be_large(const Sharing *sharing) {
  if (sharing->body->origin->usual_trips == 1 || is_a_handful(sharing))
    return false;
  for_each (Stmt, stmt, sharing->body->statements)
    if (stmt->kind == STMT_LOOP ? !known_trips(sharing, stmt) : stmt->size && !is_small(stmt->size))
      return true;
  double trips = (double)known_trips(sharing, sharing->body->loop);
  return trips * sharing->cost >= (double)sharing_least_work(sharing);
}
