/* Calls: the library's pure functions, and the user's own, which are looked into. */
#include "model/builder.h"

enum { MAX_CALL_DEPTH = 8, MAX_CALLS_ENTERED = 2000 };

static void note_errors(Builder *builder, const Node *call) {
  Statement *statement = builder->statement;
  ErrnoValues errors = call->function->pure->errors;
  builder->scop->errors |= errors;
  builder->header_has_effects |= errors && !statement;
  if (!statement || !errors)
    return;
  statement->has_calls = true;
  /* A compiler would take a root that is free of effects in branches that are not taken, too. */
  bool is_guarded = builder->branches || builder->is_conditional;
  if (node_is_square_root(call) && !builder->call && !is_guarded)
    g_ptr_array_add(statement->plain_roots, (void *)call);
  else
    statement->errors |= errors;
}

static Value evaluate_library_call(Builder *builder, const Node *node, bool wanted) {
  const char *doubt = function_doubt(builder->scop->source, node->function);
  if (!node->function->pure || doubt) {
    obstruct(builder, node, "it calls `%s`, %s", node->function->name,
             node->function->pure ? doubt : "whose effects keep their order");
    return (Value){0};
  }
  check_folded_call(builder, node);
  note_tied_call(builder, node);
  note_errors(builder, node);
  bool is_absolute = wanted && node_means(node, MEANS_ABSOLUTE);
  const Polynomial *argument = NULL;
  for (int i = 0; i < node->child_count; i++)
    argument = evaluate(builder, node->children[i], is_absolute).number;
  isl_pw_aff *function = is_absolute && !builder->scop->source->dialect.signed_overflow_wraps
                             ? polynomial_affine(builder, argument)
                             : NULL;
  if (!function)
    return (Value){0};
  isl_pw_aff *negated = isl_pw_aff_neg(isl_pw_aff_copy(function));
  return (Value){polynomial_of(builder, isl_pw_aff_max(isl_pw_aff_copy(function), negated)), NULL};
}

static const Node *sole_result(const Function *function) {
  const Node *body = function->body;
  return body->child_count == 1 && body->children[0]->kind == NODE_RETURN
             ? body->children[0]->children[0]
             : NULL;
}

static gboolean is_call_of(const void *call, const void *function) {
  return ((const Node *)call)->function == function;
}

static bool may_look_into(Builder *builder, const Node *node) {
  const Function *function = node->function;
  const char *doubt = function_doubt(builder->scop->source, function);
  if (doubt)
    obstruct(builder, node, "it calls `%s`, %s", function->name, doubt);
  else if (g_ptr_array_find_with_equal_func(builder->calls, function, is_call_of, NULL) ||
           node_is_within(builder->scop->first, function->body))
    obstruct(builder, node, "`%s` is recursive", function->name);
  else if (builder->calls->len == MAX_CALL_DEPTH || ++builder->calls_entered > MAX_CALLS_ENTERED)
    obstruct(builder, node, "its calls are too many or too deep to follow");
  else if ((int)function->parameters->len != node->child_count)
    obstruct(builder, node, "`%s` takes a varying number of arguments", function->name);
  return !is_obstructed(builder);
}

static bool is_opaque(const Node *node) {
  return node_without_implicit_casts(node)->kind == NODE_OPAQUE;
}

static bool weigh(const Node *node, const void *size) {
  enum { TOO_MUCH = 1000 };
  const PureFunction *pure = node->kind == NODE_CALL ? node->function->pure : NULL;
  /* Inlining could let the compiler fold such a call, and round it otherwise. */
  bool may_fold = pure && (pure->meaning == MEANS_OTHER || pure->meaning == MEANS_POWER);
  *(int *)size += may_fold || node_repeats(node) ? TOO_MUCH : 1;
  if (node->kind == NODE_CALL && node->function->body && *(int *)size < TOO_MUCH)
    node_find(node->function->body, weigh, size);
  return *(int *)size >= TOO_MUCH;
}

static bool is_narrow_parameter(const Node *node, const void *data G_GNUC_UNUSED) {
  return node->kind == NODE_VARIABLE && node->variable->storage == STORAGE_PARAMETER &&
         node->type->kind == TYPE_INTEGER && node->type->bytes < 8;
}

static bool has_narrow_subscript(const Node *node, const void *data G_GNUC_UNUSED) {
  return node->kind == NODE_INDEX && node_find(node->children[1], is_narrow_parameter, NULL);
}

/* NULL if the call stays one. Compilers inline the smallest functions anyway; but gcc fears that
   our counter wraps when passed as an `int`, and would gather such a function's cells one by one.
 */
