/* Lowers statements. Every jump becomes one to the end of a loop or block. */
#include "body/lowering.h"

enum { MAX_NODES = 30000, MAX_UNROLLED = 4 };

bool is_over_budget(Lowering *lowering, const Node *node) {
  if (++lowering->work > MAX_NODES)
    body_obstruct(lowering->body, node, "it is too long, with its helpers");
  return lowering->body->obstacle;
}

Stmt *emit(Lowering *lowering, StmtKind kind) {
  Stmt *stmt = stmt_new(lowering->body, kind, lowering->origin);
  g_ptr_array_add(lowering->list, stmt);
  return stmt;
}

static void lower_into(Lowering *lowering, GPtrArray *list, const Node *node) {
  GPtrArray *outer = lowering->list;
  lowering->list = list;
  lower_statement(lowering, node);
  lowering->list = outer;
}

static bool ends_the_loop(const Lowering *lowering, const Node *node) {
  if (node->kind == NODE_BLOCK)
    return node->child_count && ends_the_loop(lowering, node->children[node->child_count - 1]);
  const Frame *frame = lowering->frame;
  return never_returns(node) ||
         (!frame->caller && (node->kind == NODE_RETURN || node->kind == NODE_GOTO ||
                             (node->kind == NODE_BREAK && !frame->breaks_to)));
}

static bool is_jump(const Node *node, const void *data G_GNUC_UNUSED) {
  return node->kind == NODE_CONTINUE || node->kind == NODE_BREAK;
}

static bool may_go_on(const Node *node, const void *data) {
  const Frame *frame = data;
  return node->kind == NODE_CONTINUE || (node->kind == NODE_BREAK && frame->breaks_to) ||
         (frame->caller && (node->kind == NODE_RETURN || node->kind == NODE_GOTO));
}

Checkpoint checkpoint(const Lowering *lowering) {
  const Body *body = lowering->body;
  return (Checkpoint){lowering->operands->len, body->callees->len, body->guards->len};
}

void roll_back(Lowering *lowering, Checkpoint start) {
  Body *body = lowering->body;
  body->obstacle = NULL;
  g_ptr_array_set_size(lowering->operands, (int)start.operands);
  g_ptr_array_set_size(body->callees, (int)start.callees);
  g_ptr_array_set_size(body->guards, (int)start.guards);
}

/* Returns whether it has become a bail-out. */
static bool lower_branch(Lowering *lowering, GPtrArray *list, const Node *node, bool may_bail) {
  Body *body = lowering->body;
  if (!node || body->obstacle)
    return false;
  Checkpoint start = checkpoint(lowering);
  bool ends =
      may_bail && ends_the_loop(lowering, node) && !node_find(node, may_go_on, lowering->frame);
  if (!ends)
    lower_into(lowering, list, node);
  if (!ends && (!body->obstacle || !may_bail || lowering->work > MAX_NODES))
    return false;
  roll_back(lowering, start);
  g_ptr_array_set_size(list, 0);
  Stmt *bail = stmt_new(body, STMT_BAIL, node);
  bail->resumes = !ends;
  g_ptr_array_add(list, bail);
  g_ptr_array_add(lowering->bailed, (void *)(ends ? node : NULL));
  return true;
}

static bool leaves_statement(const Node *node, const void *data G_GNUC_UNUSED) {
  return is_jump(node, NULL) || node->kind == NODE_RETURN || node->kind == NODE_GOTO;
}

/* Whether the program surely ends after this part of a block and those that follow it at once, as
   when they print a message. */
static bool leads_to_exit(const Node *block, int position, const Node *part) {
  if (node_find(part, leaves_statement, NULL))
    return false;
  if (part->kind == NODE_BLOCK)
    return part->child_count && leads_to_exit(part, 0, part->children[0]);
  return never_returns(part) || (!node_is_statement(part) && position + 1 < block->child_count &&
                                 leads_to_exit(block, position + 1, block->children[position + 1]));
}

static void bail_at(Lowering *lowering, const Node *node) {
  g_ptr_array_add(lowering->list, stmt_new(lowering->body, STMT_BAIL, node));
  g_ptr_array_add(lowering->bailed, (void *)node);
}

