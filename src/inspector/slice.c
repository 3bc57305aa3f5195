/* The inspector's tree: the part of an iteration that finds its addresses, with a call for each
   access. Where unknown data decides whether an access is made, it counts as made; but then nothing
   may be evaluated for it that could trap. */
#include "inspector/sweep.h"

typedef struct {
  Sweep *sweep;
  GPtrArray *statements;
  bool is_guarded; /* by unknown data */
  GPtrArray *safe; /* the loads that the guard itself has made */
} Slicer;

typedef enum { ONLY_READ, EVALUATED, WRITTEN } Role;

static void slice_statement(Slicer *slicer, const Node *node);
static void touch_value(Slicer *slicer, const Node *node, bool is_evaluated);

/* The user's nodes are shared with the slice, and keep their own parents. */
static Node *node_new(const Sweep *sweep, Node head, const Node *const *children, int count) {
  Node *node = arena_make(sweep->arena, Node);
  *node = head;
  node->child_count = count;
  node->children = arena_keep(sweep->arena, g_memdup2(children, count * sizeof(Node *)), g_free);
  return node;
}

#define NODE(sweep, its_kind, its_op, ...)                                                         \
  node_new(sweep, (Node){.kind = (its_kind), .op = (its_op)}, (const Node *[]){__VA_ARGS__},       \
           sizeof((const Node *[]){__VA_ARGS__}) / sizeof(Node *))

static Node *leaf(const Sweep *sweep, NodeKind kind, const char *text) {
  return node_new(sweep, (Node){.kind = kind, .text = text}, NULL, 0);
}

static Node *block_of(const Sweep *sweep, const GPtrArray *statements) {
  return node_new(sweep, (Node){.kind = NODE_BLOCK}, (const Node **)statements->pdata,
                  (int)statements->len);
}

static void put(Slicer *slicer, const Node *statement) {
  g_ptr_array_add(slicer->statements, (void *)statement);
}

static void put_unless(Slicer *slicer, const Node *test, const Node *statement) {
  put(slicer, NODE(slicer->sweep, NODE_IF, OP_NONE, NODE(slicer->sweep, NODE_UNARY, OP_NOT, test),
                   statement, NULL));
}

/* A call of one of the macros in runtime/inspector.h that note an access. */
static Node *notice(const Sweep *sweep, const char *macro, guint array, const Node *place) {
  Node *call = NODE(sweep, NODE_CALL, OP_NONE, sweep->levels,
                    leaf(sweep, NODE_LITERAL, TEXT(sweep, "%u", array)), place);
  call->function = arena_make(sweep->arena, Function);
  call->function->name = macro;
  return call;
}

static Slicer slicer_inside(const Slicer *slicer) {
  return (Slicer){slicer->sweep, arena_list(slicer->sweep->arena), false, slicer->safe};
}

static bool is_safe_load(const Slicer *slicer, const Node *place) {
  for_each (Node, load, slicer->safe)
    if (node_equal(load, place))
      return true;
  return place->kind == NODE_VARIABLE;
}

static void touch_address(Slicer *slicer, const Node *place, bool is_evaluated) {
  if (place->kind == NODE_VARIABLE && is_evaluated)
    g_hash_table_add(slicer->sweep->named, place->variable);
  for (int i = 0; i < place->child_count; i++)
    if (place->kind == NODE_MEMBER && is_place(place->children[0]))
      touch_address(slicer, place->children[0], is_evaluated);
    else
      touch_value(slicer, place->children[i], is_evaluated);
}

static void touch_place(Slicer *slicer, const Node *place, Role role) {
  Sweep *sweep = slicer->sweep;
  if (place->type->kind == TYPE_ARRAY || !is_shared_memory(sweep, place)) {
    if (role == EVALUATED && place->kind == NODE_VARIABLE && place->type->kind != TYPE_ARRAY)
      g_hash_table_add(sweep->needed, place->variable);
    else if (role == EVALUATED && place_whole(place)->kind == NODE_VARIABLE &&
             place_whole(place)->variable->is_register)
      sweep_refuse(sweep, place, "`%s` is part of a register variable");
    touch_address(slicer, place, role == EVALUATED);
    return;
  }
  guint index = sweep_array(sweep, place);
  SweptArray *array = sweep->arrays->pdata[index];
  bool is_unknown = address_is_unknown(sweep, place);
  touch_address(slicer, place, !is_unknown);
  if (is_unknown) {
    /* Any element of a declared table may be read. */
    const Node *whole = place_whole(place);
    if (array->is_written || whole->kind != NODE_VARIABLE || whole->type->bytes <= 0)
      sweep_refuse(sweep, place, "the address of `%s` depends on what the loop computes");
    else
      touch_address(slicer, place = whole, true);
  }
  if (role != EVALUATED) {
    const char *reading = array->is_written ? "LW_SWEEP_READS" : "LW_SWEEP_LOOKS";
    put(slicer, notice(sweep, role == WRITTEN ? "LW_SWEEP_WRITES" : reading, index, place));
  } else {
    if (slicer->is_guarded && !is_safe_load(slicer, place))
      sweep_refuse(sweep, place, "computed data decides whether `%s` is read");
    array->is_index = true;
    g_ptr_array_add(sweep->loads, (void *)place);
    put_unless(slicer, notice(sweep, "LW_SWEEP_FOLLOWS", index, place), sweep->abandon);
  }
  if (!slicer->is_guarded && !is_unknown)
    g_ptr_array_add(slicer->safe, (void *)place);
}

