/* Finds operands that the compiler may know as constants in the loops as written, and not in new
   ones, which run in another function or keep this one from being inlined. It folds `cbrt(27)` and
   `pow(x, 2)` to other bits than the library gives, and clang folds `a * b + c` as if fused. */
#include "frontend/counting.h"
#include "model/builder.h"
#include "model/rounding.h"

enum { MAX_LINKS = 6 };

/* In the order in which they prevail. */
typedef enum { SPELLED_OUT, KNOWN_OUTSIDE, VARYING } Constancy;

typedef struct {
  const Builder *builder; /* NULL once it is outside */
  const Source *source;
  const Function *function; /* that holds the loops */
  guint calls;              /* how many of the builder's calls lead here */
  int links;                /* variables followed so far */
  bool is_outside;
  bool takes_any_path;      /* as the compiler does after a clamp */
  bool sees_unrolling;      /* after which the counters of short loops are constants */
  const Variable *variable; /* whose values are sought */
} Inquiry;

static Constancy constancy_of(Inquiry inquiry, const Node *node);

static const Node *base_of(const Node *node) {
  while (node->kind == NODE_MEMBER || node->kind == NODE_DEREFERENCE || node->kind == NODE_ADDRESS)
    node = node->children[0];
  return node;
}

/* What a node gives to the variable, or to a member of it; or NULL. */
static const Node *value_given(const Node *node, const Variable *variable) {
  guint position;
  if (node->kind == NODE_CALL && node->function == variable->owner &&
      g_ptr_array_find(node->function->parameters, variable, &position))
    return (int)position < node->child_count ? node->children[position] : NULL;
  if (node->kind == NODE_DECLARATION && node->variable == variable)
    return node->children[0];
  return node->kind == NODE_ASSIGN && node->op == OP_NONE &&
                 base_of(node->children[0])->variable == variable
             ? node->children[1]
             : NULL;
}

static bool gives_value(const Node *node, const void *variable) {
  return value_given(node, variable);
}

static bool gives_constant(const Node *node, const void *data) {
  const Inquiry *inquiry = data;
  const Node *value = value_given(node, inquiry->variable);
  return value && constancy_of(*inquiry, value) != VARYING;
}

static bool gives_outside_constant(const Node *node, const void *data) {
  const Inquiry *inquiry = data;
  const Node *value = value_given(node, inquiry->variable);
  return value && constancy_of(*inquiry, value) == KNOWN_OUTSIDE;
}

static Constancy of_outside_variable(Inquiry inquiry, const Variable *variable) {
  inquiry.is_outside = true;
  inquiry.variable = variable;
  if (!variable->owner && !variable->is_assigned)
    return variable->type->is_const ? SPELLED_OUT : VARYING;
  const Node *body = (variable->owner ? variable->owner : inquiry.function)->body;
  const Node *giver = node_find(body, gives_constant, &inquiry);
  if (giver && variable->type->is_const)
    return constancy_of(inquiry, value_given(giver, variable));
  for_each (Function, function, inquiry.source->functions)
    if (!giver && variable->storage == STORAGE_PARAMETER)
      giver = node_find(function->body, gives_constant, &inquiry);
  return giver ? KNOWN_OUTSIDE : VARYING;
}

static Constancy of_variable(Inquiry inquiry, const Variable *variable) {
  const Builder *builder = inquiry.builder;
  if (++inquiry.links > MAX_LINKS || variable->type->is_volatile)
    return VARYING;
  const Node *call = inquiry.calls ? builder->calls->pdata[inquiry.calls - 1] : NULL;
  bool is_helpers = call && variable->owner == call->function;
  if (inquiry.is_outside || !(is_helpers || g_hash_table_contains(builder->assigned, variable)))
    return of_outside_variable(inquiry, variable);
  inquiry.variable = variable;
  if (variable->is_assigned)
    return inquiry.takes_any_path && variable->type->kind == TYPE_FLOATING && variable->owner &&
                   node_find(variable->owner->body, gives_outside_constant, &inquiry)
               ? KNOWN_OUTSIDE
               : VARYING;
  const Node *giver = variable->storage == STORAGE_PARAMETER
                          ? call
                          : node_find(variable->owner->body, gives_value, variable);
  inquiry.calls -= giver == call;
  return giver ? constancy_of(inquiry, value_given(giver, variable)) : VARYING;
}

bool variable_is_table(const Variable *variable) {
  const Type *element = type_without_arrays(variable->type);
  if (element->kind == TYPE_POINTER || element->is_volatile ||
      variable->storage == STORAGE_PARAMETER)
    return false;
  return element->is_const || (!variable->is_assigned && !variable->escapes);
}

static bool counts_short_loop(const Node *use) {
  Counting head;
  for (const Node *loop = use->parent; loop; loop = loop->parent)
    if (loop_unrolled_trips(loop, &head, &(gint64){0}) && head.counter == use->variable)
      return true;
  return false;
}

