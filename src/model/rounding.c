/* Follows each floating-point product to what uses it. */
#include "model/rounding.h"

typedef struct {
  const Scop *scop;           /* or NULL */
  const Statement *statement; /* likewise */
  GHashTable *callees;
  GHashTable *stored;   /* the objects that get floating-point results; NULL for scalars */
  bool has_two_results; /* that might come to lie side by side */
  bool computes, has_sum, has_complex_product;
  bool adds, subtracts, adds_product, subtracts_product;
  bool has_product, has_sign, hides_sign, calls_pairs;
  bool regroups, stores_constants, converts_counters;
  bool has_loose_product; /* some sum may use it */
  bool leaves_product;    /* in a variable, where a sum after the region may find it */
  bool has_fixed_sum;     /* of values from before the region, which may be products */
} Survey;

static bool is_floating(const Node *node) {
  return node->type && (node->type->kind == TYPE_FLOATING || node->type->kind == TYPE_COMPLEX);
}

/* `i += x` computes in the type of x. */
bool is_floating_operation(const Node *node) {
  return node->op != OP_NONE && node->op != OP_COMMA &&
         (is_floating(node) || (node->kind == NODE_ASSIGN && is_floating(node->children[1])));
}

static bool is_variable_or_call(const Node *node, const void *data G_GNUC_UNUSED) {
  return node->kind == NODE_VARIABLE || node->kind == NODE_CALL;
}

static bool is_subscripted(const Node *node, const void *data G_GNUC_UNUSED) {
  return node->kind == NODE_INDEX || node->kind == NODE_DEREFERENCE;
}

/* Compilers turn x / 4 and pow(x, 2) into products. They may know a variable's value too. */
static bool is_product(const Node *node) {
  if (node_means(node, MEANS_POWER))
    return true;
  return is_floating_operation(node) &&
         (node->op == OP_MULTIPLY ||
          (node->op == OP_DIVIDE && (!node_find(node->children[1], is_subscripted, NULL) ||
                                     !node_find(node->children[1], is_variable_or_call, NULL))));
}

bool expression_is_product(const Node *node) {
  while (node->kind == NODE_UNARY || node->kind == NODE_CAST)
    node = node->children[0];
  return is_product(node);
}

static bool stores_constant(const Statement *statement) {
  const Access *target = statement_target(statement);
  if (!target || statement->node->op != OP_NONE || !is_floating(statement->node) ||
      !target->array->dimensions->len)
    return false;
  const Node *value = node_without_implicit_casts(statement->node->children[1]);
  bool is_zero = value->kind == NODE_LITERAL && g_ascii_strtod(value->text, NULL) == 0;
  bool is_read = false;
  for_each (Access, access, target->array->accesses)
    is_read |= !access->is_write;
  return is_read && !is_zero && !node_find(value, is_variable_or_call, NULL);
}

static bool is_written_once(const Survey *survey, const Access *target) {
  if (!target->array->dimensions->len || target->array->is_temporary || target->array->is_scratch)
    return false;
  for_each (Dependence, dependence, survey->scop->dependences)
    if (dependence->kind == DEPENDENCE_OUTPUT && dependence->source->array == target->array)
      return false;
  return true;
}

/* A product that must be rounded for one use is rounded for all. */
static void follow_product(Survey *survey, const Node *node) {
  while (node->kind != NODE_ASSIGN && is_floating(node->parent) &&
         (node->parent->kind == NODE_CAST || node->parent->kind == NODE_UNARY ||
          node->parent->kind == NODE_CONDITIONAL))
    node = node->parent;
  const Node *user = node->kind == NODE_ASSIGN ? node : node->parent;
  if (user != node && (user->op == OP_MULTIPLY || user->op == OP_DIVIDE ||
                       operator_compares(user->op) || user->kind == NODE_CAST))
    return;
  const Access *target = survey->statement && user == survey->statement->node
                             ? statement_target(survey->statement)
                             : NULL;
  bool is_stored = target && (user == node || user->op == OP_NONE);
  if (is_stored && is_written_once(survey, target))
    return;
  survey->has_loose_product = true;
  survey->leaves_product |= user->kind == NODE_ASSIGN && user->children[0]->kind != NODE_INDEX &&
                            !(target && target->array->is_temporary);
}

static bool varies(const Node *node, const void *data) {
  const Statement *statement = data;
  const Binding *binding = statement_binding(statement, node);
  if (!binding || !binding->access)
    return binding || node->kind == NODE_CALL;
  const Access *access = binding->access;
  return access->array->is_written || !access->index ||
         proven(isl_multi_pw_aff_involves_dims(access->index, isl_dim_in, 0, statement->depth));
}

