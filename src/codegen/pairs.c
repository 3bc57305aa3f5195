/* Of the two products in a pair, gcc fuses the one whose internal name came first. Any change to a
   function may reorder those names, and so may a change elsewhere in its file. */
#include "codegen/pairs.h"

#include "body/body.h"
#include "compiler/fused_trials.h"
#include "model/rounding.h"

#define NOT_GCC_12 "__GNUC__ != 12 || defined __ASSOCIATIVE_MATH__ || defined LOOPWRIGHT_MAY_FUSE"
#define HAS_FMA                                                                                    \
  "defined __FMA__ || defined __FMA4__ || defined __AVX512F__ || defined __ARM_FEATURE_COMPLEX"

bool source_may_have_pairs(const Source *source) {
  for_each (Function, function, source->functions)
    if (!function->is_imported && source_may_run(source, function) &&
        (!function->body || node_rounding(function->body).may_have_pairs))
      return true;
  return source->unreadable;
}

typedef struct {
  CalleeTest *passes;
  const void *data;
  GPtrArray *reached; /* Function */
} Walk;

static bool add_callee(const Node *node, const void *data) {
  const Walk *walk = data;
  Function *callee = node->kind == NODE_CALL ? node->function : NULL;
  if (callee && callee->body && !callee->is_imported &&
      !g_ptr_array_find(walk->reached, callee, NULL) &&
      (!walk->passes || walk->passes(callee, walk->data)))
    g_ptr_array_add(walk->reached, callee);
  return false;
}

static GPtrArray *reached_from(Function *function, CalleeTest *passes, const void *data) {
  Walk walk = {passes, data, g_ptr_array_new()};
  g_ptr_array_add(walk.reached, function);
  for_each (Function, caller, walk.reached)
    node_find(caller->body, add_callee, &walk);
  return walk.reached;
}

void function_spare(Function *function, CalleeTest *passes, const void *data) {
  g_autoptr(GPtrArray) reached = reached_from(function, passes, data);
  for_each (Function, callee, reached)
    callee->is_spared = true;
}

/* A Body shows the pairs that only inlining makes. */
static bool loops_have_pairs(const Source *source, const Node *node) {
  if (!node || !node_contains_loop(node))
    return false;
  if (node->kind == NODE_LOOP) {
    if (!node_rounding(node).has_pairs)
      return false;
    g_autoptr(Arena) arena = arena_new();
    Body *body = body_of_loop(arena, source, node, false);
    if (!body->obstacle)
      return body_has_pairs(body);
  }
  for (int i = 0; i < node->child_count; i++)
    if (loops_have_pairs(source, node->children[i]))
      return true;
  return false;
}

static bool seems_to_hold_pairs(const Source *source, Function *function) {
  if (!function->is_guessed)
    function->holds_pairs =
        text_has_pairs(function->body) || loops_have_pairs(source, function->body);
  function->is_guessed = true;
  return function->holds_pairs;
}

static bool is_cleared_by_compiler(const Source *source) {
  g_autoptr(GString) text = g_string_new_len(source->text, (gssize)source->length);
  return compiler_spares_pairs(source->compiler, source->compiler_flags, source->path, text, false);
}

static void guess(const Source *source) {
  bool has_pairs = false;
  for_each (Function, caller, source->functions) {
    g_autoptr(GPtrArray) reached = reached_from(caller, NULL, NULL);
    for_each (Function, callee, reached)
      has_pairs = seems_to_hold_pairs(source, callee) || has_pairs;
  }
  has_pairs = has_pairs && !is_cleared_by_compiler(source);
  for_each (Function, function, source->functions)
    function->is_spared = has_pairs;
}

bool function_is_near_pairs(const Source *source, const Function *function) {
  if (source->dialect.guesses_pairs && !function->is_guessed)
    guess(source);
  return function->is_spared;
}

/* Joined loops, inlined helpers and logs put results side by side that were not so before. */
const char *condition_for_pairs(const Source *source, const GString *optimized) {
  const Dialect *dialect = &source->dialect;
  if (!dialect->guesses_pairs || dialect->contraction == CONTRACTION_WELCOME)
    return NULL;
  bool may_gain = false, was_tried = false, is_spared = true;
  for_each (Function, function, source->functions) {
    may_gain |= function->may_gain_pairs;
    was_tried |= function->holds_pairs;
    is_spared &= function->is_spared;
  }
  if (dialect->links_inline)
    return NOT_GCC_12;
  if (!may_gain || is_spared ||
      ((was_tried || is_cleared_by_compiler(source)) &&
       compiler_spares_pairs(source->compiler, source->compiler_flags, source->path, optimized,
                             true)))
    return NULL;
  return dialect->has_other_targets ? NOT_GCC_12 : NOT_GCC_12 " || !(" HAS_FMA ")";
}
