/* Decides whether a loop can be inspected, and what its new code must test. */
#include "inspector/inspector.h"
#include "codegen/linking.h"
#include "inspector/sweep.h"

static const char *find_needs(Sweep *sweep, const Node *scope) {
  if (node_find(scope, node_has_runtime_name, NULL))
    return REFUSAL_FOR_NAMES;
  sweep->arithmetic = arithmetic_needs(sweep->arena, sweep->source, scope,
                                       node_rounding(sweep->body), (Rewriting){0});
  sweep->pins = pins_new(sweep->arena);
  if (sweep->arithmetic.pin)
    g_ptr_array_add(sweep->pins.preprocessor, (char *)sweep->arithmetic.pin);
  const char *problem = source_pin(sweep->source, scope, scope, &sweep->pins);
  return problem ? problem : sweep->arithmetic.refusal;
}

Inspection *inspection_new(Arena *arena, const Source *source, const Node *loop,
                           GHashTable *taken) {
  Header header;
  if (!header_read(loop, &header))
    return NULL;
  Sweep *sweep = arena_make(arena, Sweep);
  *sweep = (Sweep){.arena = arena,
                   .source = source,
                   .headers = {header},
                   .loop = loop,
                   .arrays = arena_list(arena),
                   .unknown = arena_table(arena),
                   .needed = arena_table(arena),
                   .named = arena_table(arena),
                   .loads = arena_list(arena),
                   .taken = taken};
  if (!sweep_read(sweep))
    return NULL;
  sweep_find_unknown(sweep);
  if (!sweep_is_indirect(sweep) || sweep_only_repeats(sweep))
    return NULL;
  Inspection *inspection = arena_make(arena, Inspection);
  *inspection =
      (Inspection){loop, loop, arena_list(arena), sweep_is_recurrence(sweep), NULL, sweep};
  g_ptr_array_set_size(sweep->arrays, (int)sweep->written_count);
  if (!sweep->refusal)
    sweep_slice(sweep);
  if (!sweep->refusal)
    inspection->scope = sweep_time_loop(sweep, inspection->overwrites);
  inspection->refusal = sweep->refusal ? sweep->refusal : find_needs(sweep, inspection->scope);
  return inspection;
}