/* A helper may end by giving up, after it has had its chances to return. */
static void lower_block(Lowering *lowering, const Node *block) {
  bool may_have_left = false;
  for (int i = 0; i < block->child_count; i++) {
    const Node *part = block->children[i];
    if (may_have_left && leads_to_exit(block, i, part))
      bail_at(lowering, part);
    else
      lower_statement(lowering, part);
    may_have_left |= lowering->frame->caller && node_find(part, leaves_statement, NULL);
  }
}

static void lower_if(Lowering *lowering, const Node *node) {
  Node *condition = lower_value(lowering, node->children[0]);
  gint64 value;
  if (node_integer(condition, &value)) {
    lower_statement(lowering, node->children[value ? 1 : 2]);
    return;
  }
  Stmt *stmt = emit(lowering, STMT_IF);
  stmt->value = condition;
  bool has_bailed = lower_branch(lowering, stmt->body, node->children[1], true);
  lower_branch(lowering, stmt->other, node->children[2], !has_bailed);
}

static void leave_unless(Lowering *lowering, Stmt *loop, Node *condition) {
  Stmt *test = emit(lowering, STMT_IF), *leave = stmt_new(lowering->body, STMT_LEAVE, test->origin);
  test->value = make_not(lowering->body, condition);
  leave->destination = loop;
  g_ptr_array_add(test->body, leave);
}

static void lower_iteration(Lowering *lowering, Stmt *loop, const Node *node) {
  Frame *frame = lowering->frame, outer = *frame;
  Stmt *block = emit(lowering, STMT_BLOCK);
  frame->breaks_to = loop == lowering->body->loop ? NULL : loop;
  frame->continues_to = block;
  const Stmt *scope = lowering->scope;
  lowering->scope = loop->kind == STMT_LOOP ? loop : scope;
  lower_into(lowering, block->body, node);
  lowering->scope = scope;
  frame->breaks_to = outer.breaks_to;
  frame->continues_to = outer.continues_to;
}

static bool prevents_unrolling(const Node *node, const void *counter) {
  return node_is_loop(node) || is_jump(node, NULL) || node->kind == NODE_CALL || node->targets ||
         node_defined_variable(node) == counter || node->kind == NODE_ADDRESS;
}

/* A loop over the components of a vector is written out, so that they can become scalars. */
static bool unroll(Lowering *lowering, const Node *node, Node *condition) {
  const Node *step = node->children[LOOP_STEP], *inside = node->children[LOOP_BODY];
  GPtrArray *list = lowering->list;
  const Stmt *start = list->len ? list->pdata[list->len - 1] : NULL;
  gint64 first, end;
  if (!step || step->kind != NODE_INCREMENT || step->op != OP_ADD || !node_defined_variable(step) ||
      node_defined_variable(step)->is_address_taken || !start || start->kind != STMT_ASSIGN ||
      condition->op != OP_LESS || !node_local(start->target) ||
      node_local(start->target) != node_local(condition->children[0]) ||
      node_local(start->target) != node_local(lower_variable(lowering, step->children[0])) ||
      !node_integer(start->value, &first) || !node_integer(condition->children[1], &end) ||
      first < 0 || end > MAX_UNROLLED || end < 0 ||
      node_find(inside, prevents_unrolling, node_defined_variable(step)))
    return false;
  for (; first < end; first++) {
    lower_statement(lowering, inside);
    store(lowering, start->target, make_integer(lowering->body, start->target->type, first + 1));
  }
  return true;
}

static bool is_break(const Node *node, const void *data G_GNUC_UNUSED) {
  return node->kind == NODE_BREAK;
}

/* The `n--` of `while (n--)` or `n-- > 0`, if it can wait until the test has been made. */
static const Node *step_in_condition(const Node *loop) {
  const Node *test = loop->children[LOOP_CONDITION], *bound = NULL;
  if (test && test->kind == NODE_BINARY && operator_compares(test->op)) {
    bound = test->children[1];
    test = test->children[0];
  }
  const Node *step = test ? node_without_implicit_casts(test) : NULL;
  const Variable *counter =
      step && step->kind == NODE_INCREMENT ? node_defined_variable(step) : NULL;
  return counter && counter->storage < STORAGE_STATIC && !counter->is_address_taken &&
                 (counter->type->kind == TYPE_INTEGER || counter->type->kind == TYPE_POINTER) &&
                 !(bound &&
                   (node_has_side_effects(bound) || node_find(bound, node_is_variable, counter))) &&
                 !node_find(loop->children[LOOP_BODY], is_break, NULL)
             ? step
             : NULL;
}

