/* Turns an inlined function that calls itself into a loop with a stack of its own:

     for (depth = site = 0;; site = sites[--depth]) { the function; if (!depth) break; }

   A call pushes what it needs later, sets the parameters and starts the loop again. After a return,
   `site` is that call's number, and all that comes before the call is skipped. */
#include "body/lowering.h"

enum { DEEPEST = 64 };

/* A loop of the function, and its position in the text. */
typedef struct Around {
  const Stmt *loop;
  int position;
  const struct Around *outer;
} Around;

struct CallSite {
  Stmt *stmt;
  GPtrArray *arguments; /* Node: NULL where the parameter is passed on as it is */
  Node *result;
  int position;
  const Around *around;
};

/* The positions in the function's text between which a Local is named. */
typedef struct {
  int first, last;
  int addresses; /* that are taken of it or its parts, as of an array with a varying subscript */
  Node *levels;  /* its array, with an element for each level */
} Mentions;

typedef struct {
  Lowering *lowering;
  Body *body;
  Frame *frame;
  Recursion *recursion;
  GPtrArray *sites; /* those that no bail-out has replaced, in the order of the text */
  Mentions *mentions;
  int position;
  Node *depth, *site, *sites_stack;
  Stmt *level; /* the block that one pass through the function leaves to go deeper */
} Unwinder;

static Node *number(Body *body, long value) {
  return make_integer(body, integer_type(4, true), value);
}

static Node *integers(Body *body, Operator op, Node *a, long b) {
  return make_binary(body, op, a->type, a, number(body, b));
}

Node *lower_recursive_call(Lowering *lowering, const Frame *callee, Node **arguments) {
  Body *body = lowering->body;
  const Function *function = callee->function;
  CallSite *site = arena_make(body->arena, CallSite);
  site->arguments = arena_list(body->arena);
  for_each (Variable, parameter, function->parameters) {
    Node *value = arguments[parameter_index];
    const Lowered *binding = g_hash_table_lookup(callee->bindings, parameter);
    if (!binding || binding->row_sizes->len)
      return refuse(lowering, lowering->origin, "`%s` is recursive, with rows of varying length",
                    function->name);
    bool is_passed_on = type_is_scalar(parameter->type) && !parameter->is_assigned &&
                        !parameter->is_address_taken && node_equal(value, binding->node);
    g_ptr_array_add(site->arguments,
                    is_passed_on ? NULL
                                 : temporary(lowering, parameter->name, parameter->type, value));
  }
  if (callee->result)
    site->result = temporary(lowering, function->name, function->result, NULL);
  site->stmt = emit(lowering, STMT_BLOCK);
  g_ptr_array_add(callee->call_sites, site);
  lowering->recursive_calls++;
  return site->result;
}

static Mentions *mentions_of(const Unwinder *unwinder, const Local *local) {
  const Recursion *recursion = unwinder->recursion;
  return local && recursion_owns(recursion, local) && !local->table && !local->argument
             ? &unwinder->mentions[local->index - recursion->first_local]
             : NULL;
}

static bool note_mention(const Node *node, const void *data) {
  const Unwinder *unwinder = data;
  Mentions *mentions = mentions_of(unwinder, node_local(node));
  if (mentions) {
    mentions->first = mentions->first ? mentions->first : unwinder->position;
    mentions->last = unwinder->position;
  }
  gint64 index;
  bool is_part = node->kind == NODE_INDEX && node_integer(node->children[1], &index) &&
                 index >= 0 && index < node->children[0]->type->length;
  mentions = mentions_of(
      unwinder, node_local(node_root(node->kind == NODE_ADDRESS ? node->children[0] : node)));
  if (mentions)
    mentions->addresses += (node->kind == NODE_ADDRESS || node->type->kind == TYPE_ARRAY) - is_part;
  return false;
}

static CallSite *site_at(const GPtrArray *sites, const Stmt *stmt) {
  for_each (CallSite, site, sites)
    if (site->stmt == stmt)
      return site;
  return NULL;
}

