/* A call through a pointer becomes a choice among its likely targets: the functions of its type
   that the loop has named or, if there are none, those that the project does. Any other target is a
   bail-out, or fails a test before the loop if the pointer does not change in it. */
#include "body/lowering.h"

bool is_function_address(const Node *node) {
  return (node->kind == NODE_CAST || node->kind == NODE_ADDRESS) &&
         node->children[0]->construct == CONSTRUCT_FUNCTION_NAME &&
         node->type->kind == TYPE_POINTER;
}

/* Whether the name means the same where the loop stands. */
static bool is_visible_at(const Node *loop, const Node *name) {
  const Function *site = node_function(loop), *user = node_function(name);
  return !user->is_imported && user->order <= site->order &&
         !g_hash_table_contains(site->local_names, name->spelling) &&
         !g_hash_table_contains(user->local_names, name->spelling);
}

Node *lower_function_address(Lowering *lowering, const Node *node) {
  Body *body = lowering->body;
  const Node *name = node->children[0];
  for_each (Local, local, body->locals)
    if (local->function == name->function && type_equal(local->variable.type, node->type))
      return make_variable(body, &local->variable);
  if (!is_visible_at(body->origin, name))
    return refuse(lowering, node, "it contains %s", name->text);
  Node *address = new_argument(lowering, name->spelling, node->type, name->spelling);
  node_local(address)->function = body->obstacle ? NULL : name->function;
  return address;
}

static const Node *called_pointer(const Node *call) {
  const Node *pointer = node_without_implicit_casts(call->children[0]);
  while (pointer->kind == NODE_DEREFERENCE && pointer->type->kind == TYPE_OTHER)
    pointer = node_without_implicit_casts(pointer->children[0]);
  return pointer;
}

/* One such target would keep the calls of all the others in order. */
static bool prints_or_sets_global(const GPtrArray *list) {
  for_each (Stmt, stmt, list) {
    const Node *root = stmt->target ? node_root(stmt->target) : NULL;
    if (stmt->kind == STMT_OUTPUT || (root && !node_local(root)) ||
        prints_or_sets_global(stmt->body) || prints_or_sets_global(stmt->other))
      return true;
  }
  return false;
}

/* The pointer, and then the arguments. */
static Node **lower_call_operands(Lowering *lowering, const Node *node) {
  Arena *arena = lowering->body->arena;
  Node *call = arena_make(arena, Node);
  *call = *node;
  call->children =
      arena_keep(arena, g_memdup2(node->children, node->child_count * sizeof(Node *)), g_free);
  call->children[0] = (Node *)called_pointer(node);
  return lower_operands(lowering, call, ORDER_OF_ARGUMENTS);
}

/* A target need not be in the program. So the guards of what it inlines only make its address
   null, unless it names a variable, which the tests before the loop may load. */
static const char *guarded_address(Lowering *lowering, const CallTarget *target, guint first_guard,
                                   bool names_globals) {
  Body *body = lowering->body;
  const char *address = target->address;
  while (!names_globals && body->guards->len > first_guard)
    address = arena_printf(body->arena, "(%s ? %s : 0)",
                           (char *)g_ptr_array_remove_index(body->guards, first_guard), address);
  return address;
}

typedef struct {
  CallTarget target;
  Node *address; /* if the loop has named it */
} Candidate;

static GPtrArray *candidates_for(Body *body, const Node *call, const Type *pointer) {
  GPtrArray *all = arena_list(body->arena);
  for_each (Local, local, body->locals)
    if (local->function && type_equal(local->variable.type, pointer)) {
      Candidate *named = arena_make(body->arena, Candidate);
      *named = (Candidate){{local->function, NULL}, make_variable(body, &local->variable)};
      g_ptr_array_add(all, named);
    }
  if (all->len)
    return all;
  for_each (CallTarget, target, call->targets) {
    Candidate *guessed = arena_make(body->arena, Candidate);
    guessed->target = *target;
    g_ptr_array_add(all, guessed);
  }
  return all;
}

/* Returns an `if` that runs the target where `pointer` leads to it; NULL if it cannot be lowered.
 */
static Stmt *lower_target(Lowering *lowering, const Node *node, const Candidate *candidate,
                          bool has_rivals, Node **operands, Node *result) {
  Body *body = lowering->body;
  const CallTarget *target = &candidate->target;
  Node *call = arena_make(body->arena, Node);
  *call = *node;
  call->kind = NODE_CALL;
  call->function = target->function;
  call->children++;
  call->child_count--;
  Stmt *test = stmt_new(body, STMT_IF, lowering->origin);
  GPtrArray *outer = lowering->list;
  Checkpoint start = checkpoint(lowering);
  int globals = lowering->globals;
  lowering->list = test->body;
  Node *value = lower_known_call(lowering, call, operands + 1);
  if (value && result && !body->obstacle)
    store(lowering, result, value);
  lowering->list = outer;
  if (body->obstacle || (has_rivals && prints_or_sets_global(test->body))) {
    roll_back(lowering, start);
    return NULL;
  }
  Node *address = candidate->address;
  if (!address) {
    address = temporary(lowering, "target", operands[0]->type, NULL);
    node_local(address)->argument =
        guarded_address(lowering, target, start.guards, lowering->globals > globals);
  }
  test->value = make_binary(body, OP_EQUAL, integer_type(4, true), operands[0], address);
  return test;
}

Node *lower_pointer_call(Lowering *lowering, const Node *node, bool is_used) {
  Body *body = lowering->body;
  const Type *truth = integer_type(4, true);
  if (!body->source->is_preprocessed || node_has_side_effects(called_pointer(node)))
    return refuse(lowering, node, "it contains %s", node->text);
  Node **operands = lower_call_operands(lowering, node);
  if (body->obstacle)
    return NULL;
  operands[0] = temporary(lowering, "callee", operands[0]->type, operands[0]);
  Node *result = is_used ? temporary(lowering, "result", node->type, NULL) : NULL, *is_known = NULL;
  if (body->obstacle)
    return NULL;
  GPtrArray *choice = NULL;
  const GPtrArray *candidates = candidates_for(body, node, operands[0]->type);
  for_each (Candidate, candidate, candidates) {
    Stmt *test = lower_target(lowering, node, candidate, candidates->len > 1, operands, result);
    if (!test)
      continue;
    is_known = is_known ? make_binary(body, OP_OR, truth, is_known, test->value) : test->value;
    if (choice) {
      test->other = choice;
      g_ptr_array_add(choice = arena_list(body->arena), test);
    } else {
      choice = test->body;
    }
  }
  if (!choice)
    return refuse(lowering, node, "it contains %s%s", node->text,
                  candidates->len ? " to no function that can be followed" : "");
  /* Nothing calls a null pointer, but a loop may test for one. */
  Stmt *guess = emit(lowering, STMT_IF), *bail = stmt_new(body, STMT_BAIL, node);
  guess->value = make_binary(body, OP_AND, truth, operands[0], make_not(body, is_known));
  bail->is_for_guess = true;
  g_ptr_array_add(guess->body, bail);
  g_ptr_array_extend(lowering->list, choice, NULL, NULL);
  g_ptr_array_add(lowering->bailed, NULL);
  return result;
}
