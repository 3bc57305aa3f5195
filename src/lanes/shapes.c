/* Finds how each value differs from lane to lane, and where lanes part ways. A Local must vary if
   it is assigned while lanes that still need it wait elsewhere. */
#include "lanes/lanes.h"

static const Shape UNIFORM = {FORM_UNIFORM, true, 0}, NEAR = {.form = FORM_NEAR},
                   VARYING = {.form = FORM_VARYING};

bool type_has_lanes(const Type *type) {
  return type->kind == TYPE_POINTER || (type->kind <= TYPE_BOOL && type->bytes <= 8) ||
         (type->kind == TYPE_FLOATING && (type->bytes == 4 || type->bytes == 8));
}

static Shape linear(bool has_step, long step) {
  enum { LARGEST_STEP = 1 << 24 };
  has_step &= ABS(step) < LARGEST_STEP;
  return (Shape){FORM_LINEAR, has_step, has_step ? step : 0};
}

/* What is left of a shape when its steps are no longer sure. */
static Shape loosened(Shape shape) {
  if (shape.form != FORM_LINEAR)
    return shape;
  return shape.has_step && shape.step == 1 ? NEAR : VARYING;
}

static Shape either(Shape a, Shape b) {
  a = loosened(a);
  b = loosened(b);
  return MAX(a.form, b.form) <= FORM_NEAR ? NEAR : VARYING;
}

/* a + factor * b */
static Shape sum(Shape a, long factor, Shape b) {
  if (b.form == FORM_UNIFORM)
    return a;
  if (a.form <= FORM_LINEAR && b.form == FORM_LINEAR)
    return linear(a.has_step && b.has_step, a.step + factor * b.step);
  return a.form == FORM_UNIFORM && factor == 1 ? b : VARYING;
}

/* Whether the first lane's value and a step give every lane's, in 64 bits. */
static bool keeps_steps(const Lanes *lanes, const Type *type) {
  return type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY ||
         (type->kind == TYPE_INTEGER &&
          (type->bytes == 8 || (type->bytes == 4 && type->is_signed &&
                                !lanes->body->source->dialect.signed_overflow_wraps)));
}

static Shape as_type(const Lanes *lanes, const Type *type, Shape shape) {
  if (shape.form == FORM_UNIFORM || (shape.form == FORM_LINEAR && keeps_steps(lanes, type)))
    return shape;
  return type->kind == TYPE_INTEGER ? loosened(shape) : VARYING;
}

Shape cell_shape(const Lanes *lanes, const Node *cell) {
  Node *const *child = cell->children;
  switch (cell->kind) {
  case NODE_MEMBER:
    return cell_shape(lanes, child[0]);
  case NODE_DEREFERENCE:
    return node_shape(lanes, child[0]);
  case NODE_INDEX: {
    Shape start = node_shape(lanes, child[0]), index = node_shape(lanes, child[1]);
    if (start.form == FORM_UNIFORM && index.form == FORM_NEAR && type_is_scalar(cell->type))
      return NEAR;
    return sum(start, cell->type->bytes, index.form == FORM_NEAR ? VARYING : index);
  }
  default:
    return UNIFORM;
  }
}

static Shape product_shape(const Node *factor, Shape own, Shape other) {
  gint64 value;
  bool is_known = node_integer(factor, &value) && value > G_MININT32 && value < G_MAXINT32;
  return own.form == FORM_UNIFORM && other.form == FORM_LINEAR
             ? linear(is_known && other.has_step, is_known ? value * other.step : 0)
             : VARYING;
}

static Shape binary_shape(const Node *node, Shape a, Shape b) {
  const Type *left = node->children[0]->type;
  long scale = node->type->kind == TYPE_POINTER ? node->type->element->bytes : 1;
  if (type_is_indexable(left) != (node->type->kind == TYPE_POINTER) || scale <= 0)
    return VARYING;
  switch (node->op) {
  case OP_ADD:
  case OP_SUBTRACT:
    return sum(a, node->op == OP_ADD ? scale : -scale, b);
  case OP_MULTIPLY:
    return a.form == FORM_UNIFORM ? product_shape(node->children[0], a, b)
                                  : product_shape(node->children[1], b, a);
  case OP_REMAINDER:
  case OP_BIT_AND:
    return b.form == FORM_UNIFORM ? loosened(a) : VARYING;
  default:
    return VARYING;
  }
}

static Shape operation_shape(const Lanes *lanes, const Node *node) {
  Shape shapes[3] = {UNIFORM, UNIFORM, UNIFORM};
  Form most = FORM_UNIFORM;
  for (int i = 0; i < node->child_count; i++) {
    shapes[MIN(i, 2)] = node_shape(lanes, node->children[i]);
    most = MAX(most, shapes[MIN(i, 2)].form);
  }
  if (most == FORM_UNIFORM)
    return UNIFORM;
  switch (node->kind) {
  case NODE_CAST: {
    const Type *from = node->children[0]->type;
    return from->kind == TYPE_ARRAY || node->type->bytes >= from->bytes ? shapes[0]
                                                                        : loosened(shapes[0]);
  }
  case NODE_UNARY:
    return node->op == OP_MINUS ? sum(UNIFORM, -1, shapes[0]) : VARYING;
  case NODE_BINARY:
    return binary_shape(node, shapes[0], shapes[1]);
  case NODE_CONDITIONAL:
    return either(shapes[1], shapes[2]);
  default:
    return VARYING;
  }
}