/* A call names its result, and the parameters that it passes on. */
static void note_site(Unwinder *unwinder, CallSite *site, const Around *around) {
  site->position = unwinder->position;
  site->around = around;
  g_ptr_array_add(unwinder->sites, site);
  node_find(site->result, note_mention, unwinder);
  for_each (Node, parameter, unwinder->frame->parameters)
    if (!site->arguments->pdata[parameter_index])
      note_mention(parameter, unwinder);
}

static void survey(Unwinder *unwinder, const GPtrArray *list, const Around *around) {
  for_each (Stmt, stmt, list) {
    int position = ++unwinder->position;
    CallSite *site = site_at(unwinder->frame->call_sites, stmt);
    if (site)
      note_site(unwinder, site, around);
    Node *parts[] = {stmt->target, stmt->value, stmt->size};
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++)
      node_find(parts[i], note_mention, unwinder);
    Around *own = arena_make(unwinder->body->arena, Around);
    *own = (Around){stmt, position, around};
    const Around *inside = stmt->kind == STMT_LOOP ? own : around;
    survey(unwinder, stmt->body, inside);
    guint count = unwinder->sites->len;
    survey(unwinder, stmt->other, inside);
    if (stmt->kind == STMT_LOOP && unwinder->sites->len > count)
      body_obstruct(unwinder->body, stmt->origin, "`%s` calls itself in the step of a loop",
                    unwinder->frame->function->name);
  }
}

static Node *new_levels(const Unwinder *unwinder, const char *name, const Type *element) {
  Body *body = unwinder->body;
  const Type *type = array_type(body, element, DEEPEST + 1);
  Local *local = local_new(body, arena_printf(body->arena, "%s_levels", name), type);
  local->scope = unwinder->lowering->scope;
  local->is_stack = true;
  return make_variable(body, &local->variable);
}

/* The element for the level in hand. */
static Node *kept(const Unwinder *unwinder, const Local *local) {
  Mentions *mentions = mentions_of(unwinder, local);
  if (!mentions->levels)
    mentions->levels = new_levels(unwinder, local->variable.name, local->variable.type);
  return make_index(unwinder->body, mentions->levels, unwinder->depth);
}

/* A pointer to it may outlast a call, so each level has its own. Other Locals are pushed. */
static bool stays_on_stack(const Unwinder *unwinder, const Local *local) {
  const Mentions *mentions = mentions_of(unwinder, local);
  return mentions && !local->is_transient &&
         (mentions->addresses ||
          !cell_leaves(unwinder->body, make_variable(unwinder->body, &local->variable)));
}

static Node *on_stack(Body *body G_GNUC_UNUSED, Node *node, void *unwinder) {
  return stays_on_stack(unwinder, node_local(node)) ? kept(unwinder, node_local(node)) : node;
}

static void move_to_stack(Unwinder *unwinder, const GPtrArray *list, guint start) {
  for (guint i = start; i < list->len; i++) {
    Stmt *stmt = list->pdata[i];
    stmt_rewrite(unwinder->body, stmt, on_stack, unwinder);
    move_to_stack(unwinder, stmt->body, 0);
    move_to_stack(unwinder, stmt->other, 0);
  }
}

static bool is_pushed(const Unwinder *unwinder, const CallSite *site, const Local *local) {
  const Mentions *mentions = mentions_of(unwinder, local);
  int again = site->position + 1; /* all from here on may run after the call */
  for (const Around *around = site->around; around && around->loop != local->scope;
       around = around->outer)
    again = around->position;
  if (!mentions || local->is_transient || stays_on_stack(unwinder, local) || mentions->last < again)
    return false;
  for_each (Node, parameter, unwinder->frame->parameters)
    if (node_local(parameter) == local)
      return g_ptr_array_find(unwinder->recursion->parameters, parameter, NULL);
  return local != node_local(site->result) &&
         (mentions->first < site->position || again <= site->position);
}

