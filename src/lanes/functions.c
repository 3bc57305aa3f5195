/* How each function of the library runs in lanes. */
#include "frontend/counting.h"
#include "lanes/lanes.h"

/* Those of runtime/lanes_math*.h; each also has a form for floats. */
static const char *const EXACT[] = {"copysign", "sqrt",  "fmin", "fmax",  "floor",
                                    "ceil",     "trunc", "rint", "round", NULL};
static const char *const APPROXIMATE[] = {"exp", "log", "pow", "sin", "cos", NULL};
static const char *const ONLY_FLOATS[] = {"tanh", "erf", NULL};

const char *call_name(const Node *call) {
  const char *name = call->function->name;
  return g_str_has_prefix(name, "__builtin_") ? name + strlen("__builtin_") : name;
}

static bool calls_one_of(const Node *call, const char *const *names) {
  if (call->kind != NODE_CALL || call->type->kind != TYPE_FLOATING)
    return false;
  g_autofree char *name = g_strdup(call_name(call));
  if (call->type->bytes == 4)
    name[strlen(name) - 1] = 0;
  return g_strv_contains(names, name);
}

bool call_is_exact(const Node *call) { return calls_one_of(call, EXACT); }

bool node_is_number(const Node *node) {
  double value;
  return node_number(node, &value);
}

static bool is_unknown_to_compiler(const Node *node, const void *lanes) {
  return (node->kind == NODE_CALL && strcmp(node->function->name, HIDE) == 0) ||
         (type_is_scalar(node->type) && !node_is_uniform(lanes, node));
}

/* Compilers rewrite some powers, and must then be left to do so here too. */
static CallKind power_kind(const Lanes *lanes, const Node *call) {
  double exponent;
  if (!node_find(call->children[0], is_unknown_to_compiler, lanes))
    return CALL_BY_LANE;
  if (!node_number(call->children[1], &exponent))
    return node_find(call->children[1], is_unknown_to_compiler, lanes) ? CALL_KERNEL : CALL_BY_LANE;
  return exponent == 2                                 ? CALL_SQUARE
         : power_is_left_to_library(call->children[1]) ? CALL_KERNEL
                                                       : CALL_BY_LANE;
}

CallKind call_kind(const Lanes *lanes, const Node *call) {
  if (strcmp(call_name(call), HIDE) == 0 || strcmp(call_name(call), "expect") == 0)
    return CALL_IDENTITY;
  if (node_means(call, MEANS_ABSOLUTE))
    return CALL_ABSOLUTE;
  if (node_means(call, MEANS_POWER))
    return power_kind(lanes, call);
  if (node_is_square_root(call) && call->type->bytes == lanes->lane_bytes)
    return CALL_ROOT;
  return call_is_exact(call) || calls_one_of(call, APPROXIMATE) ||
                 (call->type->bytes == 4 && calls_one_of(call, ONLY_FLOATS))
             ? CALL_KERNEL
             : CALL_BY_LANE;
}

bool call_is_sine(const Node *node) {
  return calls_one_of(node, (const char *const[]){"sin", NULL});
}

static bool is_opposite(const Node *node, const void *call) {
  static const char *const both[] = {"sin", "cos", NULL};
  return calls_one_of(node, both) && calls_one_of(call, both) &&
         call_is_sine(node) != call_is_sine(call);
}

static bool is_partner(const Node *node, const void *data) {
  const Node *call = data;
  return is_opposite(node, call) && node_equal(node->children[0], call->children[0]);
}

/* Only for other members of its own struct is the compiler as sure as we are that it does not. */
static bool may_overwrite(const Lanes *lanes, const Node *target, const Node *argument) {
  GPtrArray *references = node_references(lanes->body, (Node *)argument);
  for_each (Reference, reference, references) {
    const Node *cell = reference->cell;
    if (cell->kind != NODE_MEMBER || target->kind != NODE_MEMBER || cell->value == target->value ||
        !node_equal(cell->children[0], target->children[0]) || node_find(cell, node_is_union, NULL))
      return true;
  }
  return false;
}

bool argument_lasts(const Lanes *lanes, const Node *argument, const Stmt *first, const Stmt *last) {
  for (int i = first->index; i < last->index; i++) {
    const Stmt *stmt = lanes->body->statements->pdata[i];
    if (stmt->kind != STMT_ASSIGN ||
        (stmt_defined(stmt) ? node_has_local(argument, stmt_defined(stmt))
                            : may_overwrite(lanes, stmt->target, argument)))
      return false;
  }
  bool is_repeated = first != last && last->kind == STMT_LOOP;
  return !is_repeated && !node_find(first->value, node_guards, NULL) &&
         !node_find(last->value, node_guards, NULL);
}

const Node *call_partner(const Lanes *lanes, const Stmt *stmt, const Node *call) {
  for_each (Stmt, other, stmt->list) {
    const Node *partner = node_find(other->value, is_partner, call);
    bool is_first = other->index < stmt->index;
    if (partner &&
        argument_lasts(lanes, call->children[0], is_first ? other : stmt, is_first ? stmt : other))
      return partner;
  }
  return NULL;
}

