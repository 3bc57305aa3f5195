/* The loops of a nest that is to be traced, their counters, and the roles of its variables. */
#include "trace/nest.h"

#include "support/intern.h"

const Node *loop_body(const Node *loop) {
  return loop->children[loop->kind == NODE_DO ? 0 : LOOP_BODY];
}

const Node *loop_condition(const Node *loop) {
  return loop->children[loop->kind == NODE_DO ? 1 : LOOP_CONDITION];
}

typedef struct {
  NodeTest *matches;
  const void *data;
} LoopTest;

static bool is_matching_loop(const Node *node, const void *data) {
  const LoopTest *test = data;
  return node_repeats(node) && test->matches(node, test->data);
}

const Node *source_find_loop(const Source *source, NodeTest *matches, const void *data,
                             const Function **function) {
  for_each (Function, candidate, source->functions) {
    const Node *loop = node_find(candidate->body, is_matching_loop, &(LoopTest){matches, data});
    *function = candidate;
    if (loop)
      return loop;
  }
  return NULL;
}

bool node_changes(const Node *node, const void *variable) {
  if (node->kind != NODE_ASSIGN && node->kind != NODE_INCREMENT)
    return node_defines(node, variable);
  do
    node = node->children[0];
  while (node->child_count > 0 && node->type->kind != TYPE_ARRAY &&
         (node->kind == NODE_MEMBER || node->kind == NODE_OPAQUE ||
          (node->kind == NODE_INDEX && !type_is_indexable(node->children[0]->type))));
  return node->kind == NODE_VARIABLE && node->variable == variable;
}

/* A change to a variable in a loop, other than by its start and by one statement. */
typedef struct {
  const Node *loop, *step;
  const Variable *variable;
} Stepping;

static bool changes_otherwise(const Node *node, const void *data) {
  const Stepping *stepping = data;
  const Node *loop = stepping->loop, *start = loop->kind == NODE_LOOP ? loop->children[0] : NULL;
  return node != stepping->step && node_changes(node, stepping->variable) &&
         !(start && node_is_within(node, start));
}

static bool varies(const Node *node, const void *data) {
  const Stepping *stepping = data;
  if (node->kind == NODE_VARIABLE)
    return node->variable != stepping->variable &&
           node_find(stepping->loop, changes_otherwise,
                     &(Stepping){stepping->loop, NULL, node->variable});
  return node->kind == NODE_INDEX || node->kind == NODE_DEREFERENCE || node->kind == NODE_CALL ||
         node->kind == NODE_OPAQUE || node->kind == NODE_ASSIGN || node->kind == NODE_INCREMENT;
}

int step_direction(const Node *step) {
  Operator op = step->op;
  const Node *amount = step->kind == NODE_ASSIGN ? step->children[1] : NULL;
  if (amount && op == OP_NONE) {
    const Node *sum = node_without_implicit_casts(amount);
    if (sum->kind != NODE_BINARY ||
        !node_equal(node_without_implicit_casts(sum->children[0]), step->children[0]))
      return 0;
    op = sum->op;
    amount = sum->children[1];
  }
  int sign = amount && node_without_implicit_casts(amount)->op == OP_MINUS ? -1 : 1;
  return op == OP_ADD ? sign : op == OP_SUBTRACT ? -sign : 0;
}

/* Unless it is set just before an inner loop, a variable carries its value from one execution of
   that loop to the next. */
static bool starts_afresh(const Node *loop, const Variable *variable) {
  const Node *start = loop->kind == NODE_LOOP ? loop->children[LOOP_INIT] : NULL;
  const Node *setting = node_find(start, node_defines, variable);
  for (int i = loop->position - 1; !setting && loop->parent->kind == NODE_BLOCK && i >= 0; i--) {
    const Node *before = loop->parent->children[i];
    setting = node_find(before, node_defines, variable);
    if (setting && setting != before && before->kind != NODE_DECLARATIONS)
      return false;
  }
  return setting && (setting->kind == NODE_DECLARATION ||
                     (setting->kind == NODE_ASSIGN && setting->op == OP_NONE &&
                      !node_find(setting->children[1], node_is_variable, variable)));
}

static void add_inductions(NestLoop *loop, TraceLoop *shape, const Node *step, bool is_inner) {
  if (step->kind == NODE_BINARY && step->op == OP_COMMA) {
    add_inductions(loop, shape, step->children[0], is_inner);
    add_inductions(loop, shape, step->children[1], is_inner);
    return;
  }
  Variable *variable = node_defined_variable(step);
  const Stepping stepping = {loop->node, step, variable};
  if (!variable || (variable->type->kind != TYPE_INTEGER && variable->type->kind != TYPE_POINTER) ||
      node_find(loop->node, changes_otherwise, &stepping) ||
      (step->kind == NODE_ASSIGN && node_find(step->children[1], varies, &stepping)) ||
      (is_inner && !starts_afresh(loop->node, variable)))
    return;
  /* A statement of the body that the condition does not look at is part of the computation. */
  bool is_tested = node_find(loop_condition(loop->node), node_is_variable, variable);
  if (step->parent->kind == NODE_BLOCK && !is_tested)
    return;
  g_ptr_array_add(loop->inductions, variable);
  if (shape->name && !is_tested)
    return;
  int direction = variable->type->kind == TYPE_INTEGER ? step_direction(step) : 0;
  if (loop->counter && node_find(loop_condition(loop->node), node_is_variable, loop->counter))
    return;
  shape->name = variable->name;
  shape->direction = direction ? direction : 1;
  loop->counter = direction ? variable : NULL;
}