static bool may_take_product(const Node *operation) {
  for (int i = operation->kind == NODE_ASSIGN; i < operation->child_count; i++) {
    const Node *operand = node_without_implicit_casts(operation->children[i]);
    if (expression_is_product(operand) || operand->kind == NODE_VARIABLE ||
        operand->kind == NODE_CALL || operand->targets)
      return true;
  }
  return false;
}

static bool survey_node(const Node *node, const void *data);

static void survey_callee(Survey *survey, const Function *callee) {
  survey->calls_pairs |= callee->holds_pairs;
  if (callee->body && g_hash_table_add(survey->callees, (void *)callee))
    node_find(callee->body, survey_node, survey);
}

/* The compiler turns the sum with a negative constant into a difference. */
static bool may_bring_sign(const Node *node) {
  return node->op == OP_SUBTRACT || node->op == OP_MINUS ||
         (node->kind == NODE_VARIABLE && node->variable->storage == STORAGE_STATIC);
}

static bool is_negative_constant(const Node *node) {
  gint64 value;
  return node->kind == NODE_CONSTANT && node_integer_value(node, &value) && value < 0;
}

static bool may_be_negative(const Node *node, const void *data G_GNUC_UNUSED) {
  return may_bring_sign(node) || is_negative_constant(node);
}

/* A negation, or a constant or table of constants that the compiler may look into. */
static bool may_hide_sign(const Node *node) {
  enum { SMALL_TABLE = 1024 };
  if (node->kind == NODE_CAST && is_floating(node) && !is_floating(node->children[0]))
    return node_find(node, may_be_negative, NULL);
  if (node->kind != NODE_VARIABLE || node->variable->storage != STORAGE_STATIC)
    return is_floating(node) && node->op == OP_MINUS;
  const Type *type = node->variable->type, *element = type_without_arrays(type);
  return (element != type || type->kind == TYPE_RECORD || is_floating(node)) &&
         (element->is_const || type->is_const || type->bytes <= SMALL_TABLE);
}

static void note_result(Survey *survey, const Node *node) {
  const Node *target = node->kind == NODE_ASSIGN && is_floating(node) ? node->children[0] : NULL;
  bool is_scalar = target && target->kind == NODE_VARIABLE;
  if (target && (!is_scalar || node->op != OP_NONE))
    survey->has_two_results |=
        !g_hash_table_add(survey->stored, is_scalar ? NULL : (void *)stored_object(target));
  survey->has_two_results |= (node->kind == NODE_CONDITIONAL && is_floating(node)) ||
                             (node->kind == NODE_ASSIGN && node->type->kind > TYPE_FLOATING &&
                              node->type->kind != TYPE_POINTER);
}

static bool survey_node(const Node *node, const void *data) {
  Survey *survey = (Survey *)data;
  const Statement *statement = survey->statement;
  const Binding *binding = statement ? statement_binding(statement, node) : NULL;
  if (binding && binding->replacement) {
    survey->regroups |= expression_is_product(binding->replacement);
    node_find(binding->replacement, survey_node, survey);
  }
  survey->converts_counters |= node->kind == NODE_CAST && is_floating(node) &&
                               !is_floating(node->children[0]) &&
                               node_find(node, is_variable_or_call, NULL);
  if (node->kind == NODE_CALL || node->construct == CONSTRUCT_FUNCTION_NAME)
    survey_callee(survey, node->function);
  for (guint i = 0; node->targets && i < node->targets->len; i++)
    survey_callee(survey, ((CallTarget *)node->targets->pdata[i])->function);
  survey->has_product |= is_product(node);
  survey->has_sign |= may_bring_sign(node);
  survey->hides_sign |= may_hide_sign(node);
  note_result(survey, node);
  survey->computes |= is_floating(node);
  bool is_operation = is_floating_operation(node);
  bool adds = is_operation && (node->op == OP_ADD || node->op == OP_SUBTRACT);
  survey->has_sum |= adds;
  survey->adds |= adds && node->op == OP_ADD;
  survey->subtracts |= adds && node->op == OP_SUBTRACT;
  bool takes_product = is_operation && may_take_product(node);
  survey->adds_product |= takes_product && node->op == OP_ADD;
  survey->subtracts_product |=
      is_operation && (node->op == OP_MINUS || (takes_product && node->op == OP_SUBTRACT));
  survey->has_fixed_sum |= adds && statement && !statement->is_box &&
                           node_function(node) == node_function(statement->node) &&
                           node_find(node, is_variable_or_call, NULL) &&
                           !node_find(node, varies, statement);
  survey->has_complex_product |= is_operation && node->type->kind == TYPE_COMPLEX &&
                                 (node->op == OP_MULTIPLY || node->op == OP_DIVIDE);
  if (is_product(node))
    follow_product(survey, node);
  return false;
}

static const Root *object_of(const Access *access) {
  const Root *root = access->place->root;
  while (root->whole)
    root = root->whole;
  return root;
}