static void lower_loop(Lowering *lowering, const Node *node, Stmt *loop) {
  GPtrArray *outer = lowering->list;
  const Node *test = node->children[LOOP_CONDITION];
  const Node *step = loop == lowering->body->loop ? NULL : step_in_condition(node);
  lowering->list = loop->body;
  lowering->is_in_condition = true;
  lowering->postponed = step;
  loop->value = test ? lower_value(lowering, test) : NULL;
  lowering->postponed = NULL;
  lowering->is_in_condition = false;
  if (loop->body->len)
    leave_unless(lowering, loop, g_steal_pointer(&loop->value));
  lowering->list = outer;
  if (loop->value && !step && loop != lowering->body->loop && unroll(lowering, node, loop->value))
    return;
  g_ptr_array_add(outer, loop);
  lowering->list = loop->body;
  if (step)
    lower_effects(lowering, step);
  lower_iteration(lowering, loop, node->children[LOOP_BODY]);
  lower_into(lowering, loop->other, node->children[LOOP_STEP]);
  lowering->list = outer;
  if (step)
    lower_effects(lowering, step);
}

static void lower_do(Lowering *lowering, const Node *node) {
  GPtrArray *outer = lowering->list;
  Stmt *loop = emit(lowering, node_repeats(node) ? STMT_LOOP : STMT_BLOCK);
  lowering->list = loop->body;
  lower_iteration(lowering, loop, node->children[0]);
  if (node_repeats(node))
    leave_unless(lowering, loop, lower_value(lowering, node->children[1]));
  lowering->list = outer;
}

static bool is_buried_case(const Node *node, const void *choice) {
  bool is_buried = false;
  const Node *around = node;
  for (; node->kind == NODE_CASE && around->kind != NODE_SWITCH; around = around->parent)
    is_buried |= around->kind != NODE_CASE && around->parent->kind != NODE_SWITCH;
  return is_buried && around == choice;
}

/* Each case starts where one more block round the dispatch ends. */
static void lower_switch(Lowering *lowering, const Node *node) {
  Body *body = lowering->body;
  Node *value = lower_value(lowering, node->children[0]);
  value = temporary(lowering, "choice", value->type, value);
  const Node *cases = node->children[1];
  if (cases->kind != NODE_BLOCK || !cases->child_count || cases->children[0]->kind != NODE_CASE) {
    body_obstruct(body, node, "its `switch` does not start with a case");
    return;
  }
  if (node_find(cases, is_buried_case, node)) {
    body_obstruct(body, node, "a case of its `switch` lies inside another statement");
    return;
  }
  GPtrArray *outer = lowering->list, *dispatch = arena_list(body->arena);
  Stmt *whole = emit(lowering, STMT_BLOCK), *breaks_to = lowering->frame->breaks_to;
  Stmt *otherwise = stmt_new(body, STMT_LEAVE, node);
  lowering->frame->breaks_to = otherwise->destination = whole;
  lowering->list = dispatch;
  for (int i = 0; i < cases->child_count; i++) {
    const Node *part = cases->children[i];
    for (; part->kind == NODE_CASE; part = part->children[1]) {
      Stmt *block = stmt_new(body, STMT_BLOCK, part), *leave = otherwise;
      block->body = lowering->list;
      lowering->list = dispatch;
      if (part->children[0]) {
        Node *label = make_cast(body, value->type, lower_value(lowering, part->children[0]));
        Stmt *test = emit(lowering, STMT_IF);
        test->value = make_binary(body, OP_EQUAL, integer_type(4, true), value, label);
        g_ptr_array_add(test->body, leave = stmt_new(body, STMT_LEAVE, part));
      }
      leave->destination = block;
      lowering->list = arena_list(body->arena);
      g_ptr_array_add(lowering->list, block);
    }
    if (leads_to_exit(cases, i, part))
      bail_at(lowering, part);
    else
      lower_statement(lowering, part);
  }
  g_ptr_array_add(dispatch, otherwise);
  whole->body = lowering->list;
  lowering->list = outer;
  lowering->frame->breaks_to = breaks_to;
}