typedef struct {
  const Lanes *lanes;
  const Stmt *stmt;
} Site;

/* Whether gcc may merge it with a call that we do not know to be its partner. */
static bool may_be_merged(const Site *site, const Node *call) {
  for_each (Stmt, stmt, site->lanes->body->statements) {
    const Node *other = node_find(stmt->value, is_opposite, call);
    if (other && (node_equal(other->children[0], call->children[0]) || !stmt->parent ||
                  !call_partner(site->lanes, stmt, other)))
      return true;
  }
  return false;
}

/* Whether it is, or comes from, a cell that the compiler cannot know. */
static bool is_loaded(const Node *node, const void *data G_GNUC_UNUSED) {
  const Local *local = node_scalar(node);
  for (guint i = 0; local && i < local->definitions->len; i++) {
    const Stmt *definition = local->definitions->pdata[i];
    if (definition->value && node_is_memory(definition->value))
      return is_loaded(definition->value, NULL);
  }
  return node_is_memory(node) && type_is_scalar(node->type) && !node_root(node);
}

/* Neither compiler makes more than 16 copies of a loop with a long one in it. Where clang can drop
   that one, `loop_may_fold_calls` has spoken. */
static long most_unrolled(const Lanes *lanes) {
  enum { OF_NEST = 16 };
  for_each_within (stmt, lanes->body, lanes->loop)
    if (stmt->kind == STMT_LOOP && known_trips(lanes->sharing, stmt) > MOST_UNROLLED)
      return OF_NEST;
  return MOST_UNROLLED;
}

/* A compiler that unrolls a short loop computes its calls itself, and rounds them otherwise. */
static bool may_be_folded(const Lanes *lanes, const Node *call) {
  long trips = known_trips(lanes->sharing, lanes->loop);
  return node_sets_errno(call, NULL) && !call_is_exact(call) && trips &&
         trips <= most_unrolled(lanes) && !node_find(call, is_loaded, NULL);
}

bool node_varies_in(const Node *node, const void *loop) {
  return node_scalar(node) && local_varies_in(node_local(node), loop);
}

/* It rewrites `pow(x, k)` in some copies of a short loop over k. */
static bool may_be_rewritten(const Site *site, const Node *call) {
  if (!node_means(call, MEANS_POWER) || node_find(call->children[1], is_loaded, NULL))
    return false;
  for (const Stmt *loop = site->stmt->parent; loop != site->lanes->loop->parent;
       loop = loop->parent) {
    long trips = loop->kind == STMT_LOOP ? known_trips(site->lanes->sharing, loop) : 0;
    if (trips && trips <= MOST_UNROLLED && node_find(call->children[1], node_varies_in, loop))
      return true;
  }
  return false;
}

static bool is_unsure(const Node *node, const void *data) {
  const Site *site = data;
  return node->kind == NODE_CALL && !node_is_uniform(site->lanes, node) &&
         (may_be_folded(site->lanes, node) || may_be_rewritten(site, node) ||
          (!call_partner(site->lanes, site->stmt, node) && may_be_merged(site, node)));
}

/* The sequence of rand is made a stretch at a time, so the lanes must draw close together. */
static bool draws_far_apart(const Lanes *lanes, const Stmt *stmt) {
  enum { MOST_DRAWS = 16 };
  if (!stmt->value || !node_means(stmt->value, MEANS_RANDOM_AT) ||
      !stmt_runs_in_lanes(lanes, stmt) || placement_of(lanes->sharing, stmt)->is_queued)
    return false;
  for_each (Local, local, lanes->body->locals)
    if (local->returns_to && lane_local(lanes, local)->is_counter)
      return lane_local(lanes, local)->step > MOST_DRAWS;
  return true;
}

void lanes_check_calls(Lanes *lanes) {
  for_each_within (stmt, lanes->body, lanes->loop)
    lanes->is_refused |= draws_far_apart(lanes, stmt) ||
                         node_find(stmt->value, is_unsure, &(Site){lanes, stmt}) != NULL;
}

bool node_is_call(const Node *node, const void *data G_GNUC_UNUSED) {
  return node->kind == NODE_CALL;
}

bool lanes_have_calls(const Lanes *lanes) {
  for_each_within (stmt, lanes->body, lanes->loop)
    if (node_find(stmt->value, node_is_call, NULL) || node_find(stmt->target, node_is_call, NULL))
      return true;
  return false;
}

static bool has_kernel(const Node *node, const void *lanes) {
  return node->kind == NODE_CALL && !node_is_uniform(lanes, node) &&
         call_kind(lanes, node) == CALL_KERNEL && !call_is_exact(node);
}

bool lanes_have_kernels(const Lanes *lanes) {
  for_each_within (stmt, lanes->body, lanes->loop)
    if (node_find(stmt->value, has_kernel, lanes))
      return true;
  return false;
}

bool lanes_mix_errors(const Lanes *lanes) {
  unsigned errors = 0;
  for_each_within (stmt, lanes->body, lanes->loop)
    errors |= node_errors(stmt->value) | node_errors(stmt->target);
  return errors == ERRNO_EITHER;
}