static GPtrArray *slice_apart(Slicer *slicer, const Node *node, bool is_evaluated) {
  Slicer inner = slicer_inside(slicer);
  guint safe = slicer->safe->len;
  if (node && node->parent->kind >= NODE_BLOCK)
    slice_statement(&inner, node);
  else if (node)
    touch_value(&inner, node, is_evaluated);
  g_ptr_array_set_size(slicer->safe, (int)MIN(safe, slicer->safe->len));
  return inner.statements;
}

static void slice_guarded(Slicer *slicer, const Node *node, bool is_statement) {
  Slicer guarded = *slicer;
  guarded.is_guarded = true;
  if (node && is_statement)
    slice_statement(&guarded, node);
  else if (node)
    touch_value(&guarded, node, false);
}

/* An `if`, `?:`, `&&` or `||`. Either branch may be NULL. */
static void slice_choice(Slicer *slicer, const Node *test, const Node *then, const Node *otherwise,
                         bool is_evaluated) {
  Sweep *sweep = slicer->sweep;
  bool is_statement = test->parent->kind == NODE_IF;
  if (slicer->is_guarded && is_evaluated) {
    sweep_refuse(sweep, test->parent, "computed data decides whether `%s` is evaluated");
  } else if (slicer->is_guarded || value_is_unknown(sweep, test)) {
    touch_value(slicer, test, false);
    slice_guarded(slicer, then, is_statement);
    slice_guarded(slicer, otherwise, is_statement);
  } else {
    const GPtrArray *yes = slice_apart(slicer, then, is_evaluated);
    const GPtrArray *no = slice_apart(slicer, otherwise, is_evaluated);
    touch_value(slicer, test, is_evaluated || yes->len || no->len);
    if (yes->len)
      put(slicer, NODE(sweep, NODE_IF, OP_NONE, test, block_of(sweep, yes),
                       no->len ? block_of(sweep, no) : NULL));
    else if (no->len)
      put_unless(slicer, test, block_of(sweep, no));
  }
}

/* Reports the reads in an expression. If `is_evaluated`, the inspector goes on to use its value. */
static void touch_value(Slicer *slicer, const Node *node, bool is_evaluated) {
  Node *const *child = node->children;
  if (is_evaluated && slicer->is_guarded &&
      (node->kind == NODE_CALL || node->op == OP_DIVIDE || node->op == OP_REMAINDER))
    sweep_refuse(slicer->sweep, node, "computed data decides whether `%s` is evaluated");
  if (is_place(node))
    touch_place(slicer, node, is_evaluated ? EVALUATED : ONLY_READ);
  else if (node->kind == NODE_ADDRESS && is_place(child[0]))
    touch_address(slicer, child[0], is_evaluated);
  else if (node->kind == NODE_CONDITIONAL)
    slice_choice(slicer, child[0], child[1], child[2], is_evaluated);
  else if (node->kind == NODE_BINARY && (node->op == OP_AND || node->op == OP_OR))
    slice_choice(slicer, child[0], node->op == OP_AND ? child[1] : NULL,
                 node->op == OP_OR ? child[1] : NULL, is_evaluated);
  else
    for (int i = 0; i < node->child_count; i++)
      touch_value(slicer, child[i], is_evaluated);
}

static void slice_change(Slicer *slicer, const Node *node) {
  Sweep *sweep = slicer->sweep;
  const Variable *variable = node_defined_variable(node);
  const Node *value = node->kind == NODE_INCREMENT ? NULL : node->children[node->child_count - 1];
  bool is_needed = variable && g_hash_table_contains(sweep->needed, variable);
  if (value)
    touch_value(slicer, value, is_needed);
  if (node->kind != NODE_DECLARATION)
    touch_place(slicer, node->children[0], WRITTEN);
  if (is_needed && node->kind == NODE_DECLARATION && !value)
    put(slicer, node_new(sweep, *node, (const Node *[]){leaf(sweep, NODE_LITERAL, "0")}, 1));
  else if (is_needed)
    put(slicer, node);
}