static void move_pushed(Unwinder *unwinder, const CallSite *site, bool pushes) {
  for (int i = unwinder->recursion->first_local; i < unwinder->recursion->end_local; i++) {
    const Local *local = unwinder->body->locals->pdata[i];
    if (!is_pushed(unwinder, site, local))
      continue;
    Node *sides[] = {make_variable(unwinder->body, &local->variable), kept(unwinder, local)};
    store(unwinder->lowering, sides[pushes], sides[!pushes]);
  }
}

static void emit_if(Lowering *lowering, Node *condition, StmtKind kind, Stmt *destination) {
  Stmt *test = emit(lowering, STMT_IF), *jump = stmt_new(lowering->body, kind, lowering->origin);
  test->value = condition;
  jump->destination = destination;
  jump->resumes = jump->is_for_depth = kind == STMT_BAIL;
  g_ptr_array_add(test->body, jump);
}

static void write_call(Unwinder *unwinder, const CallSite *site, long site_number) {
  Lowering *lowering = unwinder->lowering;
  Body *body = unwinder->body;
  Node *depth = unwinder->depth;
  site->stmt->recursion = unwinder->recursion;
  lowering->origin = site->stmt->origin;
  lowering->list = site->stmt->body;
  Stmt *call = emit(lowering, STMT_IF);
  call->value = make_not(body, unwinder->site);
  store(lowering, unwinder->site, number(body, 0));
  move_pushed(unwinder, site, false);
  if (site->result)
    store(lowering, on_stack(body, site->result, unwinder), unwinder->frame->result);
  lowering->list = call->body;
  emit_if(lowering, integers(body, OP_GREATER_EQUAL, depth, DEEPEST), STMT_BAIL, NULL);
  move_pushed(unwinder, site, true);
  store(lowering, make_index(body, unwinder->sites_stack, depth), number(body, site_number));
  for_each (Node, parameter, unwinder->frame->parameters) {
    Node *argument = site->arguments->pdata[parameter_index];
    if (argument && stays_on_stack(unwinder, node_local(parameter)))
      parameter = make_index(body, on_stack(body, parameter, unwinder)->children[0],
                             integers(body, OP_ADD, depth, 1));
    if (argument)
      store(lowering, parameter, on_stack(body, argument, unwinder));
  }
  store(lowering, depth, integers(body, OP_ADD, depth, 1));
  emit(lowering, STMT_LEAVE)->destination = unwinder->level;
}

static void wrap(Body *body, GPtrArray *list, Node *condition, GPtrArray *statements) {
  if (!statements->len)
    return;
  Stmt *test = stmt_new(body, STMT_IF, ((Stmt *)statements->pdata[0])->origin);
  test->value = condition;
  g_ptr_array_extend(test->body, statements, NULL, NULL);
  g_ptr_array_set_size(statements, 0);
  g_ptr_array_add(list, test);
}

static void lead_to_sites(Unwinder *unwinder, GPtrArray *list, int *count);

/* `count` is that of the sites so far. */
static void lead_into(Unwinder *unwinder, Stmt *stmt, int *count) {
  Body *body = unwinder->body;
  int before = *count;
  *count += site_at(unwinder->sites, stmt) != NULL;
  lead_to_sites(unwinder, stmt->body, count);
  int in_body = *count;
  lead_to_sites(unwinder, stmt->other, count);
  if (*count == before || !stmt->value)
    return;
  Node *site = unwinder->site;
  if (in_body == before)
    stmt->value = make_binary(body, OP_AND, site->type, make_not(body, site), stmt->value);
  else if (in_body == *count)
    stmt->value = make_binary(body, OP_OR, site->type, site, stmt->value);
  else
    stmt->value = make_choice(body, site->type, site, integers(body, OP_LESS_EQUAL, site, in_body),
                              make_not(body, make_not(body, stmt->value)));
}