static Constancy constancy_of(Inquiry inquiry, const Node *node) {
  if (node->kind == NODE_VARIABLE && inquiry.sees_unrolling && !node->variable->owner &&
      variable_is_table(node->variable))
    return SPELLED_OUT;
  if (node->kind == NODE_VARIABLE)
    return inquiry.sees_unrolling && counts_short_loop(node) ? KNOWN_OUTSIDE
                                                             : of_variable(inquiry, node->variable);
  const Variable *array = node->kind == NODE_INDEX ? stored_object(node) : NULL;
  if (array && inquiry.sees_unrolling && variable_is_table(array))
    return constancy_of(inquiry, node->children[1]);
  if (node->kind == NODE_INDEX || node->kind == NODE_ASSIGN || node->kind == NODE_INCREMENT ||
      node->kind == NODE_OPAQUE || (node->kind == NODE_CALL && !node->function->pure))
    return VARYING;
  for (int arm = 1; arm <= 2 && node->kind == NODE_CONDITIONAL && inquiry.takes_any_path; arm++)
    if (constancy_of(inquiry, node->children[arm]) == KNOWN_OUTSIDE)
      return KNOWN_OUTSIDE;
  Constancy all = SPELLED_OUT;
  for (int i = 0; i < node->child_count && all != VARYING; i++) {
    Constancy child = constancy_of(inquiry, node->children[i]);
    all = MAX(all, child);
  }
  return all;
}

static bool is_known_outside(const Builder *builder, const Node *node, bool sees_unrolling) {
  const Scop *scop = builder->scop;
  Inquiry inquiry = {builder,
                     scop->source,
                     node_function(scop->first),
                     .calls = builder->calls->len,
                     .takes_any_path = node->kind == NODE_CALL,
                     .sees_unrolling = sees_unrolling};
  return constancy_of(inquiry, node) == KNOWN_OUTSIDE;
}

bool variable_may_be_constant(const Source *source, const Function *function,
                              const Variable *variable) {
  return of_outside_variable((Inquiry){.source = source, .function = function}, variable) !=
         VARYING;
}

static bool is_unrolled_constant(const Node *node, const void *data) {
  return call_may_be_rounded(node) && constancy_of(*(const Inquiry *)data, node) == KNOWN_OUTSIDE;
}

static bool count_node(const Node *node, const void *size) {
  *(long *)size += node->kind != NODE_CAST;
  return false;
}

bool loop_is_small(const Node *loop, long trips) {
  enum { MOST_NODES = 2500 };
  long size = 0;
  node_find(loop, count_node, &size);
  return trips * size <= MOST_NODES;
}

bool loop_may_fold_calls(const Source *source, const Node *loop) {
  if (!source->dialect.unrolls_nests)
    return false;
  Counting head;
  long trips = loop_unrolled_trips(loop, &head, &(gint64){0});
  Inquiry inquiry = {.source = source,
                     .function = node_function(loop),
                     .is_outside = true,
                     .sees_unrolling = true};
  return (trips && loop_is_small(loop, trips) && node_find(loop, is_unrolled_constant, &inquiry)) ||
         (node_repeats(loop) && unrolled_call_in(source, loop) &&
          loop_may_be_unrolled(source, loop));
}

void check_unrolled_calls(Builder *builder, const Node *statement) {
  const Node *call =
      is_obstructed(builder) ? NULL : unrolled_call_in(builder->scop->source, statement);
  if (call)
    obstruct(builder, call, UNROLLED_CALL, call->function->name);
}

void check_folded_call(Builder *builder, const Node *call) {
  if (!call_may_be_rounded(call))
    return;
  const Node *known = is_known_outside(builder, call, true) ? call : NULL;
  for (int i = 0; i < call->child_count && !known && node_means(call, MEANS_POWER); i++)
    known = is_known_outside(builder, call->children[i], i == 1) ? call->children[i] : NULL;
  if (!known || is_obstructed(builder))
    return;
  obstruct(builder, call,
           "the compiler may know `%s` as a constant, and then round otherwise than `%s` does",
           text_of(builder, known), call->function->name);
  builder->obstacle->advice = known == call ? "compute it once, before the loop"
                                            : "write the constant there, or make it `const`";
}

static bool is_literal(const Node *node) {
  while (node->kind == NODE_CAST || node->op == OP_MINUS)
    node = node->children[0];
  return node->kind == NODE_LITERAL;
}

static bool is_never_minus_zero(const Node *node) {
  node = node_without_implicit_casts(node);
  return node->type->kind <= TYPE_BOOL || node_means(node, MEANS_ABSOLUTE);
}

static bool updates_norm(const Node *call) {
  g_autoptr(GHashTable) updates = g_hash_table_new(NULL, NULL);
  note_updates(call->parent, updates);
  return call->parent->kind == NODE_ASSIGN &&
         GPOINTER_TO_INT(g_hash_table_lookup(updates, call->parent->children[0])) ==
             UPDATE_LIBRARY_NORM;
}

void note_tied_call(Builder *builder, const Node *call) {
  Node *const *child = call->children;
  builder->scop->may_tie |= (node_means(call, MEANS_MINIMUM) || node_means(call, MEANS_MAXIMUM)) &&
                            !is_literal(child[0]) && !is_literal(child[1]) &&
                            !(is_never_minus_zero(child[0]) && is_never_minus_zero(child[1])) &&
                            !updates_norm(call);
}

void note_folded_product(Builder *builder, const Node *product) {
  const Node *user = product->parent;
  while (user->kind == NODE_UNARY)
    user = user->parent;
  builder->scop->may_fold_products |=
      product->op == OP_MULTIPLY && product->type->kind == TYPE_FLOATING &&
      (user->op == OP_ADD || user->op == OP_SUBTRACT) && is_known_outside(builder, product, false);
}
