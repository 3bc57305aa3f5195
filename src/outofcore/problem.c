/* Puts the arguments into the Scop, and finds the cells on disk that each statement touches. */
#include "outofcore/problem.h"
#include "measure/program.h"
#include "tactics/pipeline.h"

bool problem_refuse(const Problem *problem, const Node *node, GError **error, const char *format,
                    ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *reason = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *message = source_message(problem->source, node, reason);
  g_set_error_literal(error, LOOPWRIGHT_ERROR, ERROR_INPUT, message);
  return false;
}

isl_set *fixed_set(const Problem *problem, isl_set *set) {
  set = isl_set_intersect_params(isl_set_copy(set), isl_set_copy(problem->values));
  return arena_own(problem->arena, isl_set, isl_set_coalesce(isl_set_project_out_all_params(set)));
}

isl_map *fixed_map(const Problem *problem, isl_map *map) {
  map = isl_map_intersect_params(isl_map_copy(map), isl_set_copy(problem->values));
  return arena_own(problem->arena, isl_map, isl_map_coalesce(isl_map_project_out_all_params(map)));
}

isl_pw_aff *fixed_function(const Problem *problem, isl_pw_aff *function) {
  g_autoptr(isl_map) graph = isl_map_from_pw_aff(isl_pw_aff_copy(function));
  g_autoptr(isl_pw_multi_aff) fixed =
      isl_pw_multi_aff_from_map(isl_map_copy(fixed_map(problem, graph)));
  return arena_own(problem->arena, isl_pw_aff,
                   isl_pw_aff_coalesce(isl_pw_multi_aff_get_at(fixed, 0)));
}

long monomial_value(const Problem *problem, const Monomial *monomial) {
  long product = 1;
  for (int i = 0; i < monomial->count; i++) {
    long factor = 0;
    value_to_long(isl_pw_aff_eval(isl_pw_aff_copy(monomial->factors[i]->value),
                                  isl_set_sample_point(isl_set_copy(problem->values))),
                  &factor);
    if (__builtin_mul_overflow(product, factor, &product))
      return 0;
  }
  return product;
}

Interval values_of(isl_set *set, isl_aff *function) {
  Interval values;
  bool is_known = value_to_long(isl_set_min_val(set, function), &values.low) &&
                  value_to_long(isl_set_max_val(set, function), &values.high);
  isl_aff_free(function);
  return is_known ? values : EMPTY_INTERVAL;
}

Interval values_along(isl_set *set, int dimension) {
  return values_of(set, affine_variable(isl_set_get_space(set), dimension));
}

isl_aff *fixed_iterator(const FixedStatement *fixed, int loop) {
  return affine_times(affine_variable(isl_set_get_space(fixed->domain), loop),
                      fixed->statement->loops[loop]->direction);
}

DiskArray *problem_array(const Problem *problem, const Variable *variable) {
  for_each (DiskArray, array, problem->arrays)
    if (array->variable == variable && !array->is_expanded)
      return array;
  return NULL;
}

const char *problem_file_name(const Problem *problem, const Variable *variable) {
  for_each (DiskArray, array, problem->arrays)
    if (g_str_equal(array->name, variable->name))
      return arena_printf(problem->arena, "%s-%u", array->name, problem->arrays->len);
  return variable->name;
}

static bool moves_with_outer_loop(const Access *access) {
  for (guint d = 0; access->index && d < access->array->dimensions->len; d++) {
    g_autoptr(isl_pw_aff) subscript =
        isl_multi_pw_aff_get_at(access->index, access->array->private_depth + (int)d);
    g_autoptr(isl_aff) piece = affine_single_piece(subscript);
    if (piece && !isl_aff_dim(piece, isl_dim_div) && affine_coefficient(piece, 0))
      return true;
  }
  return false;
}

