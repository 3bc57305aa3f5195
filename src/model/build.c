/* Builds a Scop: walks the region until nothing is left to widen, then runs the later passes. */
#include "frontend/print.h"
#include "model/builder.h"

enum { MAX_ATTEMPTS = 40, BASE_BUDGET = 3000000, BUDGET_PER_BYTE = 2000 };

/* An Obstacle outlives the assignments that the builder makes up, which no parent holds. */
static const Node *nearest_in_source(const Node *node) {
  const Node *nearest = node;
  for (; node && node->parent; node = node->parent)
    if (node->position >= node->parent->child_count ||
        node->parent->children[node->position] != node)
      nearest = node->parent;
  return nearest;
}

void obstruct(Builder *builder, const Node *node, const char *format, ...) {
  if (is_obstructed(builder))
    return;
  va_list arguments;
  va_start(arguments, format);
  *builder->obstacle =
      (Obstacle){.node = nearest_in_source(node), .reason = g_strdup_vprintf(format, arguments)};
  va_end(arguments);
}

bool is_obstructed(const Builder *builder) {
  return builder->obstacle->reason || builder->must_restart || budget_spent(builder->ctx);
}

void widen(Builder *builder, GHashTable *widened, const void *subject) {
  if (builder->obstacle->reason || builder->must_restart)
    return;
  if (g_hash_table_add(widened, (void *)subject))
    builder->must_restart = true;
  else
    obstruct(builder, builder->scop->first, "its variables cannot be followed");
}

void widen_to_box(Builder *builder, const Node *node, const char *why) {
  if (is_obstructed(builder))
    return;
  if (node == builder->scop->first && node == builder->scop->last)
    obstruct(builder, node, "%s", why);
  widen(builder, builder->widenings->boxes, node);
}

const char *text_of(Builder *builder, const Node *node) {
  return arena_keep(builder->arena, expression_text(node, NULL, NULL), g_free);
}

static const Node *next_in_region(const Scop *scop, const Node *node) {
  return node == scop->last ? NULL : node->parent->children[node->position + 1];
}

static Scop *scop_new(isl_ctx *ctx, const Source *source, const Node *first, const Node *last) {
  Arena *arena = arena_new();
  Scop *scop = arena_make(arena, Scop);
  isl_set *universe = arena_own(arena, isl_set, isl_set_universe(isl_space_params_alloc(ctx, 0)));
  *scop = (Scop){.arena = arena,
                 .ctx = ctx,
                 .source = source,
                 .first = first,
                 .last = last,
                 .loops = arena_list(arena),
                 .statements = arena_list(arena),
                 .arrays = arena_list(arena),
                 .dependences = arena_list(arena),
                 .context = universe,
                 .known_sizes = universe,
                 .pins = pins_new(arena),
                 .prologue = arena_list(arena),
                 .overlap_tests = arena_list(arena),
                 .final_values = arena_list(arena),
                 .names = arena_table(arena)};
  return scop;
}

static Builder builder_new(Scop *scop, Widenings *widenings, Obstacle *obstacle) {
  Arena *arena = scop->arena;
  isl_set *universe = arena_own(arena, isl_set, isl_set_universe(isl_set_get_space(scop->context)));
  Builder builder = {.scop = scop,
                     .arena = arena,
                     .ctx = scop->ctx,
                     .widenings = widenings,
                     .obstacle = obstacle,
                     .universe = universe,
                     .tested = universe,
                     .type_ranges = universe,
                     .usual_products = universe,
                     .domain = universe,
                     .nothing =
                         arena_own(arena, isl_set, isl_set_empty(isl_set_get_space(universe))),
                     .parameters = arena_table(arena),
                     .unloaded = arena_table(arena),
                     .entered_structs = arena_table(arena),
                     .delayed_loads = arena_list(arena),
                     .touches = arena_list(arena),
                     .factors = arena_list(arena),
                     .divisors = arena_table(arena),
                     .roots = arena_table(arena),
                     .arrays = arena_table(arena),
                     .assigned = arena_table(arena),
                     .states = arena_table(arena),
                     .scopes = arena_table(arena),
                     .declared_depths = arena_table(arena),
                     .private = arena_table(arena),
                     .copied = arena_table(arena),
                     .written_so_far = arena_table(arena),
                     .updates = arena_table(arena),
                     .calls = arena_list(arena)};
  for (int i = 0; i < MAX_INNER_DEPTH; i++)
    builder.iterators[i] =
        arena_own(arena, isl_id, isl_id_alloc(scop->ctx, arena_printf(arena, "#%d", i), NULL));
  return builder;
}

