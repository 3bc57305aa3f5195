/* The Scop's dependences, with the arguments put in. */
#include "outofcore/problem.h"

static const FixedStatement *fixed_of(const Problem *problem, const Access *access) {
  for_each (FixedStatement, fixed, problem->statements)
    if (fixed->statement == access->statement)
      return fixed;
  return NULL;
}

static const Reference *reference_of(const FixedStatement *fixed, const Access *access) {
  for_each (Reference, reference, fixed->references)
    if (reference->access == access)
      return reference;
  return NULL;
}

static void add_fixed(Problem *problem, FixedDependence model) {
  g_ptr_array_add(problem->dependences,
                  arena_keep(problem->arena, g_memdup2(&model, sizeof model), g_free));
}

static void add_dependence(Problem *problem, const Dependence *dependence) {
  const FixedStatement *source = fixed_of(problem, dependence->source),
                       *sink = fixed_of(problem, dependence->sink);
  isl_map *pairs = source && sink ? fixed_map(problem, dependence->pairs) : NULL;
  if (!pairs || proven(isl_map_is_empty(pairs)))
    return;
  g_ptr_array_add(problem->as_stored->dependences, (void *)dependence);
  add_fixed(problem,
            (FixedDependence){source, sink, reference_of(source, dependence->source),
                              reference_of(sink, dependence->sink), dependence->kind, pairs});
  if (problem_is_local(problem, dependence->source->array))
    add_fixed(problem, (FixedDependence){sink, source,
                                         .pairs = arena_own(problem->arena, isl_map,
                                                            isl_map_reverse(isl_map_copy(pairs)))});
}

static void add_dependences_on(Problem *problem, const Array *array) {
  for_each (Dependence, dependence, problem->scop->dependences)
    if (dependence->source->array == array)
      add_dependence(problem, dependence);
}

/* The Scop gives a temporary a copy for each iteration, but a file has room for one. */
static void add_dependences_of(Problem *problem, const DiskArray *array) {
  g_autoptr(GPtrArray) accesses = g_ptr_array_new();
  bool is_as_modelled = array->is_expanded || !array->model->is_temporary;
  for_each (Reference, reference, array->references) {
    g_ptr_array_add(accesses, (void *)reference->access);
    is_as_modelled &= reference->access->array == array->model;
  }
  if (is_as_modelled) {
    add_dependences_on(problem, array->model);
    return;
  }
  const GPtrArray *in_place = scop_dependences_in_place(problem->scop, accesses);
  for_each (Dependence, dependence, in_place)
    add_dependence(problem, dependence);
}

void problem_find_dependences(Problem *problem) {
  Scop *scop = arena_keep(problem->arena, g_memdup2(problem->scop, sizeof *scop), g_free);
  problem->as_stored = scop;
  scop->context = problem->values;
  scop->statements = arena_list(problem->arena);
  scop->dependences = arena_list(problem->arena);
  for_each (FixedStatement, fixed, problem->statements)
    g_ptr_array_add(scop->statements, (void *)fixed->statement);
  for_each (DiskArray, array, problem->arrays)
    add_dependences_of(problem, array);
  for_each (Array, local, problem->locals)
    add_dependences_on(problem, local);
}

/* Of a statement's reads of one cell, only the first has dependences. */
static bool ends_in(const FixedDependence *dependence, const Reference *read) {
  const Reference *to = dependence->to;
  return to && dependence->kind == DEPENDENCE_FLOW && to->fixed == read->fixed &&
         to->array == read->array && accesses_coincide(to->access, read->access);
}

bool reads_old_values(const Problem *problem, const DiskArray *array, int first, int end) {
  for_each (Reference, read, array->references) {
    if (read->access->is_write || read->access->is_internal || read->fixed->index < first ||
        read->fixed->index >= end)
      continue;
    g_autoptr(isl_set) exposed = isl_map_domain(isl_map_copy(read->cells));
    for_each (FixedDependence, dependence, problem->dependences)
      if (read->access->index && ends_in(dependence, read) &&
          dependence->from->access->is_certain && dependence->source->index >= first &&
          dependence->source->index < end)
        exposed = isl_set_subtract(exposed, isl_map_range(isl_map_copy(dependence->pairs)));
    if (!proven(isl_set_is_empty(exposed)))
      return true;
  }
  return false;
}