bool loop_is_time(const Problem *problem, const Loop *loop) {
  bool sweeps_an_array = false;
  for_each (Statement, statement, problem->scop->statements)
    for_each (Access, access, statement->accesses) {
      if (!statement->depth || statement->loops[0] != loop || !access->is_write)
        continue;
      if (moves_with_outer_loop(access))
        return false;
      sweeps_an_array |= statement->depth > 1 && access->array->dimensions->len;
    }
  return sweeps_an_array;
}

bool problem_is_local(const Problem *problem, const Array *array) {
  return g_ptr_array_find(problem->locals, array, NULL);
}

static void set_subscript(const Problem *problem, Reference *reference, int d, isl_pw_aff *taken) {
  g_autoptr(isl_pw_aff) symbolic = taken;
  isl_pw_aff *subscript = fixed_function(problem, symbolic);
  if (isl_pw_aff_n_piece(subscript) > 1)
    subscript = arena_own(
        problem->arena, isl_pw_aff,
        isl_pw_aff_gist(isl_pw_aff_copy(subscript), isl_set_copy(reference->fixed->domain)));
  reference->subscripts[d] = subscript;
  isl_aff *piece = arena_own(problem->arena, isl_aff, affine_single_piece(subscript));
  g_autoptr(isl_val) denominator = piece ? isl_aff_get_denominator_val(piece) : NULL;
  if (piece && !isl_aff_dim(piece, isl_dim_div) && proven(isl_val_is_one(denominator)))
    reference->linear[d] = piece;
}

static DiskArray *array_of(const Problem *problem, const Access *access) {
  for_each (DiskArray, array, problem->arrays)
    if (array->is_expanded && array->model == access->array)
      return array;
  return problem_is_local(problem, access->array) || access->place->type->kind == TYPE_POINTER
             ? NULL
             : problem_array(problem, access->place->root->variable);
}

static void add_reference(Problem *problem, FixedStatement *fixed, const Access *access) {
  DiskArray *array = array_of(problem, access);
  if (!array)
    return;
  int owners = array->is_expanded ? 0 : access->array->private_depth;
  int rank = access->array->private_depth + (int)access->array->dimensions->len - owners;
  isl_map *cells = isl_map_project_out(isl_map_copy(fixed_map(problem, access->relation)),
                                       isl_dim_out, 0, owners);
  isl_multi_aff *shift =
      isl_multi_aff_identity_on_domain_space(isl_space_range(isl_map_get_space(cells)));
  for (int d = 0; d < rank; d++)
    shift = isl_multi_aff_set_at(
        shift, d,
        isl_aff_add_constant_val(isl_multi_aff_get_at(shift, d),
                                 isl_val_int_from_si(problem->ctx, array->first_copy[d])));
  cells = isl_map_preimage_range_multi_aff(cells, shift);
  if (!rank)
    cells = isl_map_fix_si(isl_map_add_dims(cells, isl_dim_out, 1), isl_dim_out, 0, 0);
  Reference *reference = arena_make(problem->arena, Reference);
  *reference = (Reference){.access = access,
                           .fixed = fixed,
                           .array = array,
                           .cells = arena_own(problem->arena, isl_map, cells)};
  for (int d = 0; access->index && d < rank; d++)
    set_subscript(
        problem, reference, d,
        isl_pw_aff_add_constant_val(isl_multi_pw_aff_get_at(access->index, owners + d),
                                    isl_val_int_from_si(problem->ctx, -array->first_copy[d])));
  if (rank && !(access->is_bound && access->index) && !has_own_subscripts(access))
    array->addressed_at = access->node;
  g_ptr_array_add(fixed->references, reference);
  g_ptr_array_add(array->references, reference);
}

/* A temporary that stays in its variable's own storage needs no copying back. */
static bool copies_in_place(const Problem *problem, const Statement *statement) {
  const DiskArray *from =
      statement->is_copy_back ? array_of(problem, statement->accesses->pdata[0]) : NULL;
  return from && !from->is_expanded;
}