static bool may_be_close(const Access *a, const Access *b) {
  enum { WIDEST_VECTOR = 16 };
  if (a->array != b->array || !a->index || !b->index)
    return true;
  int count = isl_multi_pw_aff_size(a->index);
  for (int d = 0; d < count; d++) {
    g_autoptr(isl_pw_aff) difference =
        isl_pw_aff_sub(isl_multi_pw_aff_get_at(a->index, d), isl_multi_pw_aff_get_at(b->index, d));
    long apart;
    if (!affine_is_constant(difference, &apart) || ABS(apart) > (d + 1 < count ? 0 : WIDEST_VECTOR))
      return false;
  }
  return true;
}

/* Whether two results of one iteration may be stored side by side, now or after the region. */
static bool may_be_neighbours(const Access *a, const Access *b) {
  const Statement *first = a->statement, *second = b->statement;
  if (statements_common_depth(first, second) < MAX(first->depth, second->depth) ||
      accesses_coincide(a, b))
    return false;
  return (object_of(a) == object_of(b) && may_be_close(a, b)) ||
         (!a->place->step_count && !b->place->step_count && a->update && b->update);
}

static bool stores_pairs(const Scop *scop) {
  g_autoptr(GPtrArray) writes = g_ptr_array_new();
  for_each (Statement, statement, scop->statements)
    for_each (Access, access, statement->accesses) {
      TypeKind kind = access->place->type->kind;
      if (!access->is_write || statement->is_copy_back ||
          (access->array->is_temporary && !access->place->step_count && kind == TYPE_FLOATING) ||
          kind < TYPE_FLOATING)
        continue;
      if (kind != TYPE_FLOATING || access->node->kind == NODE_CALL ||
          isl_set_dim(access->domain, isl_dim_set) > statement->depth)
        return true;
      for_each (Access, earlier, writes)
        if (may_be_neighbours(earlier, access))
          return true;
      g_ptr_array_add(writes, access);
    }
  return false;
}

static Rounding conclude(const Survey *survey, bool may_store_pairs) {
  bool feeds_sum = survey->has_loose_product && survey->has_sum;
  bool varies_sign = survey->hides_sign || (survey->converts_counters && survey->has_sign);
  bool may_have_pairs =
      survey->has_complex_product || (survey->has_product && survey->has_sum &&
                                      ((survey->adds && survey->subtracts) || varies_sign));
  return (Rounding){.computes = survey->computes,
                    .may_fuse = feeds_sum || survey->leaves_product || survey->has_fixed_sum ||
                                survey->has_complex_product,
                    .regroups = survey->regroups,
                    .may_fold_products = survey->scop && survey->scop->may_fold_products,
                    .stores_constants = survey->stores_constants,
                    .converts_counters = survey->converts_counters,
                    .calls_pairs = survey->calls_pairs,
                    .may_have_pairs = may_have_pairs,
                    .may_gain_pairs = may_have_pairs && (survey->has_two_results || varies_sign),
                    .has_pairs = survey->has_complex_product ||
                                 (feeds_sum && survey->adds_product && survey->subtracts_product &&
                                  may_store_pairs)};
}

Rounding scop_rounding(const Scop *scop) {
  g_autoptr(GHashTable) callees = g_hash_table_new(NULL, NULL),
                        stored = g_hash_table_new(NULL, NULL);
  Survey survey = {.scop = scop, .callees = callees, .stored = stored};
  for_each (Statement, statement, scop->statements) {
    survey.statement = statement;
    node_find(statement->node, survey_node, &survey);
    survey.stores_constants |= stores_constant(statement);
    survey.leaves_product |=
        statement->is_copy_back && survey.has_loose_product && is_floating(statement->node);
  }
  return conclude(&survey, stores_pairs(scop));
}

const Variable *stored_object(const Node *target) {
  while (target->kind != NODE_VARIABLE && target->child_count)
    target = target->children[0];
  return target->variable;
}

static bool stores_beside_earlier(const Node *node, const void *targets) {
  const Node *target = node->kind == NODE_ASSIGN ? node->children[0] : NULL;
  if (!target || target->kind == NODE_VARIABLE || target->type->kind < TYPE_FLOATING)
    return false;
  for_each (const Node, earlier, (GPtrArray *)targets)
    if (stored_object(earlier) == stored_object(target) && !node_equal(earlier, target))
      return true;
  g_ptr_array_add((GPtrArray *)targets, (void *)target);
  return target->type->kind == TYPE_RECORD;
}

Rounding node_rounding(const Node *node) {
  g_autoptr(GHashTable) callees = g_hash_table_new(NULL, NULL),
                        stored = g_hash_table_new(NULL, NULL);
  Survey survey = {.callees = callees, .stored = stored};
  node_find(node, survey_node, &survey);
  g_autoptr(GPtrArray) targets = g_ptr_array_new();
  return conclude(&survey, node_find(node, stores_beside_earlier, targets));
}
