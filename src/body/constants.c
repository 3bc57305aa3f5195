/* A compiler folds `cbrt(27)` and `pow(x, 2)` to other bits than the library gives. So an operand
   must be known to it in the new loop just when it is in the loop as written. */
#include "body/passes.h"
#include "model/rounding.h"

/* In the order in which they prevail. */
typedef enum { KNOWN_TO_BOTH, DOUBTFUL, KNOWN_IN_PART, KNOWN_ONLY_TO_US, VARYING } Constancy;

enum { DEEPEST = 4 };

typedef struct {
  Body *body;
  GHashTable *found; /* Local -> 1 + its Constancy */
  const Stmt *stmt;  /* the one in hand */
} Survey;

static Constancy constancy_of(Survey *survey, const Node *node);

static bool is_random(const Node *node) {
  return node_means(node, MEANS_RANDOM) || node_means(node, MEANS_RANDOM_AT);
}

static bool depends_on_itself(const Stmt *definition, const Local *local) {
  return node_has_local(definition->value, local);
}

static Constancy of_local(Survey *survey, const Local *local) {
  const Body *body = survey->body;
  const Variable *outer = local->outer ? local->outer : local->pointee;
  void *known = g_hash_table_lookup(survey->found, local);
  if (known || local->is_foreign)
    return known ? (Constancy)(GPOINTER_TO_INT(known) - 1) : KNOWN_ONLY_TO_US;
  g_hash_table_insert(survey->found, (void *)local, GINT_TO_POINTER(VARYING + 1));
  Constancy least = local->table ? KNOWN_TO_BOTH : VARYING;
  if (outer && !local->definitions->len &&
      variable_may_be_constant(body->source, node_function(body->origin), outer))
    least = outer->is_known_in_part ? KNOWN_IN_PART : DOUBTFUL;
  for_each (Stmt, stmt, body->statements)
    if (stmt->kind == STMT_ASSIGN && node_local(node_root(stmt->target)) == local) {
      if (depends_on_itself(stmt, local) || local->in_memory)
        return VARYING;
      Constancy given = constancy_of(survey, stmt->value);
      least = MIN(least, given);
    }
  least = local->is_parameter ? MAX(least, DOUBTFUL) : least;
  g_hash_table_insert(survey->found, (void *)local, GINT_TO_POINTER(least + 1));
  return least;
}

static Constancy constancy_of(Survey *survey, const Node *node) {
  if (node_local(node))
    return of_local(survey, node_local(node));
  if (is_random(node))
    return VARYING;
  if (node->kind == NODE_VARIABLE)
    return node->variable->is_known_in_part ? KNOWN_IN_PART
           : node->variable->type->is_const ? KNOWN_TO_BOTH
                                            : VARYING;
  if (node->kind == NODE_INDEX && !node_root(node) &&
      constancy_of(survey, node->children[0]) < KNOWN_IN_PART)
    return VARYING;
  Constancy all = KNOWN_TO_BOTH;
  for (int i = 0; i < node->child_count && all != VARYING; i++) {
    Constancy child = constancy_of(survey, node->children[i]);
    all = MAX(all, child);
  }
  return all;
}

static bool is_named_place(const Node *node) {
  return node_scalar(node) || (node->kind == NODE_DEREFERENCE && node_local(node->children[0]) &&
                               node_local(node->children[0])->pointee);
}

static bool is_passed_before(const Stmt *stmt, const Stmt *use) {
  return use && (use->list == stmt->list || is_passed_before(stmt, use->parent));
}

/* The assignment that surely gave a variable the value that it has at `use`; or NULL. */
static const Stmt *last_assignment(const Body *body, const Stmt *use, const Node *place) {
  for (int i = use->index - 1; i > 0 && use->kind != STMT_LOOP; i--) {
    const Stmt *stmt = body->statements->pdata[i];
    if (stmt->kind == STMT_LOOP && stmt_holds(stmt, use))
      break;
    if (stmt->target && node_equal(stmt->target, place))
      return stmt->kind == STMT_ASSIGN && is_passed_before(stmt, use) ? stmt : NULL;
    if (stmt->target && !is_named_place(stmt->target) && !node_scalar(place))
      break;
  }
  return NULL;
}

/* Looks past the other values that a variable has elsewhere in the loop. */
static bool surely_varies(Survey *survey, const Stmt *use, const Node *node, int depth) {
  const Stmt *source =
      depth && is_named_place(node) ? last_assignment(survey->body, use, node) : NULL;
  if (source)
    return surely_varies(survey, source, source->value, depth - 1);
  if (is_random(node))
    return true;
  for (int i = 0; i < node->child_count && !node_is_memory(node); i++)
    if (surely_varies(survey, use, node->children[i], depth))
      return true;
  return (node_is_memory(node) || node_local(node)) && constancy_of(survey, node) == VARYING;
}

Node *make_hidden(Body *body, Node *value) {
  return make_plain_call(body, HIDE, value->type, 1, &value);
}

bool power_is_left_to_library(const Node *exponent) {
  double value;
  return node_number(exponent, &value) && ABS(value) > 1.01 && ABS(value - 2) > 0.01;
}

void obstruct_by_constant(Body *body, const Node *call) {
  body_obstruct(body, call->parent,
                "the compiler may know an operand of `%s` as a constant, and then round otherwise",
                call->function->name);
}

static Node *check_call(Survey *survey, Node *call) {
  Body *body = survey->body;
  Constancy whole =
      surely_varies(survey, survey->stmt, call, DEEPEST) ? VARYING : constancy_of(survey, call);
  Node **arguments = g_newa(Node *, call->child_count + 1);
  for (int i = 0; i < call->child_count; i++) {
    Constancy own = surely_varies(survey, survey->stmt, call->children[i], DEEPEST)
                        ? VARYING
                        : constancy_of(survey, call->children[i]);
    bool is_power = node_means(call, MEANS_POWER), matters = whole != VARYING || is_power;
    /* Compilers also rewrite a power with just one operand known. */
    if (whole == KNOWN_IN_PART || (is_power && (own == DOUBTFUL || own == KNOWN_IN_PART) &&
                                   (i || !node_number(call->children[1], &(double){0}))))
      obstruct_by_constant(body, call);
    arguments[i] = matters && own == KNOWN_ONLY_TO_US ? make_hidden(body, call->children[i])
                                                      : call->children[i];
  }
  Node *checked = arena_make(body->arena, Node);
  *checked = *node_with_children(body, call, arguments);
  checked->value = whole == DOUBTFUL ? MAY_BE_KNOWN : 0;
  return checked;
}

static Node *check(Body *body, Node *node, void *data) {
  Survey *survey = data;
  bool is_sum =
      node->type->kind == TYPE_FLOATING && (node->op == OP_ADD || node->op == OP_SUBTRACT);
  for (int i = 0; is_sum && i < 2; i++)
    if (node->children[i]->op == OP_MULTIPLY) {
      Constancy constancy = constancy_of(survey, node);
      body->may_fold_products |= constancy == DOUBTFUL;
    }
  return call_may_be_rounded(node) ? check_call(survey, node) : node;
}

void body_hide_constants(Body *body) {
  g_autoptr(GHashTable) found = g_hash_table_new(NULL, NULL);
  Survey survey = {body, found, NULL};
  for_each (Stmt, stmt, body->statements) {
    survey.stmt = stmt;
    stmt_rewrite(body, stmt, check, &survey);
  }
  body_index(body);
}