/* Makes the list pass over all that comes before the call to which the function returns. */
static void lead_to_sites(Unwinder *unwinder, GPtrArray *list, int *count) {
  Body *body = unwinder->body;
  g_autoptr(GPtrArray) statements = g_ptr_array_copy(list, NULL, NULL);
  g_autoptr(GPtrArray) plain = g_ptr_array_new(), calling = g_ptr_array_new();
  g_ptr_array_set_size(list, 0);
  for_each (Stmt, stmt, statements) {
    int before = *count;
    lead_into(unwinder, stmt, count);
    if (*count > before) {
      wrap(body, list, integers(body, OP_LESS_EQUAL, unwinder->site, before), calling);
      wrap(body, list, make_not(body, unwinder->site), plain);
    }
    g_ptr_array_add(*count > before ? calling : plain, stmt);
  }
  g_ptr_array_extend(list, calling, NULL, NULL);
  g_ptr_array_extend(list, plain, NULL, NULL);
}

/* Puts the loop in the place of the function's block, which ends the list in hand. */
static void write_loop(Unwinder *unwinder, guint start) {
  Lowering *lowering = unwinder->lowering;
  Body *body = unwinder->body;
  GPtrArray *list = lowering->list;
  Stmt *function = g_ptr_array_remove_index(list, list->len - 1);
  g_ptr_array_insert(list, (int)start,
                     stmt_assignment(body, unwinder->depth, number(body, 0), lowering->origin));
  store(lowering, unwinder->site, number(body, 0));
  Stmt *loop = unwinder->recursion->loop = emit(lowering, STMT_LOOP);
  loop->recursion = unwinder->recursion;
  lowering->list = loop->body;
  unwinder->level = emit(lowering, STMT_BLOCK);
  lowering->list = unwinder->level->body;
  g_ptr_array_add(lowering->list, function);
  emit_if(lowering, make_not(body, unwinder->depth), STMT_LEAVE, loop);
  store(lowering, unwinder->depth, integers(body, OP_SUBTRACT, unwinder->depth, 1));
  store(lowering, unwinder->site, make_index(body, unwinder->sites_stack, unwinder->depth));
}

static void find_changed_parameters(Unwinder *unwinder) {
  for_each (Node, parameter, unwinder->frame->parameters) {
    bool changes = false;
    for_each (CallSite, site, unwinder->sites)
      changes |= site->arguments->pdata[parameter_index] != NULL;
    if (changes)
      g_ptr_array_add(unwinder->recursion->parameters, parameter);
  }
}

void lower_recursion(Lowering *lowering, guint start, int first_local) {
  Body *body = lowering->body;
  Recursion *recursion = arena_make(body->arena, Recursion);
  *recursion = (Recursion){NULL, first_local, (int)body->locals->len, arena_list(body->arena)};
  g_autofree Mentions *mentions = g_new0(Mentions, recursion->end_local - first_local + 1);
  Unwinder unwinder = {
      lowering, body, lowering->frame, recursion, arena_list(body->arena), .mentions = mentions};
  Stmt *function = lowering->frame->returns_to;
  survey(&unwinder, function->body, NULL);
  if (!unwinder.sites->len || body->obstacle)
    return;
  find_changed_parameters(&unwinder);
  unwinder.depth = temporary(lowering, "level", integer_type(4, true), NULL);
  unwinder.site = temporary(lowering, "site", integer_type(4, true), NULL);
  unwinder.sites_stack = new_levels(&unwinder, "site", unwinder.site->type);
  move_to_stack(&unwinder, lowering->list, start);
  for_each (Operands, operands, lowering->operands)
    for_each (Node, value, operands->values)
      operands->values->pdata[value_index] = node_rewritten(body, value, on_stack, &unwinder);
  lead_to_sites(&unwinder, function->body, &(int){0});
  Lowering before = *lowering;
  write_loop(&unwinder, start);
  for_each (CallSite, site, unwinder.sites)
    write_call(&unwinder, site, site_index + 1L);
  lowering->list = before.list;
  lowering->origin = before.origin;
  recursion->end_local = (int)body->locals->len;
  g_ptr_array_add(lowering->bailed, NULL);
}