static Callee *callee_new(Builder *builder, const Node *call) {
  enum { SMALLEST = 40, LARGEST = 600 };
  Callee *caller = builder->call        ? builder->callee
                   : builder->statement ? &builder->statement->own
                                        : NULL;
  int size = 0;
  node_find(call->function->body, weigh, &size);
  if (!caller || builder->is_dry_run || size > LARGEST ||
      (size < SMALLEST && !node_find(call->function->body, has_narrow_subscript, NULL)) ||
      !source_may_inline(builder->scop->source, call->function, builder->scop->first))
    return NULL;
  Callee *callee = arena_make(builder->arena, Callee);
  *callee = (Callee){arena_table(builder->arena), arena_table(builder->arena)};
  g_hash_table_insert(caller->callees, (void *)call, callee);
  return callee;
}

Value evaluate_call(Builder *builder, const Node *node, bool wanted) {
  const Function *function = node->function;
  if (function->is_library)
    return evaluate_library_call(builder, node, wanted);
  if (!may_look_into(builder, node))
    return (Value){0};
  GPtrArray *pins = builder->scop->pins.constant;
  if (function->guard && !g_ptr_array_find(pins, function->guard, NULL))
    g_ptr_array_add(pins, (char *)function->guard);
  g_autofree Value *arguments = g_new0(Value, node->child_count + 1);
  for (int i = 0; i < node->child_count; i++)
    if (!is_opaque(node->children[i]))
      arguments[i] = evaluate(builder, node->children[i], true);

  Builder outer = *builder;
  builder->callee = callee_new(builder, node);
  builder->call = outer.call ? outer.call : node;
  g_ptr_array_add(builder->calls, (void *)node);
  builder->first_touch = builder->touches->len;
  for_each (Variable, variable, function->variables)
    if (variable->storage < STORAGE_STATIC)
      keep_private(builder, variable);
  for_each (Variable, formal, function->parameters) {
    const Type *given = node->children[formal_index]->type;
    bool agrees = type_is_indexable(given) ? formal->type->kind == TYPE_POINTER
                                           : type_equal(given, formal->type);
    variable_write(builder, formal, agrees ? arguments[formal_index] : (Value){0}, node);
  }
  Value result = {0};
  if (sole_result(function)) {
    result = evaluate(builder, sole_result(function), wanted);
  } else {
    Branch body = branch_enter(builder, builder->universe, true);
    builder->is_uncertain |= builder->deferred != NULL; /* the loop's end is not known yet */
    walk(builder, function->body);
    branch_leave(builder, &body);
  }
  g_ptr_array_remove_index(builder->calls, builder->calls->len - 1);
  builder->call = outer.call;
  builder->callee = outer.callee;
  touches_return(builder, node, outer.first_touch);
  /* A string is an obstacle, but what the function does with it makes the better reason. */
  for (int i = 0; i < node->child_count; i++)
    if (is_opaque(node->children[i]))
      evaluate(builder, node->children[i], false);
  if (builder->statement)
    builder->statement->has_calls = true;
  return result.place && place_is_private(builder, result.place) ? (Value){0} : result;
}

static bool are_of_one_call(const Access *a, const Access *b) {
  return a->node->kind == NODE_CALL && a->statement && a->node == b->node &&
         a->statement == b->statement && a->is_write == b->is_write &&
         a->is_certain == b->is_certain && a->is_internal == b->is_internal &&
         a->update == b->update;
}

/* Takes the accesses that go with the one at `first` out of the array's list and the statement's.
 */
static void absorb_later(Builder *builder, GPtrArray *accesses, guint first) {
  Access *kept = accesses->pdata[first];
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  isl_map *all = isl_map_copy(kept->relation);
  g_hash_table_insert(seen, GUINT_TO_POINTER(isl_map_get_hash(all)), kept->relation);
  for (guint i = accesses->len; --i > first;) {
    Access *access = accesses->pdata[i];
    if (!are_of_one_call(kept, access))
      continue;
    g_ptr_array_remove(access->statement->accesses, g_ptr_array_remove_index(accesses, i));
    void *hash = GUINT_TO_POINTER(isl_map_get_hash(access->relation));
    isl_map *alike = g_hash_table_lookup(seen, hash);
    if (alike && proven(isl_map_plain_is_equal(alike, access->relation)))
      continue;
    g_hash_table_insert(seen, hash, access->relation);
    all = isl_map_union(all, isl_map_copy(access->relation));
    kept->index = NULL;
  }
  kept->relation = arena_own(builder->arena, isl_map, isl_map_coalesce(all));
}

/* What one call reads of an array counts as one access, and so does what it writes. */
void merge_call_accesses(Builder *builder) {
  for_each (Array, array, builder->scop->arrays)
    for_each (Access, access, array->accesses)
      if (are_of_one_call(access, access))
        absorb_later(builder, array->accesses, access_index);
}