static void add_statement(Problem *problem, const Statement *statement) {
  isl_set *domain = fixed_set(problem, statement->domain);
  if (proven(isl_set_is_empty(domain)) || copies_in_place(problem, statement))
    return;
  FixedStatement *fixed = arena_make(problem->arena, FixedStatement);
  *fixed = (FixedStatement){statement, (int)problem->statements->len, domain, 1,
                            arena_list(problem->arena)};
  for (int d = 0; d < statement->depth; d++)
    fixed->instances *= (double)interval_length(values_along(domain, d));
  for_each (Access, access, statement->accesses)
    add_reference(problem, fixed, access);
  g_ptr_array_add(problem->statements, fixed);
}

static bool check_array(const Problem *problem, DiskArray *array, GError **error) {
  const Variable *variable = array->variable;
  bool is_argument = !array->is_expanded && array->model->dimensions->len &&
                     (variable->storage == STORAGE_PARAMETER || !variable->owner);
  if (array->addressed_at && place_row_step(array->model->shape) >= 0)
    return problem_refuse(problem, array->addressed_at, error,
                          "the row pointers of `%s` do not exist on disk", variable->name);
  if (!is_argument || g_hash_table_contains(problem->given, variable->name) ||
      !reads_old_values(problem, array, 0, (int)problem->statements->len))
    return true;
  array->has_input = true;
  return problem->request->may_omit_arrays ||
         fail(error, ERROR_INPUT, "the argument `%s` is missing: add %s=FILE, or %s=zeros",
              variable->name, variable->name, variable->name);
}

/* Inputs go first: an output may take its shape from them. */
static bool find_shapes(Problem *problem, GError **error) {
  for (int inputs = 1; inputs >= 0; inputs--)
    for_each (DiskArray, array, problem->arrays)
      if (array->has_input == inputs && !array->is_expanded &&
          !array_find_shape(problem, array, error))
        return false;
  return true;
}

static bool read_source(Problem *problem, GError **error) {
  const Request *request = problem->request;
  /* The default flags define macros too, and the model must see what the compiler will. */
  g_autoptr(Program) program =
      program_new(request->path, request->compiler, request->compiler_words, error);
  if (!program)
    return false;
  g_autoptr(GPtrArray) flags = words_new();
  compiler_line_select(program->line, ROLE_FLAG, flags);
  problem->source = source_read(request->path, words_view(flags), error);
  return problem->source;
}

Problem *problem_new(const Request *request, GError **error) {
  Arena *arena = arena_new();
  g_autoptr(Problem) problem = g_new0(Problem, 1);
  *problem = (Problem){.arena = arena,
                       .request = request,
                       .ctx = budget_context_new(),
                       .given = arena_table(arena),
                       .arrays = arena_list(arena),
                       .constants = arena_list(arena),
                       .locals = arena_list(arena),
                       .callees = arena_list(arena),
                       .literals = arena_table(arena),
                       .extents = arena_table(arena),
                       .statements = arena_list(arena),
                       .dependences = arena_list(arena),
                       .notes = g_string_new(NULL)};
  if (!read_source(problem, error) || !function_model(problem, error) ||
      !problem_read_arguments(problem, error) || !probe_run(problem, error))
    return NULL;
  problem_expand_temporaries(problem);
  for_each (Statement, statement, problem->scop->statements)
    add_statement(problem, statement);
  if (!find_shapes(problem, error))
    return NULL;
  problem_find_dependences(problem);
  for_each (DiskArray, array, problem->arrays)
    if (!check_array(problem, array, error))
      return NULL;
  problem->optimized =
      arena_keep(arena, plan_automatic(problem->scop, (Tactics){.enabled = TACTICS_ALL}),
                 (GDestroyNotify)plan_free);
  return g_steal_pointer(&problem);
}

void problem_free(Problem *problem) {
  g_string_free(problem->notes, TRUE);
  arena_free(problem->arena);
  g_clear_pointer(&problem->scop, scop_free);
  g_clear_pointer(&problem->source, source_free);
  isl_ctx_free(problem->ctx);
  g_free(problem);
}