bool outlives_region(const Builder *builder, const Variable *variable) {
  return !g_hash_table_contains(builder->declared_depths, variable) &&
         variable->offset < builder->scop->first->start &&
         variable_is_live_after(variable, builder->scop->last);
}

void add_final_value(Builder *builder, Variable *variable, Value value, isl_set *where) {
  if (is_impossible(builder, where))
    return;
  FinalValue *final = arena_make(builder->arena, FinalValue);
  *final = (FinalValue){variable, value_over_loops(builder, value, 0),
                        without_iterators(builder, where)};
  g_ptr_array_add(builder->scop->final_values, final);
}

static void note_final_value(Builder *builder, Variable *variable) {
  if (!is_followed(builder, variable) || !outlives_region(builder, variable))
    return;
  VariableState state = state_of(builder, variable);
  if (is_impossible(builder, state.lost))
    add_final_value(builder, variable, state.value, state.known);
  else
    widen(builder, builder->widenings->in_memory, variable);
}

static void note_failures(Builder *builder) {
  for_each (Statement, statement, builder->scop->statements)
    statement->fails_in_order =
        builder->scop->errors == ERRNO_EITHER && (statement->errors || statement->plain_roots->len);
}

static void run_passes(Builder *builder) {
  Scop *scop = builder->scop;
  g_autoptr(GPtrArray) assigned = g_ptr_array_new();
  g_assert(scop->first);
  for (const Node *node = scop->first; node; node = next_in_region(scop, node)) {
    const char *problem = source_pin(scop->source, node, scop->first, &scop->pins);
    if (problem)
      obstruct(builder, node, "%s", problem);
    if (jump_out_of(node, NODE_BREAK) || jump_out_of(node, NODE_CONTINUE))
      obstruct(builder, node, "`break` or `continue` may leave it early");
    GPtrArray *here = variables_assigned_in(builder, node);
    for_each (Variable, variable, here)
      if (g_hash_table_add(builder->assigned, variable))
        g_ptr_array_add(assigned, variable);
  }
  for (const Node *node = scop->first; node; node = next_in_region(scop, node))
    walk(builder, node);
  for (const Node *node = scop->first; node; node = next_in_region(scop, node))
    check_unrolled_calls(builder, node);
  for_each (Variable, variable, assigned)
    if (!is_obstructed(builder))
      note_final_value(builder, variable);
  void (*const passes[])(Builder *) = {check_early_loads,   find_shapes,      find_overlaps,
                                       merge_call_accesses, find_temporaries, forward_temporaries,
                                       test_assumptions,    align_parameters, note_failures};
  for (size_t i = 0; i < G_N_ELEMENTS(passes) && !is_obstructed(builder); i++)
    passes[i](builder);
  if (!is_obstructed(builder))
    find_dependences(scop);
}

Scop *scop_build(isl_ctx *ctx, const Source *source, const Node *first, const Node *last,
                 Obstacle *obstacle) {
  g_autoptr(Arena) arena = arena_new();
  Widenings widenings = {arena_table(arena), arena_table(arena), arena_table(arena),
                         arena_table(arena), arena_table(arena), arena_table(arena)};
  Scop *result = NULL;
  budget_start(ctx, BASE_BUDGET + BUDGET_PER_BYTE * MIN(last->end - first->start, 4000UL));
  for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    g_autoptr(Scop) scop = scop_new(ctx, source, first, last);
    Builder builder = builder_new(scop, &widenings, obstacle);
    if (source->dialect.foreign_flag)
      obstruct(&builder, first, "%s changes the meaning of C", source->dialect.foreign_flag);
    run_passes(&builder);
    if (!is_obstructed(&builder))
      result = g_steal_pointer(&scop);
    if (!builder.must_restart || budget_spent(ctx))
      break;
  }
  if (!budget_end(ctx) || (!result && !obstacle->reason)) {
    obstacle_clear(obstacle);
    *obstacle = (Obstacle){.node = first,
                           .reason = g_strdup("it is too complex to analyse within the budget")};
  }
  return result;
}
