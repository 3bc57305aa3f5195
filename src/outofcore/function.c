/* Finds the function and its loops, and decides where each variable lives: on disk, as a constant
   of the generated program, or inside one tile. */
#include "outofcore/problem.h"

static bool choose_function(Problem *problem, GError **error) {
  char *wanted = (char *)problem->request->function;
  int candidates = 0;
  if (!source_check_functions(problem->source, (char *[]){wanted, NULL}, error))
    return false;
  for_each (Function, function, problem->source->functions)
    if (function->body && !g_str_equal(function->name, "main") &&
        (wanted ? g_str_equal(function->name, wanted) : node_contains_loop(function->body))) {
      problem->function = function;
      candidates++;
    }
  if (wanted && !candidates)
    return fail(error, ERROR_INPUT, "move the loops of `%s` into a function that takes the arrays",
                wanted);
  return candidates == 1 ||
         fail(error, ERROR_USAGE, "name one of the functions of %s with --function",
              problem->source->path);
}

const Type *element_of(const Type *type) {
  return type_is_indexable(type) ? element_of(type->element) : type;
}

bool is_callers_array(const Variable *variable) {
  const Type *type = variable->type;
  return type_is_indexable(type) &&
         (variable->storage == STORAGE_PARAMETER ||
          (!variable->owner && (type->kind == TYPE_POINTER || !element_of(type)->is_const)));
}

static bool starts_the_work(const Node *node, const void *data G_GNUC_UNUSED) {
  bool is_null_test = node->parent && (node->parent->op == OP_NOT || node->parent->op == OP_EQUAL ||
                                       node->parent->op == OP_NOT_EQUAL);
  return node_repeats(node) || (node->kind == NODE_CALL && !node->function->is_library) ||
         (node->kind == NODE_VARIABLE && is_callers_array(node->variable) && !is_null_test &&
          element_of(node->type)->kind != TYPE_RECORD);
}

static bool is_tidying_up(const Node *node) {
  return is_call_to(node, "free") || node->kind == NODE_EMPTY ||
         (node->kind == NODE_RETURN &&
          !(node->children[0] && node_has_side_effects(node->children[0])));
}

/* The statements before the region only compute scalars, and the probe runs them. */
static bool build_scop(Problem *problem, GError **error) {
  const Node *body = problem->function->body;
  int first = 0, last = body->child_count - 1;
  while (first <= last && !node_find(body->children[first], starts_the_work, NULL))
    first++;
  while (last > first && is_tidying_up(body->children[last]))
    last--;
  if (first > last)
    return problem_refuse(problem, body, error, "`%s` has no loops", problem->function->name);
  for_each (Variable, parameter, problem->function->parameters)
    parameter->is_restrict = parameter->type->kind == TYPE_POINTER; /* each has its own file */
  g_auto(Obstacle) obstacle = {0};
  problem->scop = scop_build(problem->ctx, problem->source, body->children[first],
                             body->children[last], &obstacle);
  return problem->scop || problem_refuse(problem, obstacle.node, error, "`%s` cannot be tiled: %s",
                                         problem->function->name, obstacle.reason);
}

/* Or NULL. */
static const Node *returned_value(const Problem *problem) {
  const Node *body = problem->function->body, *last = body->children[body->child_count - 1];
  return last->kind == NODE_RETURN && last->children[0]
             ? node_without_implicit_casts(last->children[0])
             : NULL;
}

static bool is_returned(const Problem *problem, const Variable *variable) {
  return node_find(returned_value(problem), node_is_variable, variable);
}

bool has_own_subscripts(const Access *access) {
  const Node *node = access->node;
  guint count = 0;
  for (; node->kind == NODE_INDEX; node = node_without_implicit_casts(node->children[0]), count++)
    if (node_has_side_effects(node->children[1]))
      return false;
  return count == access->array->dimensions->len && (int)count == access->place->step_count &&
         node_is_variable(node, access->place->root->variable) &&
         (!count || !node->variable->is_assigned);
}

/* The Scop takes a whole array for a temporary if each time step overwrites it. */
static bool is_local(const Problem *problem, const Array *array) {
  const Root *root = array->shape->root;
  const Access *first = array->accesses->pdata[0];
  return array->is_temporary && !root->is_pointer && root->variable->storage <= STORAGE_PARAMETER &&
         root->type->spelling && array->private_depth > 0 &&
         (array->private_depth > 1 || !loop_is_time(problem, first->statement->loops[0]));
}

static bool is_written_anywhere(const Problem *problem, const Variable *variable) {
  for_each (Array, array, problem->scop->arrays)
    if (array->shape->root->variable == variable && array->is_written)
      return true;
  return false;
}

static void add_constant(Problem *problem, const Variable *variable) {
  for_each (Constant, constant, problem->constants)
    if (constant->variable == variable)
      return;
  Constant *constant = arena_make(problem->arena, Constant);
  constant->variable = variable;
  g_ptr_array_add(problem->constants, constant);
}