/* The step as one expression; or NULL. */
static const Node *slice_step(Slicer *slicer, const Node *step) {
  const Node *joined = NULL;
  const GPtrArray *parts = slice_apart(slicer, step, false);
  for_each (Node, part, parts)
    if (node_is_statement(part))
      sweep_refuse(slicer->sweep, step, "the step `%s` reads an index");
    else
      joined = joined ? NODE(slicer->sweep, NODE_BINARY, OP_COMMA, joined, part) : part;
  return joined;
}

/* In a block of their own, if they declare anything. */
static void put_all(Slicer *slicer, GPtrArray *statements) {
  for_each (Node, statement, statements)
    if (statement->kind == NODE_DECLARATION) {
      put(slicer, block_of(slicer->sweep, statements));
      return;
    }
  g_ptr_array_extend(slicer->statements, statements, NULL, NULL);
}

/* A condition that reads memory moves into the body, after its notices. */
static void slice_loop(Slicer *slicer, const Node *loop) {
  Sweep *sweep = slicer->sweep;
  const Node *test = loop->children[LOOP_CONDITION];
  const Node *step = slice_step(slicer, loop->children[LOOP_STEP]);
  GPtrArray *whole = slice_apart(slicer, loop->children[LOOP_INIT], false);
  GPtrArray *body = slice_apart(slicer, loop->children[LOOP_BODY], false);
  Slicer looking = slicer_inside(slicer), pass = slicer_inside(slicer);
  if (test)
    touch_value(&looking, test, false);
  if (step || body->len || looking.statements->len) {
    if (test)
      touch_value(&pass, test, true);
    bool moves_test = pass.statements->len;
    if (moves_test)
      put_unless(&pass, test, leaf(sweep, NODE_BREAK, NULL));
    g_ptr_array_extend(pass.statements, body, NULL, NULL);
    g_ptr_array_add(whole, NODE(sweep, NODE_LOOP, OP_NONE, NULL, moves_test ? NULL : test, step,
                                block_of(sweep, pass.statements)));
  }
  put_all(slicer, whole);
}

static void slice_block(Slicer *slicer, const Node *block) {
  Slicer inner = slicer_inside(slicer);
  inner.is_guarded = slicer->is_guarded;
  for (int i = 0; i < block->child_count; i++)
    slice_statement(&inner, block->children[i]);
  put_all(slicer, inner.statements);
}

static void slice_statement(Slicer *slicer, const Node *node) {
  Node *const *child = node->children;
  if (!slicer->is_guarded)
    g_ptr_array_set_size(slicer->safe, 0);
  if (node->kind == NODE_BLOCK) {
    slice_block(slicer, node);
  } else if (node->kind == NODE_IF) {
    slice_choice(slicer, child[0], child[1], child[2], false);
  } else if (node_is_loop(node) &&
             (slicer->is_guarded || g_hash_table_contains(slicer->sweep->unknown, node))) {
    for (int i = 0; i < node->child_count; i++)
      slice_guarded(slicer, child[i], true);
  } else if (node->kind == NODE_LOOP) {
    slice_loop(slicer, node);
  } else if (node->kind == NODE_BREAK || node->kind == NODE_CONTINUE) {
    if (!slicer->is_guarded)
      put(slicer, node);
  } else if (node->kind == NODE_DECLARATIONS ||
             (node->kind == NODE_BINARY && node->op == OP_COMMA)) {
    for (int i = 0; i < node->child_count; i++)
      slice_statement(slicer, child[i]);
  } else if (node->kind == NODE_ASSIGN || node->kind == NODE_INCREMENT ||
             node->kind == NODE_DECLARATION) {
    slice_change(slicer, node);
  } else {
    touch_value(slicer, node, false);
  }
}

/* A statement is kept if it sets a needed variable, which may make others needed. */
void sweep_slice(Sweep *sweep) {
  Slicer slicer = {sweep, arena_list(sweep->arena), false, arena_list(sweep->arena)};
  sweep->levels = leaf(sweep, NODE_LITERAL, NULL);
  sweep->abandon = leaf(sweep, NODE_GOTO, NULL);
  for (guint needed = G_MAXUINT; needed != g_hash_table_size(sweep->needed);) {
    needed = g_hash_table_size(sweep->needed);
    g_ptr_array_set_size(slicer.statements, 0);
    g_ptr_array_set_size(sweep->loads, 0);
    const Node *bounds[] = {sweep->headers[0].start, sweep->headers[0].bound,
                            sweep->headers[1].start, sweep->headers[1].bound};
    for (gsize i = 0; i < G_N_ELEMENTS(bounds) && bounds[i]; i++)
      if (value_is_unknown(sweep, bounds[i]))
        sweep_refuse(sweep, bounds[i], "its bound `%s` depends on what the loop computes");
      else
        touch_value(&slicer, bounds[i], true);
    slice_statement(&slicer, sweep->body);
  }
  if (sweep->arrays->len > MAX_SWEPT_ARRAYS)
    sweep_refuse(sweep, sweep->loop, "it touches more than 32 arrays");
  sweep->slice = block_of(sweep, slicer.statements);
}