static void lower_jump(Lowering *lowering, const Node *node) {
  const Frame *frame = lowering->frame;
  Stmt *destination = node->kind == NODE_BREAK      ? frame->breaks_to
                      : node->kind == NODE_CONTINUE ? frame->continues_to
                                                    : frame->returns_to;
  if (!destination) {
    body_obstruct(lowering->body, node, "it always ends in its first iteration");
    return;
  }
  const Node *value = node->kind == NODE_RETURN ? node->children[0] : NULL;
  if (value && frame->result)
    store(lowering, frame->result, lower_value(lowering, value));
  else if (value)
    lower_effects(lowering, value);
  emit(lowering, STMT_LEAVE)->destination = destination;
}

void lower_statement(Lowering *lowering, const Node *node) {
  if (!node || is_over_budget(lowering, node))
    return;
  const Node *outer = lowering->origin;
  lowering->origin = node;
  if (node->parent && node->parent->kind == NODE_BLOCK &&
      source_pragma_before(lowering->body->source, node) >= PRAGMA_OTHER)
    body_obstruct(lowering->body, node, "a pragma is inside it");
  switch (node->kind) {
  case NODE_BLOCK:
  case NODE_DECLARATIONS:
    lower_block(lowering, node);
    break;
  case NODE_DECLARATION:
    lower_declaration(lowering, node);
    break;
  case NODE_IF:
    lower_if(lowering, node);
    break;
  case NODE_LOOP:
    if (source_pragma_before(lowering->body->source, node) >= PRAGMA_OTHER)
      body_obstruct(lowering->body, node, "a pragma is inside it");
    lower_statement(lowering, node->children[LOOP_INIT]);
    lower_loop(lowering, node, stmt_new(lowering->body, STMT_LOOP, node));
    break;
  case NODE_DO:
    lower_do(lowering, node);
    break;
  case NODE_SWITCH:
    lower_switch(lowering, node);
    break;
  case NODE_BREAK:
  case NODE_CONTINUE:
  case NODE_RETURN:
    lower_jump(lowering, node);
    break;
  case NODE_CASE:
  case NODE_GOTO:
  case NODE_LABEL:
    body_obstruct(lowering->body, node, "it has a `goto` or a label");
    break;
  case NODE_EMPTY:
    break;
  default:
    lower_effects(lowering, node);
  }
  lowering->origin = outer;
}

/* A jump to one of these could come from outside the loop. */
static bool is_entry(const Node *node, const void *loop) {
  if (node->kind != NODE_CASE)
    return node->kind == NODE_LABEL;
  while (node != loop && node->kind != NODE_SWITCH)
    node = node->parent;
  return node == loop;
}

GPtrArray *body_lower(Body *body) {
  Arena *arena = body->arena;
  const Node *node = body->origin;
  Frame frame = {.function = node_function(node), .bindings = arena_table(arena)};
  Lowering lowering = {.body = body,
                       .frame = &frame,
                       .list = arena_list(arena),
                       .origin = node,
                       .operands = arena_list(arena),
                       .bailed = arena_list(arena),
                       .tables = arena_table(arena),
                       .redeclarations = arena_table(arena)};
  if (node->kind != NODE_LOOP || node_find(node, is_entry, node)) {
    body_obstruct(body, node, node->kind == NODE_LOOP ? "it has a label" : "it is a `do` loop");
    return lowering.operands;
  }
  if (body->source->dialect.foreign_flag)
    body_obstruct(body, node, "%s changes the meaning of C", body->source->dialect.foreign_flag);
  lower_loop(&lowering, node, body->loop = stmt_new(body, STMT_LOOP, node));
  if (!body->loop->value)
    body_obstruct(body, node, "its condition does not count its iterations");
  find_live_variables(&lowering);
  return lowering.operands;
}