static bool add_array(Problem *problem, const Array *model, const Node *use, GError **error) {
  const Variable *variable = model->shape->root->variable;
  bool is_scalar = !model->dimensions->len;
  if (model->dimensions->len > MAX_RANK)
    return problem_refuse(problem, use, error, "`%s` has more than %d dimensions", model->name,
                          MAX_RANK);
  if (!is_scalar && !is_callers_array(variable) &&
      !preamble_check_scratch(problem, variable, use, error))
    return false;
  DiskArray *array = arena_make(problem->arena, DiskArray);
  bool is_written = is_written_anywhere(problem, variable);
  *array = (DiskArray){.name = problem_file_name(problem, variable),
                       .variable = variable,
                       .model = model,
                       .index = (int)problem->arrays->len,
                       .is_written = is_written,
                       .is_result = is_written && (is_callers_array(variable) || !variable->owner ||
                                                   is_returned(problem, variable)),
                       .references = arena_list(problem->arena)};
  g_ptr_array_add(problem->arrays, array);
  return true;
}

static bool place_variable(Problem *problem, const Array *array, GError **error) {
  const Place *shape = array->shape;
  const Variable *variable = shape->root->variable;
  const Node *use = ((Access *)array->accesses->pdata[0])->node;
  bool has_members = false;
  for (int i = 0; i < shape->step_count; i++)
    has_members |= shape->steps[i].member != NULL;
  if (shape->type->kind == TYPE_POINTER && !array->is_written && variable && !has_members)
    return true;
  if (!variable || has_members || shape->type->kind > TYPE_FLOATING)
    return problem_refuse(problem, use, error,
                          "`%s` is not a real number or an array of them, as files hold",
                          array->name);
  if (is_local(problem, array)) {
    g_ptr_array_add(problem->locals, (void *)array);
    return true;
  }
  if (!is_written_anywhere(problem, variable) && !shape->root->is_pointer &&
      !is_callers_array(variable) && is_set_before_loops(problem, variable)) {
    add_constant(problem, variable);
    return true;
  }
  return problem_array(problem, variable) || add_array(problem, array, use, error);
}

static bool note_callee(const Node *node, const void *data) {
  Problem *problem = (Problem *)data;
  if (node->kind == NODE_CALL && !node->function->is_library &&
      !g_ptr_array_find(problem->callees, node->function, NULL)) {
    node_find(node->function->body, note_callee, problem);
    g_ptr_array_add(problem->callees, node->function);
  }
  return false;
}

static bool names_disk_array(const Node *node, const void *problem) {
  return node->kind == NODE_VARIABLE && problem_array(problem, node->variable);
}

static bool find_callees(Problem *problem, GError **error) {
  for (int i = problem->scop->first->position; i <= problem->scop->last->position; i++)
    node_find(problem->function->body->children[i], note_callee, problem);
  for_each (Function, callee, problem->callees) {
    const Node *use = node_find(callee->body, names_disk_array, problem);
    if (use)
      return problem_refuse(problem, use, error, "`%s` is on disk, so `%s` cannot name it",
                            use->variable->name, callee->name);
  }
  return true;
}

/* Sizes are needed before any file is read. */
static bool check_prologue(const Problem *problem, GError **error) {
  for_each (Array, array, problem->scop->arrays)
    if (array->early_read && array->shape->step_count && array->shape->type->kind != TYPE_POINTER &&
        problem_array(problem, array->shape->root->variable))
      return problem_refuse(problem, problem->scop->first, error,
                            "a size or subscript is read from `%s`, which is on disk; pass it as "
                            "an argument",
                            array->early_read);
  return true;
}

static void note_return(const Problem *problem) {
  const Node *value = returned_value(problem);
  if (value && value->kind != NODE_LITERAL && value->kind != NODE_CONSTANT &&
      (value->kind != NODE_VARIABLE || !problem_array(problem, value->variable)))
    g_string_append_printf(problem->notes,
                           "loopwright: no file holds the value that `%s` returns; each is of one "
                           "variable, as the loops leave it\n",
                           problem->function->name);
}

bool function_model(Problem *problem, GError **error) {
  if (!choose_function(problem, error) || !build_scop(problem, error) ||
      !preamble_check(problem, error))
    return false;
  bool has_result = false;
  for_each (Array, array, problem->scop->arrays)
    if (array->accesses->len && !place_variable(problem, array, error))
      return false;
  for_each (DiskArray, array, problem->arrays)
    has_result |= array->is_result;
  if (!has_result)
    return problem_refuse(problem, problem->scop->first, error,
                          "`%s` writes no array and returns no variable that its loops set",
                          problem->function->name);
  note_return(problem);
  problem->may_fold_calls = node_reaches(problem->function->body, node_is_rounded_call, NULL);
  return find_callees(problem, error) && check_prologue(problem, error);
}
