/* Runs the passes that make a Body. */
#include "body/passes.h"

enum { MAX_ROUNDS = 12 };

void body_obstruct(Body *body, const Node *at, const char *format, ...) {
  if (body->obstacle)
    return;
  va_list arguments;
  va_start(arguments, format);
  body->obstacle = arena_keep(body->arena, g_strdup_vprintf(format, arguments), g_free);
  va_end(arguments);
  body->obstacle_at = at;
}

static void simplify(Body *body) {
  bool has_changed = true;
  for (int round = 0; has_changed && round < MAX_ROUNDS; round++) {
    has_changed = body_split_aggregates(body);
    body_split_webs(body);
    has_changed |= body_propagate(body);
    has_changed |= body_prune(body);
  }
  body_split_webs(body);
}

static Node *is_all_ones(Body *body, const Local *local) {
  return make_binary(body, OP_EQUAL, integer_type(4, true), make_variable(body, &local->variable),
                     make_integer(body, local->variable.type, -1));
}

Body *body_of_loop(Arena *arena, const Source *source, const Node *loop, bool promotes) {
  Body *body = arena_make(arena, Body);
  *body = (Body){.arena = arena,
                 .source = source,
                 .origin = loop,
                 .prologue = arena_list(arena),
                 .statements = arena_list(arena),
                 .locals = arena_list(arena),
                 .objects = arena_list(arena),
                 .redeclarations = arena_list(arena),
                 .callees = arena_list(arena),
                 .guards = arena_list(arena),
                 .surprises = arena_list(arena),
                 .promoting = arena_list(arena),
                 .plain_functions = arena_table(arena),
                 .unsure = arena_table(arena)};
  GPtrArray *operands = body_lower(body);
  if (body->obstacle)
    return body;
  body_index(body);
  body_check_order(body, operands);
  body_hide_constants(body);
  bool has_changed = true;
  for (int round = 0; has_changed && !body->obstacle; round++) {
    simplify(body);
    body_find_objects(body);
    has_changed = round < MAX_ROUNDS && !body->obstacle && body_hoist(body);
  }
  if (body->obstacle)
    return body;
  if (promotes)
    body_promote_cells(body);
  if (body->promoting->len) {
    body_split_webs(body);
    body_find_objects(body);
  }
  body_drop_frees(body);
  body_hoist_guesses(body);
  for_each (Local, local, body->locals)
    if (local->returns_to && local->definitions->len)
      g_ptr_array_add(body->surprises, is_all_ones(body, local));
  if (!source->dialect.fast_math) {
    body_check_paths(body);
    body_mark_ties(body);
  }
  return body;
}