static const Node *step_of(const Node *loop) {
  const Node *body = loop_body(loop);
  if (loop->kind == NODE_LOOP && loop->children[LOOP_STEP])
    return loop->children[LOOP_STEP];
  return body->kind == NODE_BLOCK && body->child_count ? body->children[body->child_count - 1]
                                                       : NULL;
}

static bool is_any(const Node *node G_GNUC_UNUSED, const void *data G_GNUC_UNUSED) { return true; }

static bool is_last_loop(const Node *node) {
  for (; node->parent && !node_repeats(node->parent); node = node->parent)
    for (int i = node->position + 1;
         node->parent->kind == NODE_BLOCK && i < node->parent->child_count; i++)
      if (node_find(node->parent->children[i], is_matching_loop, &(LoopTest){is_any, NULL}))
        return false;
  return true;
}

static void add_loops(Nest *nest, const Node *node, int parent, int depth) {
  if (!node || !node_is_statement(node) || depth == 0)
    return;
  if (!node_repeats(node)) {
    for (int i = 0; i < node->child_count; i++)
      add_loops(nest, node->children[i], parent, depth);
    return;
  }
  NestLoop *loop = arena_make(nest->arena, NestLoop);
  *loop = (NestLoop){node, NULL, arena_list(nest->arena), arena_list(nest->arena),
                     node == nest->root || is_last_loop(node)};
  TraceLoop shape = {.parent = parent, .direction = 1};
  if (step_of(node))
    add_inductions(loop, &shape, step_of(node), node != nest->root);
  if (!shape.name)
    shape.name =
        intern(arena_printf(nest->arena, "loop%u", nest->loops->len + 1 - nest->root_index));
  g_ptr_array_add(nest->loops, loop);
  g_array_append_val(nest->shape, shape);
  add_loops(nest, loop_body(node), (int)nest->loops->len - 1, depth - 1);
}

Nest *nest_new(const Function *function, const Node *root, int depth, bool joins_executions) {
  Arena *arena = arena_new();
  Nest *nest = arena_make(arena, Nest);
  *nest = (Nest){arena,
                 root,
                 function,
                 arena_list(arena),
                 arena_keep(arena, g_array_new(FALSE, FALSE, sizeof(TraceLoop)),
                            (GDestroyNotify)g_array_unref),
                 joins_executions};
  if (joins_executions) {
    NestLoop *loop = arena_make(arena, NestLoop);
    *loop = (NestLoop){.inductions = arena_list(arena), .closed_forms = arena_list(arena)};
    TraceLoop shape = {.name = intern("execution"), .parent = -1, .direction = 1};
    g_ptr_array_add(nest->loops, loop);
    g_array_append_val(nest->shape, shape);
  }
  add_loops(nest, root, nest->root_index - 1, MIN(depth, TRACE_MAX_DEPTH - nest->root_index));
  nest_find_closed_forms(nest);
  return nest;
}

void nest_free(Nest *nest) { arena_free(nest->arena); }

int nest_loop_index(const Nest *nest, const Node *node) {
  for_each (NestLoop, loop, nest->loops)
    if (loop->node == node)
      return (int)loop_index;
  return -1;
}

static bool is_counting(const Nest *nest, const Node *mention) {
  for_each (NestLoop, loop, nest->loops)
    if (g_ptr_array_find(loop->inductions, mention->variable, NULL) &&
        node_is_within(mention, loop->node))
      return true;
  return false;
}

typedef struct {
  const Nest *nest;
  const Variable *variable;
} Mentions;

static bool reads_uncounted(const Node *node, const void *data) {
  const Mentions *mentions = data;
  bool is_set = node->parent && node->parent->kind == NODE_ASSIGN && node->parent->op == OP_NONE &&
                node->position == 0;
  return node_is_variable(node, mentions->variable) && !is_set &&
         !is_counting(mentions->nest, node);
}

static bool lives_in_one_iteration(const Nest *nest, const Variable *variable) {
  for_each (NestLoop, loop, nest->loops) {
    const Node *body = loop->node ? loop_body(loop->node) : NULL;
    bool is_innermost =
        loop_index + 1 == nest->loops->len ||
        g_array_index(nest->shape, TraceLoop, loop_index + 1).parent != (int)loop_index;
    if (body && is_innermost && variable->offset >= body->start && variable->offset < body->end)
      return true;
  }
  return false;
}

static bool is_closed_form_of_root(const Nest *nest, const Variable *variable) {
  const NestLoop *root = nest->loops->pdata[nest->root_index];
  return g_ptr_array_find(root->closed_forms, variable, NULL);
}

Use variable_use(const Nest *nest, const Variable *variable, const Node *mention) {
  const Type *type = variable->type;
  bool is_scalar = type->kind != TYPE_ARRAY && type->kind != TYPE_RECORD;
  bool is_automatic = variable->storage < STORAGE_STATIC;
  if ((nest && is_counting(nest, mention)) || (!is_automatic && is_scalar && type->is_const) ||
      (variable->is_register && !is_scalar))
    return USE_IGNORED;
  if (!is_automatic || variable->is_address_taken || !is_scalar)
    return USE_MEMORY;
  if (!nest || lives_in_one_iteration(nest, variable) || is_closed_form_of_root(nest, variable) ||
      !node_find(nest->root, node_changes, variable))
    return USE_IGNORED;
  const Mentions mentions = {nest, variable};
  return node_find(nest->root, reads_uncounted, &mentions) ? USE_TEMPORARY : USE_IGNORED;
}