Shape node_shape(const Lanes *lanes, const Node *node) {
  if (node_scalar(node))
    return lane_local(lanes, node_local(node))->shape;
  if (node->kind == NODE_ADDRESS || (node_is_memory(node) && node->type->kind == TYPE_ARRAY))
    return as_type(lanes, node->type,
                   cell_shape(lanes, node->kind == NODE_ADDRESS ? node->children[0] : node));
  if (node_is_memory(node))
    return cell_shape(lanes, node).form == FORM_UNIFORM && !cell_owner(lanes, node) ? UNIFORM
                                                                                    : VARYING;
  return as_type(lanes, node->type, operation_shape(lanes, node));
}

bool node_is_uniform(const Lanes *lanes, const Node *node) {
  return node_shape(lanes, node).form == FORM_UNIFORM;
}

bool cell_is_contiguous(const Lanes *lanes, const Node *cell) {
  Shape shape = cell_shape(lanes, cell);
  return cell_owner(lanes, cell)
             ? shape.form == FORM_UNIFORM
             : shape.form == FORM_LINEAR && shape.has_step && shape.step == cell->type->bytes;
}

bool lanes_wait(const Lanes *lanes, const Stmt *stmt, const Stmt *outer, const Local *local) {
  for (const Stmt *inner = stmt; inner->parent != outer; inner = inner->parent) {
    const Stmt *around = inner->parent;
    const LaneStmt *own = lane_stmt(lanes, around);
    bool is_fork = around->kind == STMT_IF && own->diverges;
    if ((is_fork || (own->first_wait && own->first_wait <= stmt->index)) &&
        (!local || is_live_at(lanes->liveness, around, AT_END, local) ||
         (is_fork && inner->list == around->body &&
          is_live_at(lanes->liveness, around, AT_OTHER, local))))
      return true;
  }
  return false;
}

bool stmt_is_escaped(const Lanes *lanes, const Stmt *stmt, bool only_some) {
  for_each_within (leave, lanes->body, stmt)
    if (leave->destination && leave->destination->index < stmt->index &&
        stmt_runs_in_lanes(lanes, leave) && (!only_some || lane_stmt(lanes, leave)->diverges))
      return true;
  return false;
}

bool mask_stays_the_same(const Lanes *lanes, const Stmt *stmt, const Stmt *loop) {
  return !lanes_wait(lanes, stmt, loop->parent, NULL) && !stmt_is_escaped(lanes, loop, true) &&
         !(stmt->kind == STMT_LOOP && lane_stmt(lanes, stmt)->first_wait);
}

bool stmt_is_masked(const Lanes *lanes, const Stmt *stmt) {
  return lanes->is_ragged || lanes_wait(lanes, stmt, lanes->loop, NULL);
}

static bool widen(const Lanes *lanes, const Local *local, Shape shape) {
  LaneLocal *own = lane_local(lanes, local);
  Shape old = own->shape;
  bool is_same = old.form == shape.form && old.has_step == shape.has_step && old.step == shape.step;
  if (own->is_set && !is_same)
    shape = MAX(old.form, shape.form) <= FORM_LINEAR ? linear(false, 0) : either(old, shape);
  own->shape = as_type(lanes, local->variable.type, shape);
  bool was_set = own->is_set;
  own->is_set = true;
  return !was_set || own->shape.form != old.form || own->shape.has_step != old.has_step;
}

static bool wait_from(const Lanes *lanes, const Stmt *stmt, const Stmt *destination) {
  LaneStmt *own = lane_stmt(lanes, destination);
  int first = stmt->index;
  for (const Stmt *around = stmt; around != destination->parent; around = around->parent)
    first = around->kind == STMT_LOOP ? around->index : first;
  if (own->first_wait && own->first_wait <= first)
    return false;
  own->first_wait = first;
  return true;
}

static bool follow_assignment(const Lanes *lanes, const Stmt *stmt) {
  const Local *local = stmt_defined(stmt);
  Shape shape = stmt->kind == STMT_ALLOCATE                     ? UNIFORM
                : placement_of(lanes->sharing, stmt)->is_queued ? VARYING
                                                                : node_shape(lanes, stmt->value);
  bool blends = lane_stmt(lanes, stmt)->blends = lanes_wait(lanes, stmt, lanes->loop, local);
  if (blends)
    shape = either(shape, lane_local(lanes, local)->shape);
  return widen(lanes, local, shape);
}

static bool follow(const Lanes *lanes, const Stmt *stmt) {
  LaneStmt *own = lane_stmt(lanes, stmt);
  bool diverged = own->diverges;
  if (stmt_defined(stmt))
    return follow_assignment(lanes, stmt);
  if (stmt->kind == STMT_LEAVE)
    own->diverges |= lanes_wait(lanes, stmt, stmt->destination, NULL);
  else if (stmt->kind == STMT_IF || (stmt->kind == STMT_LOOP && stmt->value))
    own->diverges |= !node_is_uniform(lanes, stmt->value);
  if (own->diverges && stmt->kind != STMT_IF)
    return wait_from(lanes, stmt, stmt->kind == STMT_LOOP ? stmt : stmt->destination) || !diverged;
  return own->diverges != diverged;
}

void lanes_find_shapes(Lanes *lanes) {
  for_each (Local, local, lanes->body->locals) {
    LaneLocal *own = lane_local(lanes, local);
    own->shape = UNIFORM;
    if (own->is_counter)
      widen(lanes, local, linear(true, own->step));
    if (own->is_total)
      widen(lanes, local, VARYING);
  }
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for_each_within (stmt, lanes->body, lanes->loop)
      if (stmt_runs_in_lanes(lanes, stmt))
        has_changed |= follow(lanes, stmt);
  }
}
